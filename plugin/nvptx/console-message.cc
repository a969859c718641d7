#include "plugin/nvptx/console-message.h"

#include "base/status.h"

#include <cstdint>

namespace gomp::plugin::nvptx
{

static bool
is_among (char c, std::string_view set)
{
  return set.find (c) != set.npos;
}

std::string_view
console_message::take (size_t count)
{
  const std::string_view taken = m_rest.substr (0, count);
  m_rest.remove_prefix (taken.size ());
  return taken;
}

std::optional<std::string>
console_message::string (size_t skip)
{
  if (!argument<uint64_t> (skip))
    return std::nullopt;
  std::string text (take (m_rest.find ('\0')));
  take (1);
  return text;
}

/* The conversion whose percent sign has just been taken.  It must use as many
   bytes as console.ptx has sent for it.  */
std::string
console_message::convert ()
{
  std::string options = "%", length;
  bool is_long = false, is_valid = true;
  char letter = argument<char> ();
  for (; letter
         && ((static_cast<unsigned char> (letter) < '@'
              && !is_among (letter, "%$"))
             || is_among (letter, "hjlqtzL"));
       letter = argument<char> ())
    if (letter == '*')
      {
        const int number = argument<int> ();
        if (number < 0 && options.back () == '.')
          options.pop_back ();
        else
          options += std::to_string (number);
      }
    else if (letter == 'h')
      length += letter;
    else if (letter >= '@')
      is_long = true;
    else
      {
        options += letter;
        is_valid &= is_among (letter, " #'+-.0123456789");
      }

  auto print = [&] (const std::string &modifier, auto value) {
    const std::string whole = options + modifier + letter;
    return is_valid ? format (whole.c_str (), value) : whole;
  };
  if (is_among (letter, "bdiouxBX"))
    return is_long ? print ("l", argument<int64_t> ())
                   : print (length, argument<int> ());
  if (is_among (letter, "aefgAEFG"))
    return print ("", argument<double> ());
  switch (letter)
    {
    case 'c':
      return print ("", argument<int> ());
    case 'p':
      return print ("", argument<void *> ());
    case 's':
      return print ("", string ().value_or ("(null)").c_str ());
    case 'n':
      argument<uint64_t> ();
      return "";
    case '%':
      return "%";
    case '\0':
      return options;
    default:
      return options + letter;
    }
}

std::string
console_message::expand ()
{
  std::string text;
  while (const char next = argument<char> ())
    if (next == '%')
      text += convert ();
    else
      text += next;
  return text;
}

} // namespace gomp::plugin::nvptx
