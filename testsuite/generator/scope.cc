#include "testsuite/generator/scope.h"

#include <stdexcept>

namespace generator
{

namespace
{

string
replacement (program &p, const scope &s, char letter)
{
  switch (letter)
    {
    case 'e':
      return expression (p, s, narrow_bits, false).text;
    case 'w':
      return expression (p, s, wide_bits, true).text;
    case 'b':
      return expression (p, s, 6, false).text;
    case 't':
      return expression (p, s, 1, false).text;
    case 'k':
      return expand (p, s, { "($e & 7)", "iand ($e, 7)" });
    case 'c':
      return condition (p, s);
    case 'v':
      return s.narrow;
    case 'u':
      return s.wide;
    case 'i':
      return s.iteration;
    case 'o':
      return s.cell;
    case 'B':
      return statements (p, s, 2);
    case 'F':
    case 'G':
      return callee (p, s, letter == 'F');
    case 'P':
      return parallel_clauses (p);
    case 'S':
      return schedule_clause (p);
    default:
      throw std::logic_error (string ("no placeholder $") + letter);
    }
}

/* Returns one of the alternatives that start at AT, and moves AT past them.  */
string
alternative (program &p, const char *&at)
{
  std::vector<string> alternatives (1);
  for (int depth = 0; depth || *at != ')'; at++)
    if (*at == '|' && !depth)
      alternatives.emplace_back ();
    else
      {
        depth += (*at == '(') - (*at == ')');
        alternatives.back () += *at;
      }
  at++;
  return p.one_in (alternatives);
}

} // namespace

string
expand (program &p, const scope &s, spelling pattern,
        const std::vector<string> &arguments)
{
  string text;
  for (const char *at = p.spell (pattern); *at;)
    if (std::string_view rest = at; *at != '$')
      text += *at++;
    else if (rest.starts_with ("$omp ") || rest.starts_with ("$acc "))
      {
        text += p.fortran ? "!$" : "#pragma ";
        at++;
      }
    else if (char letter = (at += 2)[-1]; letter == '(')
      {
        string chosen = alternative (p, at);
        text += expand (p, s, { chosen.c_str (), chosen.c_str () }, arguments);
      }
    else if (letter >= '1' && letter <= '9')
      text += arguments.at (letter - '1');
    else
      text += replacement (p, s, letter);
  return text;
}

} // namespace generator
