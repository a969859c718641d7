#include "plugin/gcn/dispatch.h"

#include "plugin/abi/entry.h"
#include "plugin/gcn/device.h"
#include "plugin/gcn/fault.h"
#include "plugin/gcn/kernel.h"

#include <bit>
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

struct shared_memory
{
  kernel_arguments arguments;
  count_addresses counts;
  alignas (128) output_block output;
};
static_assert (offsetof (shared_memory, counts) == count_addresses::place);

/* A fault below this address comes from a null pointer and an offset.  */
constexpr uint64_t near_null = 64 << 20;

constexpr auto first_stack_check = std::chrono::seconds (2);

/* A call to the host that this thread is running.  */
struct running_call
{
  queue_pool &queues;
  bool has_copied = false;
};
thread_local running_call *innermost_call;

} // namespace

status
fence_for_host_call ()
{
  if (!innermost_call || std::exchange (innermost_call->has_copied, true))
    return {};
  return innermost_call->queues.fence ();
}

status
launcher::open (const gpu &where, std::atomic<size_t> &opened)
{
  memory.reset (
      GOMP_TRY (allocate_from (*where.kernarg, sizeof (shared_memory))));
  output.attach (&static_cast<shared_memory *> (memory.get ())->output);
  GOMP_CHECK (done.open ());
  number = opened++;
  return {};
}

dispatch::dispatch (hsa_device &device, const launch_request &request)
    : m_device (device), m_request (request),
      m_code (static_cast<const hsa_kernel &> (request.code)),
      m_stack (m_code.plan.stack (request.size, m_code.needs)),
      m_stacks (static_cast<char *> (request.scratch)
                + request.size.teams * m_code.plan.arena_bytes (request.kind))
{
  if (m_stack.zone_bytes)
    m_guard.emplace (device, m_stacks,
                     size_t{ request.size.teams } * request.size.threads,
                     m_stack);
}

/* Fills in the arguments, and gives the packet, for which it arms the signal.
 */
aql_packet
dispatch::prepare (launcher &with) const
{
  const geometry &size = m_request.size;
  auto &shared = *static_cast<shared_memory *> (with.memory.get ());
  const size_t arena_bytes = m_code.plan.arena_bytes (m_request.kind);
  shared.arguments = {
    .vars = m_request.arguments,
    .unused = nullptr,
    .output = &shared.output,
    .heap = m_code.heap->base (),
    .arenas = arena_bytes ? m_request.scratch : nullptr,
    .stacks = m_stacks,
    .arena_bytes = static_cast<int32_t> (arena_bytes),
    .stack_bytes = static_cast<int32_t> (m_stack.bytes),
  };
  if (team_counts *own = m_code.counts ? m_code.counts + with.number : nullptr)
    shared.counts = { own->icvs, m_request.asked.teams == 1 ? &own->only_team
                                                            : &own->last_team };
  with.output.reset (m_request.kind == model::openmp && size.threads > 1);

  /* X counts teams, Y lanes and Z threads.  */
  hsa_kernel_dispatch_packet_t packet = {};
  packet.header = fenced_header (HSA_PACKET_TYPE_KERNEL_DISPATCH);
  packet.setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  packet.workgroup_size_x = 1;
  packet.grid_size_x = size.teams;
  packet.grid_size_y = packet.workgroup_size_y = wavefront_lanes;
  packet.grid_size_z = packet.workgroup_size_z = size.threads;
  packet.private_segment_size = m_code.private_bytes;
  packet.group_segment_size = m_code.plan.lds_bytes (size.teams, m_code.needs);
  packet.kernel_object = m_code.object;
  packet.kernarg_address = &shared.arguments;
  packet.completion_signal = with.done.arm ();
  trace ("dispatch %s: %u x %u wavefronts, %u bytes of LDS, %zu of stack",
         m_code.name (), size.teams, size.threads, packet.group_segment_size,
         m_stack.bytes);
  return std::bit_cast<aql_packet> (packet);
}

/* Gives false if it has to wait for a queue or a launcher.  The barrier bit
   makes a kernel follow those of its own queue, and a barrier packet makes it
   follow anything else.  */
