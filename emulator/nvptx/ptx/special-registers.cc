/* %tid and its like.  */

#include "emulator/nvptx/ptx/decoder.h"
#include "emulator/nvptx/ptx/grid.h"

namespace emulator::nvptx
{
namespace
{

/* Where a special register is read, and which of x, y and z is meant.  */
struct reader
{
  warp &w;
  unsigned lane, axis;
};

u64
clock_cycles (reader r)
{
  r.w.polled ();
  return nanoseconds () * (r.w.launch.plan.clock_khz / 1000) / 1000;
}

u64
wall_clock (reader r)
{
  r.w.polled ();
  return nanoseconds ();
}

#define VALUE(EXPRESSION)                                                      \
  [] ([[maybe_unused]] reader r) -> u64 { return EXPRESSION; }

constexpr struct
{
  string_view name;
  u64 (*read) (reader);
  bool by_lane = false;
} special_registers[] = {
  { "%tid", VALUE (r.w.thread_index[r.axis][r.lane]), true },
  { "%laneid", VALUE (r.lane), true },
  { "%lanemask_eq", VALUE (1U << r.lane), true },
  { "%lanemask_lt", VALUE ((1U << r.lane) - 1), true },
  { "%lanemask_le", VALUE ((2U << r.lane) - 1), true },
  { "%lanemask_gt", VALUE (~((2U << r.lane) - 1)), true },
  { "%lanemask_ge", VALUE (~((1U << r.lane) - 1)), true },
  { "%ntid", VALUE (r.w.launch.plan.threads[r.axis]) },
  { "%ctaid", VALUE (r.w.home.position[r.axis]) },
  { "%nctaid", VALUE (r.w.launch.plan.blocks[r.axis]) },
  { "%gridid", VALUE (r.w.launch.number) },
  { "%warpid", VALUE (r.w.index) },
  { "%nwarpid", VALUE (64) },
  { "%smid", VALUE (r.w.home.multiprocessor) },
  { "%nsmid", VALUE (r.w.launch.plan.multiprocessors) },
  { "%dynamic_smem_size", VALUE (r.w.launch.plan.dynamic_shared_bytes) },
  { "%clock", clock_cycles },
  { "%clock64", clock_cycles },
  { "%globaltimer", wall_clock },
  { "WARP_SZ", VALUE (warp_size) },
};

void
read_special (warp &w, const instruction &i)
{
  const auto &special = special_registers[i.detail / 3];
  const unsigned axis = i.detail % 3;
  if (!special.by_lane)
    {
      const u64 value = special.read ({ w, 0, axis });
      return w.registers.assign (i.operands[0], { &value, 0 }, w.active,
                                 w.whole);
    }
  u64 *values = w.write (i.operands[0]);
  for (unsigned lane : lanes_of{ w.active })
    values[lane] = special.read ({ w, lane, axis });
}

/* GCC's functions all begin by reading %tid.y.  */
void
read_thread_index (warp &w, const instruction &i)
{
  const unsigned axis = i.detail;
  w.registers.assign (
      i.operands[0],
      { w.thread_index[axis], w.thread_index_varies[axis] ? warp_size - 1 : 0 },
      w.active, w.whole);
}

} // namespace

std::optional<reg>
read_special_register (decoder &d, const operand &o)
{
  for (size_t n = 0; n < std::size (special_registers); n++)
    if (special_registers[n].name == o.name)
      {
        const reg r = d.temporary ();
        d.emit (o.name == "%tid" ? read_thread_index : read_special, { r })
            .detail
            = 3 * n + (o.component == ".z" ? 2 : o.component == ".y");
        return r;
      }
  return std::nullopt;
}

} // namespace emulator::nvptx
