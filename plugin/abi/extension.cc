/* The entry points of libgomp-plugin-extension.h.  */

#include "plugin/abi/client.h"
#include "plugin/abi/entry.h"
#include "plugin/launch/launch.h"
#include "plugin/queue/copy.h"

using namespace gomp;
using namespace gomp::plugin;

/* An ancestor region may start a second thread that uses the device, and wait
   for it.  So a program that has such regions never counts as single-threaded.
 */
static bool
has_device_to_itself (device &dev)
{
  return dev.used_by_one_thread () && !dev.callers.possible;
}

static bool
copy_on_leased (goacc_asyncqueue *queue, direction way, gomp_offload_copy what)
{
  return try_on (queue, [&] (device &dev) {
    if (queue->passed_all ())
      GOMP_CHECK (dev.queues.order_after_standard (*queue));
    return copy_queued (dev, *queue, { way, what.dst, what.src, what.size },
                        true);
  });
}

bool
GOMP_OFFLOAD_run_queued (goacc_asyncqueue *queue,
                         const gomp_offload_region *what)
{
  return try_on (static_cast<function *> (what->fn)->home.ord,
                 [&] (device &dev) { return run_region (dev, queue, *what); });
}

static constexpr gomp_offload_extension extension = {
  .copy_across =
      [] (int dst_ord, int src_ord, gomp_offload_copy what,
          goacc_asyncqueue *queue) {
        return try_on (dst_ord, [&] (device &to) {
          device &from = *GOMP_TRY (find_device (src_ord));
          return copy_across (to, from, what.dst, what.src, what.size, queue);
        });
      },

  .load_image =
      [] (int ord, unsigned version, const void *data, addr_pair **table,
          uint64_t **rev_table, uint64_t *host_indirect) {
        return value_on (ord, -1, [&] (device &dev) {
          return dev.images.load (
              { version, data, table, rev_table, host_indirect, false });
        });
      },

  .unload_image =
      [] (int ord, const void *data) {
        return clean_up (ord, [data] (device &dev) {
          return dev.images.unload (data, false);
        });
      },

  .set_icvs =
      [] (int ord, const gomp_offload_icvs *values) {
        return try_on (ord, [values] (device &dev) {
          return dev.images.icvs.write (*values);
        });
      },

  .get_icvs =
      [] (int ord, gomp_offload_icvs *values) {
        return try_on (ord, [values] (device &dev) {
          GOMP_CHECK (dev.images.icvs.read (*values));
          /* That may have passed the values on to other images.  */
          dev.queues.note_standard_work ();
          return status ();
        });
      },

  .lease_queue =
      [] (int ord) {
        return value_on<queue_set::lease> (
                   ord, nullptr,
                   [] (device &dev) {
                     dev.queues.staging.prepare ();
                     return has_device_to_itself (dev)
                                ? dev.queues.lend_alias ()
                                : dev.queues.lend ();
                   })
            .release ();
      },

  .return_queue
  = [] (goacc_asyncqueue *queue) { queue_set::give_back () (queue); },

  .upload =
      [] (goacc_asyncqueue *queue, gomp_offload_copy what) {
        return copy_on_leased (queue, direction::to_device, what);
      },

  .download =
      [] (goacc_asyncqueue *queue, gomp_offload_copy what) {
        return copy_on_leased (queue, direction::to_host, what);
      },

  .mark =
      [] (goacc_asyncqueue *queue) {
        return value_on<ticket> (queue, 0, [queue] (device &dev) {
          return has_device_to_itself (dev) && !queue->passed_all ()
                     ? queue->last_ticket ()
                     : queue->mark ();
        });
      },

  .wait =
      [] (goacc_asyncqueue *queue, ticket point) {
        return try_on (queue, [&] (device &) { return queue->wait (point); });
      },

  .post =
      [] (int ord, void (*job) (void *), void *data) {
        return try_on (ord, [&] (device &dev) {
          return dev.post ([job, data] { job (data); });
        });
      },

  .trim =
      [] (int ord) {
        return try_on (ord, [] (device &dev) { return dev.memory.trim (); });
      },

  .die = [] { die (); },

  .dying = dying,

  .attach = attach_client,

  .bind
  = [] (int ord) { return try_on (ord, [] (device &) { return status (); }); },

  .has_destructors =
      [] (int ord) {
        result<device *> found = find_device (ord);
        return found.ok () && (*found)->images.have_destructors ();
      },

  .upload_ahead =
      [] (int ord, gomp_offload_copy what) {
        return try_on (ord, [what] (device &dev) {
          return copy_now (
              dev, { direction::to_device, what.dst, what.src, what.size },
              visible_to::later_work);
        });
      },

  .kernel_name
  = [] (void *fn) { return static_cast<function *> (fn)->code.name (); },

  .was_reset = was_reset,

  .load_would_wait =
      [] (int ord) {
        result<device *> found = find_device (ord);
        return found.ok () && (*found)->native->release_waits ()
               && !((*found)->gate.empty () && (*found)->engine.idle ());
      },

  .expect_post =
      [] (int ord) {
        return try_on (
            ord, [] (device &dev) { return dev.queues.check_standard (); });
      },

  .expect_region =
      [] (void *fn) {
        const function &region = *static_cast<function *> (fn);
        return try_on (unbound{ region.home.ord }, [&] (device &dev) {
          return status (
              dev.memory.expect_launch (region.code, region.home.calls_host));
        });
      },

  .expect_frees =
      [] (int ord) {
        return try_on (ord,
                       [] (device &dev) { return dev.memory.expect_frees (); });
      },

  .follows_argument =
      [] (void *fn, size_t index, bool sure) {
        const function &asked = *static_cast<function *> (fn);
        return asked.home.native->follows_argument (asked.code, index, sure);
      },

  .block_holding =
      [] (int ord, const void *address) {
        result<device *> found = find_device (ord);
        return found.ok () ? (*found)->memory.block_holding (address)
                           : addr_pair{};
      },

  .is_apu = [] (int ord) { return this_backend.is_apu (ord); },

  .takes_words =
      [] (void *fn, int teams, int threads, const unsigned *dims) {
        return static_cast<function *> (fn)->code.takes_words (teams_of (teams),
                                                               threads, dims);
      },

  .reply = reply_to_host_call,

  .never_returns
  = [] (void *fn) { return static_cast<function *> (fn)->code.never_returns; },

  .alloc_unless_reset
  = [] (int ord, size_t size) { return allocate_block (ord, size, true); },

  .alloc_private = allocate_private,

  .free_private = free_private,

  .room =
      [] (int ord) {
        return value_on (ord, SIZE_MAX, [] (device &dev) {
          return result<size_t> (dev.memory.room ());
        });
      },
};

const gomp_offload_extension *
GOMP_OFFLOAD_extension (unsigned version)
{
  return version == GOMP_OFFLOAD_EXTENSION_VERSION ? &extension : nullptr;
}