result<bool>
dispatch::start (const chain_link &after)
{
  using enum queue_pool::use;
  GOMP_CHECK (check_for_fault ());
  queue_pool &queues = m_device.queues ();
  queue_pool::lease queue = after.queue;
  if (!queue)
    queue = GOMP_TRY (queues.take (m_request.service ? host_calls
                                   : after.done      ? exclusive
                                                     : any));
  if (!queue)
    return false;
  auto taken = GOMP_TRY (m_device.take_launcher ());
  if (!taken)
    return false;
  if (m_guard)
    GOMP_CHECK (m_guard->fill ());

  hsa_barrier_and_packet_t barrier = {};
  barrier.header = HSA_PACKET_TYPE_BARRIER_AND << HSA_PACKET_HEADER_TYPE;
  const bool waits = after.done && !(after.queue && after.done == after.kernel);
  if (waits)
    barrier.dep_signal[0] = after.done->signal ();
  aql_packet packets[]
      = { std::bit_cast<aql_packet> (barrier), prepare (*taken) };
  if (after.done)
    packets[1][0] |= 1 << HSA_PACKET_HEADER_BARRIER;
  if (!queue->queue.submit (std::span (packets).last (waits ? 2 : 1)))
    {
      taken->done.disarm ();
      return false;
    }

  m_launcher = std::move (taken);
  m_queue = std::move (queue);
  m_after = after;
  if (m_guard)
    m_next_check = (m_started = clock::now ()) + first_stack_check;
  return true;
}

/* With unified memory a kernel could read what a staged download will write.
   The red zones may be in stacks that the kernel before is still using.  */
result<bool>
dispatch::start_after (const chain_link &after)
{
  if (after.staged_download || m_guard)
    return false;
  return start (after);
}

/* Nothing waits on the GPU for a kernel that may itself wait for the host.  */
std::optional<chain_link>
dispatch::link () const
{
  if (!m_launcher || m_request.service || m_guard)
    return std::nullopt;
  const std::shared_ptr<const completion> done (m_launcher, &m_launcher->done);
  return chain_link{ done, done, m_queue->exclusive ? m_queue : nullptr,
                     m_after.download_engine };
}

/* An overflow spoils another thread's stack, and that thread may never end.  So
   the zones are also read while the kernel runs, ever less often.  */
status
dispatch::look_for_overflow (stack_guard &guard)
{
  const clock::time_point now = clock::now ();
  if (now < m_next_check)
    return {};
  m_next_check = now + (now - m_started);
  GOMP_CHECK (m_device.queues ().fence_running_kernels ());
  return guard.check ();
}

/* The console comes second, so that a kernel which has ended has had its say.
 */
result<headway>
dispatch::look ()
{
  bool ended = GOMP_TRY (m_launcher->done.poll ());
  bool spoke = GOMP_TRY (m_launcher->output.poll ());
  if (!m_request.service && m_launcher->output.waiting_call ())
    return status (cause::device_lost,
                   "a kernel called the host, but the program lacks "
                   "'omp requires reverse_offload'");
  if (m_guard)
    GOMP_CHECK (ended ? m_guard->check () : look_for_overflow (*m_guard));
  return ended ? headway::finished : spoke ? headway::some : headway::none;
}

/* After a FAULT the GPU can no longer be asked about its heap or its stacks, so
   this says which of them the kernel could have exhausted.  */
status
dispatch::with_advice (const status &fault) const
{
  const std::optional<uint64_t> address = faulting_address ();
  const std::string heap
      = format ("its heap of %zu bytes; raise GOMP_OFFLOAD_HEAP_SIZE",
                m_code.heap->size ());
  if (m_launcher->output.spoke_of_memory ())
    GOMP_PLUGIN_error ("kernel %s has exhausted %s", m_code.name (),
                       heap.c_str ());
  else if (address && *address < near_null && m_code.needs.code.uses_heap)
    return fault.adding ("; the kernel may have exhausted " + heap);
  else if (m_guard && !fault.exit_code ()
           && !std::strstr (fault.message (), "STACK_SIZE"))
    return fault.adding (format ("; a thread may have overflowed its stack of "
                                 "%zu bytes; raise GOMP_OFFLOAD_STACK_SIZE",
                                 m_stack.zone_offset));
  return fault;
}

result<headway>
dispatch::step ()
{
  if (!m_launcher)
    return GOMP_TRY (start ({})) ? headway::some : headway::none;

  result<headway> outcome = look ();
  if (outcome.ok ())
    return outcome;
  m_launcher->output.salvage ();
  return with_advice (raise_fault (outcome));
}

std::optional<host_call>
dispatch::waiting_call () const
{
  if (!m_launcher || !m_request.service)
    return std::nullopt;
  return m_launcher->output.waiting_call ();
}

/* The call's copies go by the copy engines, which need no room among the waves
   but lie outside the caches.  The kernel's own fences do not reach that far,
   so the copies come between two of ours.  */
status
dispatch::run_call (const host_call &call) const
{
  running_call own = { m_device.queues () };
  running_call *const outer = std::exchange (innermost_call, &own);
  const status served = without_exceptions (
      [&] { return serve_host_call (call, *m_request.service); });
  innermost_call = outer;
  GOMP_CHECK (served);
  return own.has_copied ? own.queues.fence () : status ();
}

void
dispatch::acknowledge_call ()
{
  m_launcher->output.acknowledge_call ();
}

} // namespace gomp::plugin::gcn
