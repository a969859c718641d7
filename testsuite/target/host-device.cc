#include "testsuite/target/host-device.h"
#include "target/map/blocks.h"

#include <cstring>
#include <deque>

struct goacc_asyncqueue
{
  /* Held while its copies are done.  */
  std::mutex lock;
  std::vector<gomp_offload_copy> copies;
  size_t done = 0;
};

namespace test
{
namespace
{

struct machine_state
{
  host_device *owner = nullptr;
  std::set<range, wholly_below> blocks;
  std::deque<goacc_asyncqueue> queues;
  std::vector<goacc_asyncqueue *> idle;
  call_counts counts{};
  std::string trace;
};
std::mutex machine_lock;
machine_state machine;

void
land (const gomp_offload_copy &copy)
{
  if (machine.owner->on_copy)
    machine.owner->on_copy (copy);
  std::memcpy (copy.dst, copy.src, copy.size);
}

/* Does COPY, or puts it on QUEUE.  */
bool
submit (bool upload, const gomp_offload_copy &copy, goacc_asyncqueue *queue)
{
  {
    std::lock_guard guard (machine_lock);
    const range device
        = range::of (as_address (upload ? copy.dst : copy.src), copy.size);
    auto found = machine.blocks.find (device);
    CHECK ((found != machine.blocks.end () && found->contains (device)));
    ++(upload ? machine.counts.uploads : machine.counts.downloads);
    machine.counts.waits += !queue;
  }
  if (!queue)
    land (copy);
  else
    {
      std::lock_guard guard (queue->lock);
      queue->copies.push_back (copy);
    }
  return true;
}

bool
reach (goacc_asyncqueue *queue, uint64_t ticket = UINT64_MAX)
{
  std::lock_guard guard (queue->lock);
  while (queue->done < std::min (ticket, queue->copies.size ()))
    land (queue->copies[queue->done++]);
  return true;
}

bool
note (char event)
{
  std::lock_guard guard (machine_lock);
  machine.trace += event;
  machine.counts.waits += event == '|';
  return true;
}

constexpr gomp_offload_extension host_extension = [] {
  gomp_offload_extension calls{};
  calls.dying = [] { return false; };
  calls.set_icvs = [] (int, const gomp_offload_icvs *) { return true; };
  calls.get_icvs = [] (int, gomp_offload_icvs *) { return true; };
  calls.lease_queue = [] (int) { return machine.owner->new_queue (); };
  calls.return_queue = [] (goacc_asyncqueue *queue) {
    CHECK (queue->done == queue->copies.size ());
    std::lock_guard guard (machine_lock);
    machine.idle.push_back (queue);
  };
  calls.upload = [] (goacc_asyncqueue *queue, gomp_offload_copy copy) {
    return submit (true, copy, queue);
  };
  calls.download = [] (goacc_asyncqueue *queue, gomp_offload_copy copy) {
    return submit (false, copy, queue);
  };
  calls.mark = [] (goacc_asyncqueue *queue) { return queue->copies.size (); };
  calls.wait = reach;
  calls.follows_argument = [] (void *, size_t, bool) { return false; };
  calls.takes_words = [] (void *, int, int, const unsigned *) {
    return static_cast<const gomp_offload_entry_set *> (nullptr);
  };
  calls.reply = [] (const gomp_offload_reply *, size_t) { return false; };
  calls.block_holding = [] (int, const void *address) {
    std::lock_guard guard (machine_lock);
    auto found = machine.blocks.find (range::of (as_address (address), 1));
    return found == machine.blocks.end ()
               ? addr_pair{}
               : addr_pair{ found->start, found->end };
  };
  calls.was_reset = [] (int) { return false; };
  calls.upload_ahead = [] (int, gomp_offload_copy copy) {
    return submit (true, copy, nullptr);
  };
  return calls;
}();

void *
allocate (size_t size)
{
  void *block = nullptr;
  CHECK (posix_memalign (&block, block_alignment, size) == 0);
  std::memset (block, 0xa5, size);
  std::lock_guard guard (machine_lock);
  machine.blocks.insert (range::of (as_address (block), size));
  return block;
}

bool
deallocate (void *block)
{
  std::lock_guard guard (machine_lock);
  auto found = machine.blocks.find (range::of (as_address (block), 1));
  REQUIRE (found != machine.blocks.end ());
  CHECK (found->start == as_address (block));
  machine.blocks.erase (found);
  std::free (block);
  return true;
}

bool
run_kernel (goacc_asyncqueue *queue, const gomp_offload_region *what)
{
  goacc_asyncqueue own;
  queue = queue ? queue : &own;
  reach (queue);
  (*static_cast<kernel *> (what->fn)) (static_cast<void **> (what->vars));
  for (const gomp_offload_copy &copy :
       std::span (what->downloads, what->download_count))
    submit (false, copy, queue);
  note ('|');
  {
    std::lock_guard guard (machine.owner->prefetching);
    reach (queue);
  }
  if (machine.owner->after_kernel)
    std::exchange (machine.owner->after_kernel, nullptr) ();
  return true;
}

constexpr plugin_calls host_calls = [] {
  plugin_calls calls = { host_extension };
  calls.get_type = [] { return 0; };
  calls.init_device = [] (int) { return true; };
  calls.alloc = [] (int, size_t size) {
    void *block = allocate (size);
    std::lock_guard guard (machine_lock);
    machine.counts.allocations++;
    return block;
  };
  calls.free = [] (int, void *block) { return deallocate (block); };
  calls.alloc_private
      = [] (int, size_t size, goacc_asyncqueue *) { return allocate (size); };
  calls.free_private = [] (int, void *block, goacc_asyncqueue *queue) {
    return (!queue || reach (queue)) && deallocate (block);
  };
  calls.run_queued = run_kernel;
  calls.host2dev = [] (int, void *dst, const void *src, size_t size) {
    return submit (true, { dst, src, size }, nullptr);
  };
  calls.dev2host = [] (int, void *dst, const void *src, size_t size) {
    return submit (false, { dst, src, size }, nullptr);
  };
  calls.openacc_async_host2dev = [] (int, void *dst, const void *src,
                                     size_t size, goacc_asyncqueue *queue) {
    return note ('>') && submit (true, { dst, src, size }, queue);
  };
  calls.openacc_async_dev2host = [] (int, void *dst, const void *src,
                                     size_t size, goacc_asyncqueue *queue) {
    return note ('<') && submit (false, { dst, src, size }, queue);
  };
  calls.openacc_async_synchronize
      = [] (goacc_asyncqueue *queue) { return note ('|') && reach (queue); };

  return calls;
}();

} // namespace

clauses::clauses (std::initializer_list<clause> all)
{
  for (const clause &each : all)
    add (each);
}

void
clauses::add (const clause &each)
{
  addresses.push_back (const_cast<void *> (each.address));
  sizes.push_back (each.size);
  kinds.push_back (each.log_alignment << 8 | each.kind);
}

map_list
clauses::list ()
{
  return { kinds.size (), addresses.data (), sizes.data (), kinds.data () };
}

host_device::host_device (const gomp::settings &chosen)
    : settings (chosen), dev (host_calls, 0, 0, settings)
{
  machine = {};
  machine.owner = this;
}

host_device::~host_device ()
{
  dev.env.arguments.clear ();
  CHECK (machine.blocks.empty ());
  CHECK (dev.env.in_flight.empty ());
  CHECK (dev.env.copies_back.empty ());
}

void
host_device::target (clauses maps, kernel code)
{
  execution (dev, { construct_kind::region, maps.list (), nullptr, &code },
             false, memory)
      .finish ();
}

void
host_device::enter (clauses maps)
{
  execution (dev, { construct_kind::enter_data, maps.list () }, false, memory)
      .finish ();
}

void
host_device::exit (clauses maps)
{
  execution (dev, { construct_kind::exit_data, maps.list () }, false, memory)
      .finish ();
}

void
host_device::update (clauses maps)
{
  execution (dev, { construct_kind::update, maps.list () }, false, memory)
      .finish ();
}

std::unique_ptr<execution>
host_device::start (construct_kind kind, clauses maps, kernel *code)
{
  auto started = std::make_unique<execution> (
      dev, construct{ kind, maps.list (), nullptr, code }, true, memory);
  started->offer ();
  return started;
}

void *
host_device::find_address (const void *host)
{
  std::lock_guard guard (dev.env.lock);
  const mapping *found = dev.env.table.holding (as_address (host));
  return found ? as_pointer (found->to_device (as_address (host))) : nullptr;
}

goacc_asyncqueue *
host_device::new_queue ()
{
  std::lock_guard guard (machine_lock);
  if (machine.idle.empty ())
    return &machine.queues.emplace_back ();
  goacc_asyncqueue *queue = machine.idle.back ();
  machine.idle.pop_back ();
  return queue;
}

call_counts
host_device::take_counts ()
{
  std::lock_guard guard (machine_lock);
  return std::exchange (machine.counts, {});
}

std::string
host_device::take_trace ()
{
  std::lock_guard guard (machine_lock);
  return std::exchange (machine.trace, {});
}

} // namespace test
