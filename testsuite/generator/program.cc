#include "testsuite/generator/program.h"

namespace generator
{

program::program (int seed, dialect dialect)
    : seed (seed), fortran (dialect.fortran), openacc (dialect.openacc),
      fast_math (dialect.fast_math), m_state (seed)
{
}

/* This is SplitMix64.  The standard library's distributions differ between its
   versions.  */
long
program::between (long low, long high)
{
  uint64_t bits = m_state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return low + (bits ^ bits >> 31) % (high - low + 1);
}

bool
program::percent (int chance)
{
  return between (0, 99) < chance;
}

string
program::local_name (const string &stem)
{
  return stem + std::to_string (++m_names);
}

string
program::global_name (const string &stem)
{
  return local_name (stem) + "_" + std::to_string (seed);
}

string
program::literal (long value, int size) const
{
  string text = std::to_string (value);
  if (fortran && size != 4)
    text += "_" + std::to_string (size);
  else if (size == 8)
    text += "L";
  return value < 0 ? "(" + text + ")" : text;
}

string
program::parameter (spelling type, const string &value)
{
  string name = local_name ("n");
  declarations += declare (type, name);
  setup += assign (name, "opaque (" + value + ")");
  return name;
}

string
program::constant_or_parameter (int value)
{
  return percent (50) ? literal (value)
                      : parameter (int_type, literal (value, 8));
}

string
program::declare (spelling type, const string &name, long length) const
{
  if (fortran)
    return type.fortran + (" :: " + name)
           + (length ? "(0:" + std::to_string (length - 1) + ")\n" : "\n");
  return type.c + (" " + name)
         + (length ? "[" + std::to_string (length) + "];\n" : ";\n");
}

string
program::element (const string &array, const string &index) const
{
  return fortran ? array + "(" + index + ")" : array + "[" + index + "]";
}

string
program::assign (const string &target, const string &value) const
{
  return target + " = " + value + (fortran ? "\n" : ";\n");
}

string
program::block (const string &locals, const string &statements) const
{
  return fortran ? "block\n" + locals + statements + "end block\n"
                 : "{\n" + locals + statements + "}\n";
}

string
program::directive (const string &text) const
{
  string line = (openacc ? "acc " : "omp ") + text + " ";
  if (size_t at = line.find (" for "); fortran && at != string::npos)
    line.replace (at, 5, " do ");
  line.back () = '\n';
  return (fortran ? "!$" : "#pragma ") + line;
}

string
program::construct (const string &name, const string &clauses,
                    const string &statements) const
{
  return directive (name + clauses) + block ("", statements)
         + (fortran ? directive ("end " + name) : "");
}

string
program::record (const string &value) const
{
  return fortran ? "call record (int (" + value + ", 8))\n"
                 : "record (" + value + ");\n";
}

string
program::source ()
{
  string name = "program_" + std::to_string (seed);
  string statements = declarations + setup + regions + results;
  if (fortran)
    return callees + "subroutine " + name + " (ARRAYS)\n"
           + (percent (50) ? "ASSUMED_SHAPE\n" : "EXPLICIT_SHAPE\n")
           + statements + "end subroutine\n\n";
  return callees + "static void\n" + name + " (PARAMETERS)\n"
         + block ("long *same = out + opaque (0);\n", statements) + "\n";
}

bool
contains (const string &text, const string &part)
{
  return text.find (part) != string::npos;
}

string
clause (const string &name, const string &argument)
{
  return " " + name + "(" + argument + ")";
}

} // namespace generator
