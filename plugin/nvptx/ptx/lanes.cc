#include "plugin/nvptx/ptx/lanes.h"

#include "plugin/common/lane-use.h"
#include "plugin/nvptx/ptx/program.h"

namespace gomp::plugin::nvptx::ptx
{

std::set<std::string_view>
one_lane_kernels (std::span<const std::string_view> pieces)
{
  program code;
  for (std::string_view text : pieces)
    if (!code.read (text))
      return {};

  auto scan = [&] (const item &function, const auto &refer) {
    scanner in (function.text);
    for (std::string_view token; !(token = in.next ()).empty ();)
      /* Each lane of a SIMD loop has its stack here.  */
      if (token == "%simtstack_ar")
        return true;
      else if (is_symbol (token))
        {
          refer (token, nullptr);
          for (const item *next : code.definitions (token, function.home))
            refer (token, next);
        }
    return false;
  };

  std::set<std::string_view> found;
  for (const piece &each : code.pieces ())
    for (const item &kernel : each.items)
      if (kernel.what == item::kind::kernel && uses_one_lane (kernel, scan))
        found.insert (kernel.name);
  return found;
}

} // namespace gomp::plugin::nvptx::ptx
