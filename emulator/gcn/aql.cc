/* The packets of HSA's Architected Queuing Language.  */

#include "emulator/gcn/isa/compute-unit.h"
#include "emulator/gcn/queue.h"

#include <algorithm>
#include <hsa/amd_hsa_signal.h>

namespace emulator::gcn
{
namespace
{

constexpr u64 packet_size = 64;
constexpr unsigned max_group_size = 1024;

/* The one vendor packet that ROCr sends.  It invalidates the code caches.  */
constexpr u32 vendor_format_pm4 = 1;

/* A packet that has been started.  */
struct packet
{
  u64 index, address;
  u32 header;
  u64 start_time = gpu_clock ();

  // clang-format off
  u32 type () const { return field (header, 7, 0); }
  bool has_barrier_bit () const { return field (header, 8, 8); }
  scope acquires () const { return scope (field (header, 10, 9)); }
  scope releases () const { return scope (field (header, 12, 11)); }
  // clang-format on
};

/* A kernel starts without waiting for those before it, unless it has the
   barrier bit.  So each runs on a thread of its own, which is then kept for the
   next.  M_LOCK guards what those threads share.  */
class aql_processor : public packet_processor
{
public:
  explicit aql_processor (queue &q)
      : m_queue (q), m_descriptor (u64 (q.packets.read_index)
                                   - offsetof (amd_queue_t, read_dispatch_id))
  {
  }
  ~aql_processor () override;

  u64 process (u64 index) override;

private:
  struct runner
  {
    explicit runner (queue &q)
        : space (q.host.ram, q.gpu,
                 q.host.config.caches ? &q.host.caches : nullptr),
          unit (q.host.config.isa, space, [&q] { q.checkpoint (); })
    {
    }

    address_space space;
    isa::compute_unit unit;
    u64 code_epoch = 0;
    std::optional<packet> work;
    std::condition_variable wake;
    std::thread thread;
  };

  void start_kernel (const packet &);
  void run_kernels (runner &);
  void dispatch (runner &, const packet &);
  void run_when_it_fits (runner &, const isa::launch &);
  void barrier (u64 address, bool all);
  void complete (address_space &, const packet &, runner *);

  queue &m_queue;
  const u64 m_descriptor; /* The address of the amd_queue_t.  */

