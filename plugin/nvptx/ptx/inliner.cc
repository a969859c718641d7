#include "plugin/nvptx/ptx/inliner.h"

#include <unordered_set>

namespace gomp::plugin::nvptx::ptx
{

/* Whether STEP passes a value that a move could.  */
static bool
is_whole_word (const statement &step)
{
  return step.opcode.size () == std::string_view ("ld.param.u32").size ()
         && (step.opcode.ends_with ("32") || step.opcode.ends_with ("64"))
         && step.guard.empty () && step.operands.size () == 2;
}

/* Reads the call at AT, which the brace at OPEN should enclose.  */
static call
read_call (std::span<const statement> all, size_t open, size_t at)
{
  call unusual = { all[at].callee (), {}, {}, {} };
  call made = unusual;
  if (all[open].opcode != "{" || !all[at].guard.empty ())
    return unusual;

  for (const statement &step : all.subspan (open + 1, at - open - 1))
    if (step.is ("st.param") && is_whole_word (step)
        && step.operands[0]
               == "[%out_arg" + std::to_string (made.arguments.size () + 1)
                      + ']')
      made.arguments.push_back (step.operands[1]);
    else if (step.opcode != ".param")
      return unusual;

  at++;
  if (at < all.size () && all[at].is ("ld.param") && is_whole_word (all[at])
      && all[at].operands[1] == "[%value_in]")
    made.result = all[at++].operands[0];
  if (at == all.size () || all[at].opcode != "}")
    return unusual;
  made.block = { all[open].text.begin (), all[at].text.end () };
  return made;
}

std::vector<call>
calls_in (std::span<const statement> statements)
{
  std::vector<call> calls;
  for (size_t i = 0, open = 0; i < statements.size (); i++)
    if (statements[i].opcode == "{")
      open = i;
    else if (statements[i].is ("call"))
      {
        calls.push_back (read_call (statements, open, i));
        open = i;
      }
  return calls;
}

std::string
local_name (std::string_view name, size_t serial)
{
  return std::string (name) + '$' + std::to_string (serial);
}

/* The registers, arrays and labels of BODY's outermost scope.  */
static std::optional<std::unordered_set<std::string_view>>
own_names (std::span<const statement> body)
{
  std::unordered_set<std::string_view> names;
  size_t depth = 0;
  for (const statement &step : body)
    {
      depth += (step.opcode == "{") - (step.opcode == "}");
      if (depth == 1 && step.opcode == ":")
        names.insert (step.operand (0));
      if (depth != 1 || !step.opcode.starts_with ('.'))
        continue;
      if ((step.opcode != ".reg" && step.opcode != ".local")
          || step.text.find ('<') != step.text.npos)
        return std::nullopt;

      scanner in (step.text);
      for (std::string_view token; !(token = in.next ()).empty ();)
        if (token[0] == '%' || is_symbol (token))
          names.insert (token);
    }
  return names;
}

/* What takes the place of STEP at SITE, where a return goes to the label END;
   empty if it stays, and nothing if it cannot be done.  */
static std::optional<std::string>
adapted (const statement &step, const call &site, const std::string &end)
{
  constexpr std::string_view parameter = "[%in_ar";
  auto move = [&] (std::string_view to, std::string_view from) {
    return filled (
        "mov.TYPE TO,FROM;",
        { { ".TYPE", step.type () }, { "TO", to }, { "FROM", from } });
  };

  if (step.is ("ret"))
    return (step.guard.empty () ? "" : '@' + std::string (step.guard) + ' ')
           + "bra " + end + ';';
  if (step.operand (0).starts_with ("[%value_out"))
    {
      if (!is_whole_word (step) || step.operands[0] != "[%value_out]")
        return std::nullopt;
      return site.result.empty () ? " " : move (site.result, step.operands[1]);
    }
  if (std::string_view source = step.operand (1);
      source.starts_with (parameter))
    {
      source.remove_prefix (parameter.size ());
      std::optional<size_t> index
          = number (source.substr (0, source.size () - 1));
      if (!is_whole_word (step) || !index || *index >= site.arguments.size ())
        return std::nullopt;
      return move (step.operands[0], site.arguments[*index]);
    }
  return "";
}

std::optional<std::string>
inlined (std::string_view function, const call &site, size_t serial)
{
  const std::vector<statement> body = body_of (function);
  const auto names = own_names (body);
  if (!names || body.size () < 2)
    return std::nullopt;

  std::string_view inside
      = { body.front ().text.end (), body.back ().text.begin () };
  editor renaming (inside);
  scanner in (inside);
  for (std::string_view token; !(token = in.next ()).empty ();)
    if (names->contains (token))
      renaming.replace (token, local_name (token, serial));

  const std::string text = renaming.finish (),
                    end = local_name ("$gomp_return", serial);
  editor adapting (text);
  for (const statement &step : statements_of (text))
    {
      std::optional<std::string> other = adapted (step, site, end);
      if (!other)
        return std::nullopt;
      if (!other->empty ())
        adapting.replace (step.text, *other);
    }
  return adapting.finish () + end + ":\n";
}

} // namespace gomp::plugin::nvptx::ptx
