/* The device's libgomp has the number of threads among its global ICVs, and the
   number of teams in a variable, so two launches that differ cannot overlap.
   But each team stores both before it reads them, and nothing else changes
   those variables.  So each launch can have copies of its own.

   Code gets such a variable's address by adding to the program counter.  Those
   instructions become a load from the kernel's arguments, to which GCC keeps a
   pointer in s[4:5].  If anything else refers to one of the variables, nothing
   is changed.  */

#include "plugin/gcn/image/team-counts.h"

#include "plugin/gcn/image/call-graph.h"

#include <algorithm>
#include <array>

namespace gomp::plugin::gcn
{

using instructions = std::array<uint32_t, 5>;

/*   s_getpc_b64 s[N:N+1]
     s_add_u32 sN, sN, LOW
     s_addc_u32 sN+1, sN+1, HIGH  */
static instructions
add_to_counter (std::string_view gpu, uint32_t n, int32_t distance)
{
  const uint32_t get_counter = gpu.starts_with ("gfx11")   ? 0xbe804700
                               : gpu.starts_with ("gfx10") ? 0xbe801f00
                                                           : 0xbe801c00;
  return { get_counter | n << 16, 0x8000ff00 | n << 16 | n, uint32_t (distance),
           0x8200ff00 | (n + 1) << 16 | (n + 1), uint32_t (distance >> 31) };
}

/*   s_load_dwordx2 s[N:N+1], s[4:5], OFFSET
     s_waitcnt 0
     s_nop 0
     s_nop 0  */
static instructions
load_argument (std::string_view gpu, uint32_t n, uint32_t offset)
{
  constexpr uint32_t nop = 0xbf800000;
  if (gpu.starts_with ("gfx11"))
    return { 0xf4040002 | n << 6, 0xf8000000 | offset, 0xbf890000, nop, nop };
  if (gpu.starts_with ("gfx10"))
    return { 0xf4040002 | n << 6, 0xfa000000 | offset, 0xbf8c0000, nop, nop };
  return { 0xc0060002 | n << 6, offset, 0xbf8c0000, nop, nop };
}

std::optional<team_counts>
give_launches_own_counts (const code_object &file, const processor &gpu,
                          std::string &copy)
{
  using symbol = code_object::symbol;
  const symbol icvs
      = file.find (STT_OBJECT, "gomp_global_icv").value_or (symbol{}),
      last_team
      = file.find (STT_OBJECT, "gomp_num_teams_var").value_or (symbol{});
  auto is_moved = [&] (uint64_t address) {
    return address - icvs.address < icvs.size
           || address - last_team.address < last_team.size;
  };
  team_counts first = {};
  const code_object values = file.contents (icvs);
  if (values.size == 0 || values.size > sizeof first.icvs
      || last_team.size > sizeof first.last_team
      || std::ranges::any_of (file.pointers (), is_moved))
    return std::nullopt;
  memcpy (first.icvs, values.bytes, values.size);

  std::vector<std::pair<size_t, instructions>> changes;
  for (const symbol &function : file.symbols (STT_FUNC))
    {
      const code_object text = file.contents (function);
      for (size_t at = 0; at < text.size; at += 4)
        if (const auto made = address_made_at (function, text, at + 4);
            made && is_moved (*made))
          {
            constexpr uint32_t plain_registers = 102;
            const instructions found
                = text.read<instructions> (at).value_or (instructions{});
            const uint32_t n = found[1] & 0xff;
            const bool is_icvs = *made == icvs.address;
            if (n >= plain_registers || (!is_icvs && *made != last_team.address)
                || found != add_to_counter (gpu.name, n, found[2]))
              return std::nullopt;
            const size_t field = is_icvs
                                     ? offsetof (count_addresses, icvs)
                                     : offsetof (count_addresses, last_team);
            changes.emplace_back (
                text.bytes + at - file.bytes,
                load_argument (gpu.name, n, count_addresses::place + field));
          }
    }
  for (const auto &[place, code] : changes)
    memcpy (&copy[place], code.data (), sizeof code);
  return first;
}

} // namespace gomp::plugin::gcn