  std::mutex m_lock;
  std::list<runner> m_runners;
  /* The packets that have ended, but that the read index has yet to pass.  */
  std::set<u64> m_ended;
  bool m_closing = false;
};

std::atomic_ref<i64>
value_of (address_space &space, u64 signal, access how)
{
  return space.shared<i64> (signal + offsetof (amd_signal_t, value), how);
}

aql_processor::~aql_processor ()
{
  {
    std::scoped_lock hold (m_lock);
    m_closing = true;
  }
  for (runner &r : m_runners)
    {
      r.wake.notify_one ();
      if (r.thread.joinable ())
        r.thread.join ();
    }
}

u64
aql_processor::process (u64 index)
{
  const ring &r = m_queue.packets;
  packet p = { index, r.address + index * packet_size % r.size, 0 };
  m_queue.wait_until ([&] {
    p.header = m_queue.space.shared<u32> (p.address, access::read);
    return p.type () != HSA_PACKET_TYPE_INVALID
           && (!p.has_barrier_bit ()
               || std::atomic_ref (*r.read_index) == index);
  });
  p.start_time = gpu_clock ();

  if (p.type () == HSA_PACKET_TYPE_KERNEL_DISPATCH)
    {
      start_kernel (p);
      return index + 1;
    }
  if (p.type () == HSA_PACKET_TYPE_BARRIER_AND
      || p.type () == HSA_PACKET_TYPE_BARRIER_OR)
    barrier (p.address, p.type () == HSA_PACKET_TYPE_BARRIER_AND);
  else if (p.type () == HSA_PACKET_TYPE_VENDOR_SPECIFIC
           && field (p.header, 23, 16) == vendor_format_pm4)
    m_queue.host.code_epoch++;
  else
    throw fault{ fault::bad_packet,
                 format ("unknown AQL packet with header %#x", p.header) };
  m_queue.space.acquire (p.acquires ());
  complete (m_queue.space, p, nullptr);
  return index + 1;
}

void
aql_processor::start_kernel (const packet &p)
{
  std::scoped_lock hold (m_lock);
  auto idle = std::ranges::find_if (m_runners,
                                    [] (const runner &r) { return !r.work; });
  runner &r
      = idle != m_runners.end () ? *idle : m_runners.emplace_back (m_queue);
  r.work = p;
  r.wake.notify_one ();
  if (!r.thread.joinable ())
    r.thread = std::thread ([this, &r] {
      m_queue.run_thread ("libgomp-kernel", [&] { run_kernels (r); });
    });
}

void
aql_processor::run_kernels (runner &r)
{
  for (;;)
    {
      std::unique_lock hold (m_lock);
      r.wake.wait (hold, [&] { return r.work || m_closing; });
      if (!r.work)
        return;
      const packet p = *r.work;
      hold.unlock ();

      m_queue.delay ();
      r.space.refresh ();
      r.space.acquire (p.acquires ());
      dispatch (r, p);
      complete (r.space, p, &r);
      r.space.forget ();
    }
}

/* Throws a fault unless the hardware could launch K.  */
void
validate (const isa::launch &k, unsigned dimensions)
{
  for (unsigned d = 0; d < 3; d++)
    if (!dimensions || !k.grid[d] || !k.group[d]
        || (d >= dimensions && k.grid[d] != 1))
      throw fault{ fault::bad_dimensions,
                   format ("bad grid of %ux%ux%u, by %ux%ux%u in %u dimensions",
                           k.grid[0], k.grid[1], k.grid[2], k.group[0],
                           k.group[1], k.group[2], dimensions) };
  if (u64 (k.group[0]) * k.group[1] * k.group[2] > max_group_size)
    throw fault{ fault::bad_group_size,
                 format ("a work-group of %ux%ux%u exceeds %u work-items",
                         k.group[0], k.group[1], k.group[2], max_group_size) };
  if (k.lds_bytes > lds_size)
    throw fault{ fault::bad_lds_size,
                 format ("%u bytes of LDS exceed %u", k.lds_bytes, lds_size) };
}

/* Hardware would wait for ever for the room of kernels that are themselves
   waiting for this one.  Waiting for a while is taken as that.  */
void
aql_processor::run_when_it_fits (runner &r, const isa::launch &k)
{
  constexpr u64 patience = 3'000'000'000;
  const settings &config = m_queue.host.config;
  occupancy &units = m_queue.host.compute_units[m_queue.gpu];
  const kernel_demand demand = r.unit.demand_of (k);

  u64 last_progress = nanoseconds ();
  for (backoff pace; !units.try_enter (config, demand); pace.pause ())
    {
      m_queue.checkpoint ();
      if (!units.all_waiting ())
        last_progress = nanoseconds ();
      else if (nanoseconds () - last_progress > patience)
        die (format (
            "GPU %u: kernel %s cannot start, as waiting kernels hold "
            "all the wave slots, registers or LDS",
            m_queue.gpu,
            describe_code (m_queue.host.code_objects, k.entry ()).c_str ()));
    }
  auto leave = [&units] (const kernel_demand *d) { units.leave (*d); };
  std::unique_ptr<const kernel_demand, decltype (leave)> stay (&demand, leave);
  r.unit.run (k);
}

void
aql_processor::dispatch (runner &r, const packet &started)
{
  machine &host = m_queue.host;
  if (u64 epoch = host.code_epoch; epoch != r.code_epoch)
    {
      r.code_epoch = epoch;
      r.unit.forget_code ();
    }

  auto p = r.space.read<hsa_kernel_dispatch_packet_t> (started.address);
  isa::launch k = {
    .kernel = r.space.read<isa::kernel_descriptor> (p.kernel_object),
    .kernel_address = p.kernel_object,
    .grid = { p.grid_size_x, p.grid_size_y, p.grid_size_z },
    .group = { p.workgroup_size_x, p.workgroup_size_y, p.workgroup_size_z },
    .lds_bytes = p.group_segment_size,
    .arguments = u64 (p.kernarg_address),
    .packet = started.address,
    .queue = m_descriptor,
    .index = started.index,
  };
  auto name = [&] (u64 pc) { return describe_code (host.code_objects, pc); };
  if (host.config.trace)
    host.trace ("GPU %u: kernel %s, grid %ux%ux%u", m_queue.gpu,
                name (k.entry ()).c_str (), k.grid[0], k.grid[1], k.grid[2]);

  try
    {
      validate (k, field (p.setup, 1, 0));
      if (host.config.limits)
        run_when_it_fits (r, k);
      else
        r.unit.run (k);
    }
  catch (fault &f)
    {
      f.message += "\n  in kernel " + name (k.entry ());
      if (f.pc)
        f.message += ", at " + name (f.pc) + format (" (%#lx)", f.pc);
      throw;
    }
}

/* Waits for ALL the signals of the packet at ADDRESS to be zero, or for one. */
void
aql_processor::barrier (u64 address, bool all)
{
  auto packet = m_queue.space.read<hsa_barrier_and_packet_t> (address);
  m_queue.wait_until ([&] {
    bool any = false, pending = false;
    for (hsa_signal_t &signal : packet.dep_signal)
      if (signal.handle
          && value_of (m_queue.space, signal.handle, access::read) != 0)
        pending = true;
      else if (signal.handle)
        {
          any = true;
          signal = {};
        }
    return all ? !pending : any;
  });
}

/* Ends the packet P, and frees the runner that had it, if any.  Every kind of
   packet has its signal in the same place.  */
void
aql_processor::complete (address_space &space, const packet &p, runner *r)
{
  space.release (p.releases ());
  space.refresh ();
  const u64 signal = space.read<hsa_barrier_and_packet_t> (p.address)
                         .completion_signal.handle;
  space.shared<u16> (p.address, access::write) = HSA_PACKET_TYPE_INVALID;
  {
    std::scoped_lock hold (m_lock);
    if (r)
      r->work.reset ();
    m_ended.insert (p.index);
    for (std::atomic_ref read_index (*m_queue.packets.read_index);
         m_ended.erase (read_index);)
      read_index++;
  }
  if (!signal)
    return;

  auto *s = (amd_signal_t *)space.reach (signal, sizeof (amd_signal_t),
                                         access::write);
  if (space.read<u32> (m_descriptor + offsetof (amd_queue_t, queue_properties))
      & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING)
    {
      s->start_ts = p.start_time;
      s->end_ts = gpu_clock ();
    }

  /* The waiter may destroy the signal as soon as its value changes.  */
  bool interrupt = s->event_mailbox_ptr;
  u32 event = s->event_id;
  value_of (space, signal, access::write)--;
  if (interrupt)
    m_queue.host.interrupts.set (event);
}

} // namespace

std::unique_ptr<packet_processor>
make_aql_processor (queue &q)
{
  return std::make_unique<aql_processor> (q);
}

} // namespace emulator::gcn
