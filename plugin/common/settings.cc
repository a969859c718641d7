#include "plugin/common/settings.h"

#include <charconv>
#include <cstdint>
#include <cstdlib>

namespace gomp::plugin
{

static constexpr std::string_view spaces = " \t\r\n";

static std::string_view
trimmed (std::string_view text)
{
  size_t first = text.find_first_not_of (spaces);
  if (first == std::string_view::npos)
    return {};
  return text.substr (first, text.find_last_not_of (spaces) - first + 1);
}

std::optional<bool>
switch_form::parse (std::string_view text)
{
  if (text == "on" || text == "true" || text == "yes" || text == "1")
    return true;
  if (text == "off" || text == "false" || text == "no" || text == "0")
    return false;
  return std::nullopt;
}

std::optional<size_t>
size_form::parse (std::string_view text)
{
  if (text == "off")
    return 0;

  size_t number = 0;
  auto [end, error] = std::from_chars (text.begin (), text.end (), number);
  if (error != std::errc{})
    return std::nullopt;

  std::string_view unit = trimmed ({ end, text.end () });
  if (unit.empty () || unit == "b")
    return number;

  size_t power = std::string_view ("kmgt").find (unit[0]);
  unit.remove_prefix (1);
  if (power == std::string_view::npos
      || !(unit.empty () || unit == "b" || unit == "ib"))
    return std::nullopt;

  size_t shift = 10 * (power + 1);
  if (number > SIZE_MAX >> shift)
    return std::nullopt;
  return number << shift;
}

std::optional<unsigned>
count_form::parse (std::string_view text)
{
  unsigned number = 0;
  auto [end, error] = std::from_chars (text.begin (), text.end (), number);
  if (error != std::errc{} || end != text.end ())
    return std::nullopt;
  return number;
}

/* As on a command line, there may be several, and the last one counts.  */
std::optional<unsigned>
level_form::parse (std::string_view text)
{
  std::optional<unsigned> level;
  while (!text.empty ())
    {
      std::string_view word = text.substr (0, text.find_first_of (spaces));
      if (word.size () != 3 || !word.starts_with ("-o") || word[2] < '0'
          || word[2] > '4')
        return std::nullopt;
      level = word[2] - '0';
      text = trimmed (text.substr (word.size ()));
    }
  return level;
}

template <typename Form>
static status
read_one (const char *name, typename Form::type &field)
{
  const char *value = secure_getenv (name);
  std::string text (trimmed (value ? value : ""));
  if (text.empty ())
    return {};

  /* Not tolower, whose answer depends on the program's locale.  */
  for (char &c : text)
    if (c >= 'A' && c <= 'Z')
      c += 'a' - 'A';

  auto parsed = Form::parse (text);
  if (!parsed)
    return failure ("%s is '%s', but must be %s", name, value, Form::allowed);
  const auto &value_read = *parsed;
  field = value_read;
  return {};
}

result<settings>
read_settings (std::string_view plugin)
{
  settings all;
  auto concerns = [&] (std::string_view owner) {
    return owner.empty () || owner == plugin;
  };
#define SETTING(PLUGIN, NAME, FORM, FIELD, DEFAULT)                            \
  if (concerns (PLUGIN))                                                       \
    GOMP_CHECK (read_one<FORM> (NAME, all.FIELD));
#include "plugin/common/settings.def"
#undef SETTING
  return all;
}

} // namespace gomp::plugin
