/* The OpenACC entry points.  */

#include "plugin/abi/client.h"
#include "plugin/abi/entry.h"
#include "plugin/device/stock-threads.h"
#include "plugin/launch/launch.h"
#include "plugin/queue/copy.h"

using namespace gomp;
using namespace gomp::plugin;

/* A thread's data is its device's ordinal, plus one so as not to be null.  */
void *
GOMP_OFFLOAD_openacc_create_thread_data (int ord)
{
  announce_openacc ();

  /* The program may call the driver next, and expects a current context.  */
  try_on (ord, [] (device &) { return status (); });
  return reinterpret_cast<void *> (intptr_t{ ord } + 1);
}

void
GOMP_OFFLOAD_openacc_destroy_thread_data (void *)
{
}

int
gomp::plugin::openacc_device ()
{
  const auto data = reinterpret_cast<intptr_t> (GOMP_PLUGIN_acc_thread ());
  return !data && client () ? client ()->openacc_device ()
                            : static_cast<int> (data - 1);
}

goacc_property_value
GOMP_OFFLOAD_openacc_get_property (int ord, goacc_property property)
{
  goacc_property_value value = { .val = 0 };
  if (!find_device (ord).ok ())
    return value;

  try_on (ord, [&] (device &dev) {
    if (property == GOACC_PROPERTY_MEMORY)
      value.val = dev.native->total_memory ();
    else if (property == GOACC_PROPERTY_FREE_MEMORY)
      {
        GOMP_CHECK (dev.memory.trim ());
        value.val = GOMP_TRY (dev.native->free_memory ());
      }
    else
      value.ptr = dev.native->describe (property);
    return status ();
  });
  return value;
}

/* Launches.  */

bool
GOMP_OFFLOAD_launch_openacc (goacc_asyncqueue *queue, void *fn, void *vars,
                             const unsigned *dims,
                             const gomp_offload_copy *downloads, size_t count,
                             const gomp_offload_words *words)
{
  const function &what = *static_cast<function *> (fn);
  return try_on (what.home.ord, [&] (device &dev) {
    return launch_openacc (
        dev, queue ? *queue : *dev.queues.standard, what.code, vars, words,
        { dims[GOMP_DIM_GANG], dims[GOMP_DIM_WORKER], dims[GOMP_DIM_VECTOR] },
        { downloads, count });
  });
}

void
gomp::plugin::launch_for_stock (goacc_asyncqueue *queue, void (*fn) (void *),
                                void **devaddrs, unsigned *dims)
{
  if (!GOMP_OFFLOAD_launch_openacc (queue, reinterpret_cast<void *> (fn),
                                    static_cast<void *> (devaddrs), dims,
                                    nullptr, 0, nullptr))
    die ();
  note_stock_launch ();
}

/* Queues.  */

goacc_asyncqueue *
GOMP_OFFLOAD_openacc_async_construct (int ord)
{
  return value_on<goacc_asyncqueue *> (
      ord, nullptr, [] (device &dev) { return dev.queues.make_user_queue (); });
}

/* At exit, other threads may still be using QUEUE.  */
bool
GOMP_OFFLOAD_openacc_async_destruct (goacc_asyncqueue *queue)
{
  return clean_up (queue, [queue] (device &dev) {
    return exiting () ? queue->synchronize (scope::ours)
                      : dev.queues.destroy_user_queue (*queue);
  });
}

int
GOMP_OFFLOAD_openacc_async_test (goacc_asyncqueue *queue)
{
  return value_on (queue, -1, [queue] (device &dev) -> result<bool> {
    const bool is_idle = GOMP_TRY (queue->test ());
    if (is_idle)
      GOMP_CHECK (dev.memory.catch_up ());
    return is_idle;
  });
}

bool
GOMP_OFFLOAD_openacc_async_synchronize (goacc_asyncqueue *queue)
{
  /* A long wait leaves the processor's caches cold, which costs the next call
     several microseconds, and GCC's lib-78.c allows it only ten.  Entering the
     device a second time here warms them.  */
  return try_on (queue, [queue] (device &) { return queue->synchronize (); })
         && try_on (queue, [] (device &dev) { return dev.memory.tidy_up (); });
}

bool
GOMP_OFFLOAD_openacc_async_serialize (goacc_asyncqueue *first,
                                      goacc_asyncqueue *waiter)
{
  return try_on (waiter, [&] (device &) { return waiter->follow (*first); });
}

/* This is called under the device's lock and has no result, so a failure
   waits in the queue for whoever waits for it.  */
void
GOMP_OFFLOAD_openacc_async_queue_callback (goacc_asyncqueue *queue,
                                           void (*fn) (void *), void *data)
{
  status outcome = with_device (queue, [&] (device &) {
    queue->then ([fn, data] { fn (data); });
    return status ();
  });
  if (!outcome.ok () && !in_forked_child ())
    (void)queue->fail (outcome);
}

bool
GOMP_OFFLOAD_openacc_async_host2dev (int ord, void *dst, const void *src,
                                     size_t size, goacc_asyncqueue *queue)
{
  return try_on (ord, [&] (device &dev) {
    return copy_queued (dev, *queue, { direction::to_device, dst, src, size });
  });
}

bool
GOMP_OFFLOAD_openacc_async_dev2host (int ord, void *dst, const void *src,
                                     size_t size, goacc_asyncqueue *queue)
{
  return try_on (ord, [&] (device &dev) {
    return copy_queued (dev, *queue, { direction::to_host, dst, src, size });
  });
}

bool
GOMP_OFFLOAD_openacc_async_dev2dev (int ord, void *dst, const void *src,
                                    size_t size, goacc_asyncqueue *queue)
{
  return try_on (ord, [&] (device &dev) {
    return copy_across (dev, dev, dst, src, size, queue);
  });
}
