#include "emulator/nvptx/ptx/grid.h"

#include <numeric>
#include <thread>
#include <utility>

namespace emulator::nvptx
{

/* The instructions in a warp's turn, and the rounds of turns in a block's.  A
   seed picks lengths up to the short ones.  */
static constexpr int long_turn = 4096, short_turn = 64;
static constexpr int many_rounds = 64, few_rounds = 4;

/* After this many rounds of the grid in which every warp only spun, it must be
   waiting for the host or for another kernel, and sleeps a little.  */
static constexpr unsigned patience = 64;

extents
position_in (const extents &size, u64 number)
{
  return { u32 (number % size[0]), u32 (number / size[0] % size[1]),
           u32 (number / size[0] / size[1]) };
}

grid::grid (linked_symbol &entry, const grid_plan &given,
            std::span<const char> arguments, device_services &services)
    : kernel (code_of (entry)), plan (given), device (services),
      memory (services, arguments), m_random (given.seed)
{
}

u64
grid::choose (u64 limit)
{
  if (!plan.seed)
    return 0;
  /* Knuth's generator, whose high bits are the good ones.  */
  m_random = m_random * 6364136223846793005 + 1442695040888963407;
  return (m_random >> 32) % limit;
}

void
grid::run ()
{
  const u64 total = u64 (plan.blocks[0]) * plan.blocks[1] * plan.blocks[2];
  u64 next = choose (total), stride = 1 + choose (total), started = 0;
  while (std::gcd (stride, total) != 1)
    stride++;

  std::vector<std::unique_ptr<block>> resident (std::min<u64> (
      total, plan.multiprocessors * plan.blocks_per_multiprocessor));
  unsigned idle_rounds = 0;
  for (u64 finished = 0; finished < total;)
    {
      bool busy = stored = false;
      for (size_t slot = 0; slot < resident.size (); slot++)
        {
          std::unique_ptr<block> &b = resident[slot];
          if (!b && started < total)
            {
              b = std::make_unique<block> (*this, next,
                                           slot % plan.multiprocessors);
              next = (next + stride) % total;
              started++;
            }
          if (!b)
            continue;
          memory.refresh ();
          busy |= b->run ();
          if (b->finished ())
            {
              b.reset ();
              finished++;
            }
        }
      idle_rounds = busy || stored ? 0 : idle_rounds + 1;
      if (idle_rounds && idle_rounds % patience == 0)
        std::this_thread::sleep_for (std::chrono::microseconds (50));
    }
}

block::block (grid &owner, u64 number, unsigned where)
    : launch (owner), position (position_in (owner.plan.blocks, number)),
      multiprocessor (where)
{
  const extents &size = launch.plan.threads;
  for (int left = size[0] * size[1] * size[2]; left > 0; left -= warp_size)
    m_warps.emplace_back (*this, m_live_warps++,
                          left >= int (warp_size) ? all_lanes
                                                  : (1U << left) - 1);
}

std::string
block::describe () const
{
  return "\n  in kernel " + std::string (launch.kernel.symbol->source->name)
         + format (", block (%u,%u,%u)", position[0], position[1], position[2]);
}

warp::outcome
block::take_turn (warp &w)
{
  warp::outcome outcome;
  try
    {
      outcome = w.run (launch.plan.seed ? int (1 + launch.choose (short_turn))
                                        : long_turn);
    }
  catch (kernel_fault &fault)
    {
      fault.message += describe () + w.describe_running (fault.lane);
      throw;
    }

  if (!w.alive)
    {
      m_live_warps--;
      for (unsigned number = 0; number < barrier_count; number++)
        complete_if_full (number);
    }
  return outcome;
}

bool
block::run ()
{
  const size_t count = m_warps.size ();
  const u64 rounds
      = launch.plan.seed ? 1 + launch.choose (few_rounds) : many_rounds;
  for (u64 round = 0; round < rounds && m_live_warps; round++)
    {
      const u64 arrivals_before = m_arrivals;
      warp::outcome best = warp::outcome::blocked;
      const size_t first = launch.choose (count);
      const size_t step = launch.choose (2) ? count - 1 : 1;
      for (size_t n = 0; n < count; n++)
        if (warp &w = m_warps[(first + n * step) % count]; w.alive)
          best = std::max (best, take_turn (w));

      if (m_arrivals != arrivals_before)
        continue;
      if (best == warp::outcome::blocked)
        report_deadlock ();
      if (best == warp::outcome::spinning)
        return round > 0;
    }
  return true;
}

void
block::arrive (unsigned number, unsigned count, unsigned threads,
               unsigned votes)
{
  barrier &b = m_barriers[number];
  b = { b.warps + 1, count, b.threads + threads, b.votes + votes };
  m_arrivals++;
  complete_if_full (number);
}

/* A barrier counts whole warps.  Only one that is for all the threads stops
   waiting for a warp that exits.  */
void
block::complete_if_full (unsigned number)
{
  barrier &b = m_barriers[number];
  if (!b.warps || b.warps < (b.count ? b.count / warp_size : m_live_warps))
    return;
  completed = std::exchange (b, {});
  for (warp &w : m_warps)
    w.leave_barrier (number);
}

void
block::report_deadlock () const
{
  std::string message = "no thread of the block can go on";
  for (unsigned number = 0; number < barrier_count; number++)
    if (const barrier &b = m_barriers[number]; b.warps)
      message += format ("; barrier %u has %u of the %u warps that it needs",
                         number, b.warps,
                         b.count ? b.count / warp_size : m_live_warps);
  message += describe ();
  for (const warp &w : m_warps)
    message += w.describe_waiting ();
  throw kernel_fault{ kernel_fault::deadlock, message };
}

} // namespace emulator::nvptx
