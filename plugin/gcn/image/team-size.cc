/* The device's libgomp takes a thread_limit clause for the number of waves that
   a team has, up to 16.  Where fewer fit, a parallel region writes beyond the
   team's table of threads.

   The device runs with dyn-var true, so OpenMP lets a region have fewer threads
   than it asks for, and libgomp gives it at most gomp_dynamic_max_threads ().
   That function is replaced by one that returns the number of waves.  The
   replacement relies only on GCC's calling convention: s[0:1] points to the
   dispatch packet, s12 is free, s[18:19] is the link, and v8 takes the
   result.  */

#include "plugin/gcn/image/team-size.h"

#include <array>

namespace gomp::plugin::gcn
{

/*   s_load_dword s12, s[0:1], 20   ; grid_size_z
     s_waitcnt 0
     v_writelane_b32 v8, s12, 0
     s_setpc_b64 s[18:19]  */
static std::array<uint32_t, 6>
count_waves (std::string_view gpu)
{
  if (gpu.starts_with ("gfx11"))
    return { 0xf4000300, 0xf8000014, 0xbf890000,
             0xd7610008, 0x0001000c, 0xbe804812 };
  if (gpu.starts_with ("gfx10"))
    return { 0xf4000300, 0xfa000014, 0xbf8c0000,
             0xd7610008, 0x0001000c, 0xbe802012 };
  return { 0xc0020300, 0x00000014, 0xbf8c0000,
           0xd28a0008, 0x0001000c, 0xbe801d12 };
}

void
bound_teams (const code_object &file, const processor &gpu, std::string &copy)
{
  const auto named = file.find (STT_FUNC, "gomp_dynamic_max_threads");
  const code_object body = named ? file.contents (*named) : code_object{};
  const auto replacement = count_waves (gpu.name);
  if (body.size >= sizeof replacement)
    memcpy (&copy[body.bytes - file.bytes], replacement.data (),
            sizeof replacement);
}

} // namespace gomp::plugin::gcn
