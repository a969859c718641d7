#include "base/misspellings.h"

#include "base/settings.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <unistd.h>

namespace gomp
{

static constexpr const char *setting_names[] = {
#define SETTING(PLUGIN, NAME, FORM, FIELD, DEFAULT) NAME,
#include "base/settings.def"
#undef SETTING
  "GOMP_OFFLOAD_PROFILE_FILE", "GOMP_NVPTX_DUMP"
};

/* Levenshtein's.  */
static size_t
edit_distance (std::string_view from, std::string_view to)
{
  std::vector<size_t> row (to.size () + 1);
  std::iota (row.begin (), row.end (), 0);
  for (char letter : from)
    for (size_t i = 0, diagonal = row[0]++; i < to.size (); i++)
      diagonal = std::exchange (row[i + 1],
                                std::min ({ row[i] + 1, row[i + 1] + 1,
                                            diagonal + (letter != to[i]) }));
  return row.back ();
}

/* libgomp has names of its own that start with GOMP_, and ./dev those with
   GOMP_OFFLOAD_DEV_.  */
std::vector<std::string>
misspelt_settings ()
{
  std::vector<std::string> sentences;
  for (char **entry = environ; entry && *entry; entry++)
    {
      const std::string given (*entry, std::strcspn (*entry, "=")),
          name = normalized (given.c_str ());
      if (!name.starts_with ("gomp_") || name.starts_with ("gomp_offload_dev_")
          || std::ranges::count (setting_names, given))
        continue;
      auto distance = [&] (const char *known) {
        return edit_distance (name, normalized (known));
      };
      const char *nearest = std::ranges::min (setting_names, {}, distance);
      if (distance (nearest) <= 2 || name.starts_with ("gomp_offload_"))
        sentences.push_back (given + " is not a setting, and has no effect"
                             + (distance (nearest) <= 4
                                    ? format ("; did you mean %s?", nearest)
                                    : ""));
    }
  return sentences;
}

} // namespace gomp
