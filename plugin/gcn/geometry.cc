#include "plugin/gcn/geometry.h"

#include "base/range.h"

#include <algorithm>
#include <climits>

namespace gomp::plugin::gcn
{

static constexpr unsigned most_threads = 16;

/* GCC's default stack holds its libraries' frames and some of the program's. */
static constexpr size_t usual_stack = 32 << 10, usual_program_frames = 8 << 10;

/* Stacks of unknown depth get a part of the GPU's memory between them.  */
static constexpr size_t deep_stacks_share = 16, most_deep_stacks = 1 << 30;
static constexpr size_t deepest_stack = 4 << 20, smallest_zone = 1 << 10;

static constexpr size_t lds_per_unit = 64 << 10;
/* libgomp's own words, and the header of its low-latency heap.  */
static constexpr size_t smallest_lds = 56;

/* The workers that keep a compute unit busy, and a gang's share of them.  */
static constexpr unsigned workers_per_unit = 32, default_workers = 8;

static size_t
size_or (std::optional<size_t> setting, size_t otherwise)
{
  constexpr size_t alignment = 16, beyond_any_limit = size_t{ 1 } << 32;
  if (setting.value_or (0) == 0)
    return otherwise;
  return round_up (std::min (setting.value_or (0), beyond_any_limit),
                   alignment);
}

planner::planner (const processor &model, unsigned compute_units, size_t memory,
                  const settings &config)
    : m_processor (model), m_compute_units (compute_units), m_memory (memory),
      m_arena_bytes (size_or (config.gcn_arena, 64 << 10)),
      m_stack_bytes (size_or (
          config.stack_size ? config.stack_size : config.gcn_stack, 0)),
      m_lds_bytes (config.gcn_lowlat_pool),
      m_forced_teams (config.gcn_teams ? config.gcn_teams : config.gcn_gangs),
      m_forced_threads (config.gcn_threads ? config.gcn_threads
                                           : config.gcn_workers)
{
}

/* A stack is never too small for the frames that the code states.  Beyond a red
   zone there is room for those again, and for the libraries', so a thread that
   has not touched its zone has not left its stack.  */
stack_layout
planner::stack (const geometry &size, const kernel_needs &needs) const
{
  constexpr size_t alignment = 256;
  const size_t frames = round_up (needs.code.stack_bytes, alignment);
  const size_t chosen = m_stack_bytes ? m_stack_bytes : usual_stack;
  const size_t known = std::max (chosen, frames
                                             + (frames > usual_program_frames
                                                    ? usual_stack
                                                    : usual_program_frames));
  if (!needs.code.unbounded_stack)
    return { known };

  const size_t share = std::min (m_memory / deep_stacks_share, most_deep_stacks)
                       / size.teams / size.threads;
  const size_t usable = round_up (
      m_stack_bytes ? known
                    : std::max (known, std::min (share, deepest_stack)
                                           >> size.stack_halvings),
      alignment);
  const size_t zone = round_up (
      std::max (needs.code.recursive_frame, smallest_zone), alignment);
  return { usable + zone + frames + usual_stack, usable, zone };
}

/* Device code finds its stack and its arena with 32-bit arithmetic.  */
result<geometry>
planner::with_scratch (model kind, geometry size,
                       const kernel_needs &needs) const
{
  const size_t stacks = size_t{ size.teams } * size.threads;
  const size_t stack_bytes = stack (size, needs).bytes;
  if (stack_bytes > INT32_MAX || stacks > UINT32_MAX / stack_bytes)
    return failure ("%u teams or gangs of %u need 4 GiB or more of stacks; "
                    "launch fewer, or set GCN_STACK_SIZE below %zu",
                    size.teams, size.threads, stack_bytes);
  if (arena_bytes (kind) > INT32_MAX / size.teams)
    return failure ("%u teams need 2 GiB or more of arenas; launch fewer, or "
                    "set GCN_TEAM_ARENA_SIZE below %zu",
                    size.teams, m_arena_bytes);

  size.scratch_bytes = size.teams * arena_bytes (kind) + stacks * stack_bytes;
  return size;
}

bool
planner::shrink_stacks (model kind, geometry &size,
                        const kernel_needs &needs) const
{
  geometry halved = size;
  halved.stack_halvings++;
  result<geometry> smaller = with_scratch (kind, halved, needs);
  if (!smaller.ok () || smaller->scratch_bytes >= size.scratch_bytes)
    return false;
  size = *smaller;
  return true;
}

/* Halves one COUNT of SIZE while stacks that are larger than usual would take
   more than half of the GPU's memory, or could not be addressed.  */
void
planner::shrink (geometry &size, unsigned geometry::*count,
                 const kernel_needs &needs) const
{
  const size_t room = std::min<size_t> (m_memory / 2, UINT32_MAX);
  for (; size.*count > 1; size.*count /= 2)
    if (const size_t bytes = stack (size, needs).bytes;
        bytes <= usual_stack || bytes <= room / size.teams / size.threads)
      return;
}

/* All of a team's wavefronts must fit on one compute unit together.  Teams that
   wait for the host keep their places, so those leave room for one more wave,
   in case the host needs a kernel of ROCr's for a copy.  */
geometry
planner::fit (geometry size, const kernel_needs &needs) const
{
  if (m_forced_teams)
    size.teams = m_forced_teams;
  if (m_forced_threads)
    size.threads = m_forced_threads;

  const compute_unit &unit = m_processor.unit;
  const unsigned registers
      = round_up (std::max (needs.vector_registers, 1U), unit.register_granule);
  unsigned waves
      = unit.simds
        * std::clamp (unit.vector_registers / registers, 1U, unit.wave_slots);
  if (needs.calls_host)
    waves
        = std::max ((waves - 1) / ((size.teams - 1) / m_compute_units + 1), 1U);
  size.threads = std::min ({ size.threads, most_threads, waves });
  return size;
}

result<geometry>
planner::openmp (int teams, int threads, const kernel_needs &needs) const
{
  geometry size
      = { m_compute_units, m_processor.default_threads, wavefront_lanes, 0 };
  if (teams > 0)
    size.teams = std::min<unsigned> (teams, 2 * m_compute_units);

  /* A limit that only the device knows is taken there for the threads that it
     has, so there must be as many as it could ask for.  */
  if (threads != 0)
    size.threads = threads > 0 ? threads : most_threads;
  size = fit (size, needs);
  shrink (size, &geometry::threads, needs);
  if (teams <= 0 && !m_forced_teams)
    shrink (size, &geometry::teams, needs);
  return with_scratch (model::openmp, size, needs);
}

/* The more teams a launch has, the less room there is for each.  */
bool
planner::may_cut_teams (const kernel_needs &needs) const
{
  result<geometry> largest = openmp (INT_MAX, most_threads, needs);
  return !largest.ok () || largest->threads < most_threads;
}

result<geometry>
planner::openacc (openacc_dims dims, const kernel_needs &needs) const
{
  unsigned gangs = dims[GOMP_DIM_GANG];
  unsigned workers = std::min (dims[GOMP_DIM_WORKER], most_threads);
  if (workers == 0)
    workers = gangs ? std::max (m_compute_units * workers_per_unit / gangs, 1u)
                    : default_workers;
  if (gangs == 0)
    gangs = m_compute_units * (workers_per_unit / workers);

  geometry size = fit ({ gangs, workers, wavefront_lanes, 0 }, needs);
  if (dims[GOMP_DIM_GANG] == 0 && !m_forced_teams)
    shrink (size, &geometry::teams, needs);
  if (!needs.fixed_workers)
    shrink (size, &geometry::threads, needs);
  /* With fewer workers, the iterations of the others would not be run.  */
  else if (size.threads < workers && !m_forced_threads)
    return failure ("a kernel was compiled for %u workers, but with %u vector "
                    "registers only %u fit on a compute unit; use "
                    "num_workers(%u), or leave that clause out",
                    workers, needs.vector_registers, size.threads,
                    size.threads);
  return with_scratch (model::openacc, size, needs);
}

result<geometry>
planner::alone (const kernel_needs &needs) const
{
  return with_scratch (model::openmp, { 1, 1, wavefront_lanes, 0 }, needs);
}

/* A kernel that uses no allocator leaves the LDS to others.  */
unsigned
planner::lds_bytes (unsigned teams, const kernel_needs &needs) const
{
  const size_t share
      = needs.code.uses_allocators
            ? lds_per_unit / std::max (teams / m_compute_units, 1u)
            : 0;
  size_t wanted
      = std::clamp (m_lds_bytes.value_or (share), smallest_lds, lds_per_unit);
  return std::max<size_t> (wanted, needs.lds_bytes);
}

} // namespace gomp::plugin::gcn
