/* The environment variables of settings.def, parsed.  */

#ifndef GOMP_BASE_SETTINGS_H
#define GOMP_BASE_SETTINGS_H

#include "base/status.h"

#include <optional>
#include <string_view>

namespace gomp
{

/* The forms that a value can take.  PARSE is given it in lower case, without
   spaces around it, and gives nothing unless it is one of those ALLOWED.  */

struct switch_form
{
  using type = bool;
  static constexpr const char *allowed
      = "on, off, true, false, yes, no, 1 or 0";
  static std::optional<bool> parse (std::string_view);
};

struct size_form
{
  using type = std::optional<size_t>;
  static constexpr const char *allowed
      = "a size such as 0, 4096, 64K, 64M or 1.5 GiB";
  static std::optional<size_t> parse (std::string_view);
};

struct stack_form : size_form
{
  static constexpr const char *allowed
      = "a size of 1K or more, such as 64K or 1.5 MiB";
  static std::optional<size_t> parse (std::string_view);
};

struct count_form
{
  using type = unsigned;
  static constexpr const char *allowed = "a whole number";
  static std::optional<unsigned> parse (std::string_view);
};

struct optional_count_form : count_form
{
  using type = std::optional<unsigned>;
};

struct level_form
{
  using type = std::optional<unsigned>;
  static constexpr const char *allowed = "-O0, -O1, -O2, -O3 or -O4";
  static std::optional<unsigned> parse (std::string_view);
};

enum class rewriting
{
  off,
  on,
  /* It is an error to fall back on the original code.  */
  strict
};

struct rewriting_form
{
  using type = rewriting;
  static constexpr const char *allowed = "on, off or strict";
  static std::optional<rewriting> parse (std::string_view);
};

/* Its user checks the words.  */
struct words_form
{
  using type = std::string;
  static constexpr const char *allowed = "";
  static std::optional<std::string>
  parse (std::string_view text)
  {
    return std::string (text);
  }
};

struct settings
{
#define SETTING(PLUGIN, NAME, FORM, FIELD, DEFAULT) FORM::type FIELD = DEFAULT;
#include "base/settings.def"
#undef SETTING
};

/* VALUE in lower case, without spaces around it.  Null gives nothing.  */
std::string normalized (const char *value);

/* Reads the variables that concern PLUGIN.  An empty one counts as unset.  */
result<settings> read_settings (std::string_view plugin);

/* The file for the profile's timeline; empty if none is wanted.  */
std::string profile_file ();

/* The folder for the PTX that is given to the driver; empty likewise.  */
std::string ptx_dump_folder ();

} // namespace gomp

#endif
