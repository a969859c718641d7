#include "plugin/gcn/dispatch.h"

#include "plugin/gcn/fault.h"
#include "plugin/gcn/kernel.h"

#include <atomic>
#include <cstring>

namespace gomp::plugin::gcn
{

namespace
{

/* GCC's kernels declare only the first of these, but read them all.  */
struct kernel_arguments
{
  void *vars;
  void *unused;
  output_block *output;
  void *heap;
  void *arenas;
  void *stacks;
  int32_t arena_bytes;
  int32_t stack_bytes;
};
static_assert (sizeof (kernel_arguments) == 56);

/* The copy engines and the host lie outside the GPU's caches, so a kernel
   acquires and releases at system scope.  It needs no barrier bit, being alone
   in its queue.  */
constexpr uint32_t packet_header
    = HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE
      | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
      | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
constexpr uint32_t packet_setup
    = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;

/* The packet processor may start as soon as it sees a valid header, so that is
   stored last, in one piece with the field after it.  */
void
submit (hsa_queue_t &queue, const hsa_kernel_dispatch_packet_t &packet)
{
  uint64_t index = runtime.hsa_queue_add_write_index_relaxed (&queue, 1);
  auto *slot = reinterpret_cast<uint32_t *> (
      static_cast<hsa_kernel_dispatch_packet_t *> (queue.base_address)
      + index % queue.size);
  memcpy (slot + 1, reinterpret_cast<const char *> (&packet) + sizeof *slot,
          sizeof packet - sizeof *slot);
  std::atomic_ref (*slot).store (packet_header | packet_setup << 16,
                                 std::memory_order_release);
  runtime.hsa_signal_store_screlease (queue.doorbell_signal, index);
}

} // namespace

struct launcher::shared_memory
{
  kernel_arguments arguments;
  alignas (128) output_block output;
};

status
launcher::open (const gpu &where)
{
  m_memory.reset (
      GOMP_TRY (allocate_from (*where.kernarg, sizeof (shared_memory))));
  m_console.attach (&static_cast<shared_memory *> (m_memory.get ())->output);
  GOMP_CHECK (m_done.open ());

  constexpr uint32_t unknown = UINT32_MAX;
  m_queue = GOMP_TRY (HSA_GET (hsa_queue_t *, hsa_queue_create, where.agent,
                               where.smallest_queue, HSA_QUEUE_TYPE_MULTI,
                               on_queue_error, nullptr, unknown, unknown));
  return {};
}

launcher::~launcher ()
{
  if (m_queue)
    runtime.hsa_queue_destroy (m_queue);
}

void
launcher::start (const launch_request &request)
{
  const auto &code = static_cast<const hsa_kernel &> (request.code);
  const geometry &size = request.size;
  auto &shared = *static_cast<shared_memory *> (m_memory.get ());

  size_t arena_bytes = code.plan.arena_bytes (request.kind);
  char *scratch = static_cast<char *> (request.scratch);
  shared.arguments = {
    .vars = request.arguments,
    .unused = nullptr,
    .output = &shared.output,
    .heap = code.heap,
    .arenas = arena_bytes ? scratch : nullptr,
    .stacks = scratch + size.teams * arena_bytes,
    .arena_bytes = static_cast<int32_t> (arena_bytes),
    .stack_bytes = static_cast<int32_t> (code.plan.stack_bytes ()),
  };
  m_console.reset (request.kind == model::openmp && size.threads > 1);

  /* X counts teams, Y lanes and Z threads.  */
  hsa_kernel_dispatch_packet_t packet = {};
  packet.workgroup_size_x = 1;
  packet.grid_size_x = size.teams;
  packet.grid_size_y = packet.workgroup_size_y = wavefront_lanes;
  packet.grid_size_z = packet.workgroup_size_z = size.threads;
  packet.private_segment_size = code.private_bytes;
  packet.group_segment_size = code.plan.lds_bytes (size.teams, code.needs);
  packet.kernel_object = code.object;
  packet.kernarg_address = &shared.arguments;
  packet.completion_signal = m_done.arm ();

  trace ("dispatch %s: %u x %u wavefronts, %u bytes of LDS", code.name (),
         size.teams, size.threads, packet.group_segment_size);
  submit (*m_queue, packet);
}

/* The console comes second, so that a kernel which has ended has had its say.
 */
result<headway>
launcher::look ()
{
  bool ended = GOMP_TRY (m_done.poll ());
  bool spoke = GOMP_TRY (m_console.poll ());
  return ended ? headway::finished : spoke ? headway::some : headway::none;
}

result<headway>
launcher::poll ()
{
  result<headway> outcome = look ();
  if (outcome.ok ())
    return outcome;
  m_console.salvage ();
  return raise_fault (outcome);
}

result<headway>
dispatch::step ()
{
  if (!m_launcher)
    {
      GOMP_CHECK (check_for_fault ());
      m_launcher = GOMP_TRY (m_launchers.take (m_gpu));
      if (!m_launcher)
        return headway::none;
      m_launcher->start (m_request);
      return headway::some;
    }

  headway made = GOMP_TRY (m_launcher->poll ());
  if (!m_request.service && waiting_call ())
    return raise_fault ({ cause::device_lost,
                          "a kernel called the host, but the program lacks "
                          "'omp requires reverse_offload'" });
  return made;
}

std::optional<pending_call>
dispatch::waiting_call () const
{
  if (m_launcher)
    if (std::optional<host_call> call = m_launcher->output ().waiting_call ())
      return pending_call{ *call, m_request.service };
  return std::nullopt;
}

void
dispatch::acknowledge_call ()
{
  m_launcher->output ().acknowledge_call ();
}

} // namespace gomp::plugin::gcn
