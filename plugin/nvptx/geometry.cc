#include "plugin/nvptx/geometry.h"

#include "base/range.h"

#include <algorithm>
#include <bit>

namespace gomp::plugin::nvptx
{

using ptx::mapping;

/* A program that can see its counts may have memory for no more than GCC's own
   plugin has always given it.  */
static constexpr unsigned few_threads = 8, few_teams_per_multiprocessor = 3;

/* The lanes of a block, where nothing depends on their number.  */
static constexpr unsigned usual_lanes = 256, lanes_for_a_loop = 128;

/* Several rounds of blocks even out the time that each takes.  */
static constexpr unsigned rounds = 4;

/* GCC's own plugin gives no more to a gang of one warp.  GCC's code multiplies
   their number by a loop's step, so more might overflow where those do not.  */
static constexpr unsigned most_gangs_per_multiprocessor = 64;

/* So many gangs of one warp share a block, where they can.  */
static constexpr unsigned packed_gangs = usual_lanes / warp_size;

/* A worker that spans several warps needs one of a block's named barriers.  */
static constexpr unsigned most_wide_workers = 15;

/* The frames of one launch take no more than this, unless one block's do.  */
static constexpr size_t most_scratch = size_t{ 3 } << 29;

/* How many blocks of LANES the device can run at once.  */
static unsigned
resident_blocks (unsigned lanes, device_limits device,
                 const kernel_limits &kernel)
{
  constexpr unsigned most_blocks = 32, register_unit = 8,
                     reserved_shared = 1 << 10;
  lanes = round_up (lanes, warp_size);
  const unsigned registers
      = round_up (std::max (kernel.registers_per_lane, 1u), register_unit);
  /* Each quarter of the registers serves whole warps.  */
  const unsigned warps
      = device.registers_per_multiprocessor / (registers * warp_size) & -4u;
  const unsigned blocks
      = std::min ({ warps * warp_size / lanes,
                    device.lanes_per_multiprocessor / lanes, most_blocks,
                    device.shared_per_multiprocessor
                        / (kernel.shared_memory + reserved_shared) });
  return std::max (blocks, 1u) * device.multiprocessors;
}

/* These choices are those of GCC's own plugin.  */
static geometry
general_geometry (int teams, int threads, device_limits device,
                  const kernel_limits &kernel)
{
  const unsigned possible
      = std::clamp (kernel.most_lanes_per_block, warp_size, most_lanes)
        / warp_size;
  const unsigned warps
      = std::min<unsigned> (threads > 0 ? threads : few_threads, possible);
  const unsigned registers
      = std::max (kernel.registers_per_lane, 1u) * warps * warp_size;
  const unsigned resident
      = std::max (device.registers_per_multiprocessor / registers, 1u)
        * device.multiprocessors;
  const unsigned blocks
      = teams > 0 ? std::min<unsigned> (teams, resident) : resident;
  return { blocks, warps, warp_size, size_t{ blocks } * warps * kernel.stack };
}

/* The threads of a parallel region with no num_threads clause.  A negative
   LIMIT is one that only the device knows.  */
static unsigned
default_threads (int limit, const ptx::kernel_traits &traits)
{
  if (limit != 0)
    return limit > 0 ? limit : most_lanes;
  if (traits.few_threads || traits.uses_heap || traits.how == mapping::warp)
    return few_threads;
  return traits.has_teams ? lanes_for_a_loop : usual_lanes;
}

static unsigned
lanes_per_thread (const ptx::kernel_traits &traits)
{
  return traits.how == mapping::warp ? warp_size : 1;
}

unsigned
lanes_wanted (int threads, const ptx::kernel_traits &traits)
{
  if (traits.how == mapping::general || traits.how == mapping::flat
      || !traits.forks)
    return 0;
  const unsigned count = threads != 0 ? default_threads (threads, traits)
                                      : std::max (default_threads (0, traits),
                                                  traits.threads_asked);
  /* Such a count was meant for lanes, and the program does not read it.  */
  if (traits.how == mapping::warp && traits.has_teams && !traits.few_threads
      && count > warp_size)
    return std::clamp (count, lanes_for_a_loop, most_lanes);
  return std::min<uint64_t> (uint64_t{ count } * lanes_per_thread (traits),
                             most_lanes);
}

std::pair<unsigned, unsigned>
block_shape (const geometry &size)
{
  if (size.lanes > 1)
    return { size.lanes, size.threads };
  return { round_up (size.threads, warp_size), 1 };
}

static size_t
scratch_per_block (const geometry &size, const ptx::kernel_traits &traits)
{
  const auto [columns, rows] = block_shape (size);
  return traits.team_bytes
         + rows * (traits.thread_bytes + columns * traits.lane_bytes);
}

/* A rebuilt kernel's launch, but for its number of blocks.  */
static geometry
plan_block (int threads, device_limits device, const kernel_limits &kernel)
{
  const ptx::kernel_traits &traits = kernel.traits;
  geometry size = { 1, 0, lanes_per_thread (traits), 0, true };
  const unsigned lanes = traits.how != mapping::flat
                             ? lanes_wanted (threads, traits)
                         : traits.uses_heap ? warp_size
                                            : usual_lanes;
  size.threads = std::max (
      std::min (lanes, kernel.most_lanes_per_block) / size.lanes, 1u);
  /* Unless the program asks for threads, each multiprocessor gets a block.  */
  const size_t room
      = most_scratch
        / (threads || traits.threads_asked
                   || !(traits.has_teams || traits.how == mapping::flat)
               ? 1
               : device.multiprocessors);
  while (size.threads * size.lanes > warp_size
         && scratch_per_block (size, traits) > room)
    size.threads /= 2;
  size.default_threads = std::min (default_threads (threads, traits),
                                   traits.forks ? size.threads : most_lanes);
  return size;
}

geometry
openmp_geometry (int teams, int threads, device_limits device,
                 const kernel_limits &kernel, const gomp_offload_words *words)
{
  const ptx::kernel_traits &traits = kernel.traits;
  if (traits.how == mapping::general)
    return general_geometry (teams, threads, device, kernel);

  geometry size = plan_block (threads, device, kernel);
  const size_t scratch = scratch_per_block (size, traits);
  const unsigned few = few_teams_per_multiprocessor * device.multiprocessors;
  unsigned blocks = resident_blocks (size.threads * size.lanes, device, kernel);

  if (traits.how == mapping::flat)
    blocks = traits.takes_locks ? device.multiprocessors : blocks;
  else if (!traits.has_teams)
    blocks = 1;
  /* The hardware shares out blocks better than a fixed rotation does.  */
  else if (teams > 0)
    blocks = scratch || traits.takes_locks ? std::min<unsigned> (teams, blocks)
                                           : teams;
  else if (traits.few_teams && teams == 0)
    blocks = few;
  /* Each warp takes one stretch of a loop.  Arrays are often a multiple of a
     power of two long, and those stretches then start on cache lines.  */
  else if (traits.how == mapping::warp)
    blocks = std::bit_floor (blocks);
  else if (!traits.allows.threads && !traits.takes_locks && !scratch)
    blocks *= rounds;

  if (const std::optional<uint64_t> most = traits.iterations.bound (words);
      most && *most < uint64_t{ blocks } * size.threads)
    blocks = round_up (*most, size.threads) / size.threads;

  /* Where blocks cannot wait for the heap, it serves as many threads at once as
     under GCC's own plugin.  */
  if (traits.uses_heap)
    blocks = std::min (blocks,
                       few * few_threads / std::min (size.threads, warp_size));
  if (scratch)
    blocks = std::min<size_t> (blocks, most_scratch / scratch);
  size.teams = std::max (blocks, 1u);
  size.scratch_bytes = size.teams * scratch;
  return size;
}

openacc_dims
complete_dims (openacc_dims dims, openacc_dims from_user, device_limits device,
               const kernel_limits &kernel)
{
  auto &[gangs, workers, vector] = dims;

  /* The compiler has assumed one warp unless it was told a length.  */
  if (vector == 0)
    vector = warp_size;

  /* Workers meet at barriers, and a worker loop is often short.  So a few in
     each of many gangs do better than many in each of a few.  */
  if (workers == 0)
    workers = from_user[GOMP_DIM_WORKER];
  if (workers == 0)
    workers = std::max (
        std::min (usual_lanes, kernel.most_lanes_per_block) / vector, 1u);

  if (gangs == 0)
    gangs = from_user[GOMP_DIM_GANG];
  /* GCC has each lane of a long vector take a reduction's lock.  */
  if (gangs == 0 && kernel.traits.takes_locks && vector > warp_size)
    gangs = few_teams_per_multiprocessor * device.multiprocessors;
  /* Each gang of a reduction waits for its turn to update the result.  */
  if (gangs == 0)
    gangs = std::min (
        most_gangs_per_multiprocessor * device.multiprocessors,
        (kernel.traits.has_atomics ? 1 : rounds)
            * resident_blocks (
                std::min<uint64_t> (uint64_t{ workers } * vector, most_lanes),
                device, kernel));
  return dims;
}

/* A few gangs are better spread over all multiprocessors.  */
unsigned
gangs_per_block (unsigned gangs, device_limits device,
                 const kernel_limits &kernel)
{
  constexpr unsigned few_blocks = 4;
  unsigned count = kernel.traits.packs_gangs ? packed_gangs : 1;
  while (
      count > 1
      && (gangs % count || gangs / count < few_blocks * device.multiprocessors))
    count /= 2;
  return count;
}

/* GCC's testsuite matches these messages.  */
result<geometry>
openacc_geometry (const char *name, openacc_dims dims,
                  const kernel_limits &kernel)
{
  auto [gangs, workers, vector] = dims;
  auto short_of = [&] (const char *what) {
    return failure ("The Nvidia accelerator has insufficient %s to launch '%s' "
                    "with num_workers = %u and vector_length = %u; ",
                    what, name, dims[GOMP_DIM_WORKER], dims[GOMP_DIM_VECTOR]);
  };

  if (uint64_t{ workers } * vector > kernel.most_lanes_per_block)
    return short_of ("resources")
        .adding (format ("their product must be at most %u, so set them on "
                         "that region or with -fopenacc-dim",
                         kernel.most_lanes_per_block));
  if (workers > most_wide_workers && vector > warp_size)
    return short_of ("barrier resources")
        .adding (format ("use at most %u workers or a length of %u, on that "
                         "region or with -fopenacc-dim",
                         most_wide_workers, warp_size));
  return geometry{ gangs, workers, vector, 0 };
}

} // namespace gomp::plugin::nvptx
