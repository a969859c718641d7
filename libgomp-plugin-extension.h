/* What our plugins offer beyond libgomp's interface.  libgomp-target uses it
   to tell them what only a device layer knows, and stock libgomp ignores it.

   Failures are reported as in libgomp-plugin.h, and none of these functions is
   fatal.  GOMP_OFFLOAD_init_device, load_image and their opposites count their
   callers, so stock libgomp may use a device at the same time.  */

#ifndef LIBGOMP_PLUGIN_EXTENSION_H
#define LIBGOMP_PLUGIN_EXTENSION_H

#include "libgomp-plugin.h"

#include <bitset>

inline constexpr unsigned GOMP_OFFLOAD_EXTENSION_VERSION = 17;

struct gomp_offload_copy
{
  void *dst;
  const void *src;
  size_t size;
};

/* When a kernel ran, by the device's clock but on the scale of trace::now, and
   with how many teams.  */
struct gomp_offload_timing
{
  int64_t start, end;
  unsigned teams;
};

/* Some of the first entries of an argument array.  */
using gomp_offload_entry_set = std::bitset<128>;

/* A kernel's argument array, as the host has it.  */
struct gomp_offload_words
{
  const uintptr_t *entries = nullptr;
  /* These hold up to 8 bytes of data, in place of the address of a copy.  */
  gomp_offload_entry_set are_data = {};
};

/* A word for the stack of a kernel that has called the host.  OFFSET counts
   from that call's array of addresses, and is not zero.  */
struct gomp_offload_reply
{
  int32_t offset;
  uint32_t word;
};

/* The launch of an OpenMP region.  */
struct gomp_offload_region
{
  void *fn;
  /* The device address of the argument array.  */
  void *vars;
  /* As in base/launch-args.h.  */
  int teams, threads;

  /* Copies to the host that follow the kernel.  */
  const gomp_offload_copy *downloads = nullptr;
  size_t download_count = 0;

  /* If this is set, the launch does not wait.  Only a posted job may ask for
     that, once.  The job then lasts until the progress thread has called DONE
     (DATA, whether all succeeded), and so must DOWNLOADS.  */
  void (*done) (void *data, bool ok) = nullptr;
  void *data = nullptr;

  /* If this is set, the launch fills it in.  */
  gomp_offload_timing *timing = nullptr;

  /* Null, or the array's contents, which last as DOWNLOADS do.  If the kernel
     takes_words, VARS only names the launch.  */
  const gomp_offload_words *words = nullptr;
};

/* The version of an image that has one region and no code.  To run that with
   "nowait" calls start_task.  Its tables are GCC 13's, which every libgomp
   reads.  */
inline constexpr unsigned GOMP_OFFLOAD_TASK_IMAGE = 2 << 16 | 0xffff;

/* The answers of our GOMP_OFFLOAD_is_accessible_ptr.  */
enum gomp_offload_access : int
{
  gomp_access_none,
  /* The host's ordinary memory, which the plugin's copies do not take for the
     device's.  */
  gomp_access_host_memory,
  gomp_access_driver_memory
};

/* What a plugin tells libgomp-target, and asks it in place of libgomp.  */
struct gomp_offload_client
{
  /* In place of GOMP_OFFLOAD_async_run, for the task image.  With no TOKEN, it
     is in place of GOMP_OFFLOAD_run.  */
  void (*start_task) (void **args, void *token);

  /* The calling thread is about to use libgomp's own OpenACC on a device.  */
  void (*before_stock_openacc) ();

  /* The ordinal of the calling thread's OpenACC device, or -1.  */
  int (*openacc_device) ();

  /* Passes an acc_event_info to the profiling tools, if the calling thread is
     in a construct that they watch.  DEVICE_API is an acc_device_api.  */
  void (*raise_event) (void *event, int device_api);

  /* Device ORD of that TYPE was lost while it ran the region FN with VARS.  May
     write to TEXT some lines for the report, each after a newline.  */
  void (*describe_launch) (int type, int ord, const void *fn, const void *vars,
                           char *text, size_t size)
      = nullptr;

  /* In place of GOMP_OFFLOAD_can_run, for the task image.  libgomp asks that
     before it starts a task, and again before it frees a finished one.  */
  void (*visit_task) () = nullptr;

  /* Whether it has deferred work, which it may not have posted yet.  */
  bool (*has_jobs) () = nullptr;
};

struct gomp_offload_extension
{
  /* Copies between two devices of this plugin, or within one.  With a QUEUE,
     of either device, the copy is an entry of it and the caller does not wait.
   */
  bool (*copy_across) (int dst_ord, int src_ord, gomp_offload_copy,
                       goacc_asyncqueue *queue);

  /* Like the entry points of the same names, but the table has no ICV slot.  */
  int (*load_image) (int ord, unsigned version, const void *data,
                     addr_pair **table, uint64_t **rev_table,
                     uint64_t *host_indirect);
  bool (*unload_image) (int ord, const void *data);

  /* Sets the ICVs of all the device's images, present and future.  */
  bool (*set_icvs) (int ord, const gomp_offload_icvs *);

  /* Fetches them from the image that ran last, if any has them.  */
  bool (*get_icvs) (int ord, gomp_offload_icvs *);

  /* Lends the caller a queue, or gives null.  Its work follows the device's
     earlier synchronous work, but no synchronous work waits for it.  It must
     be idle when it is returned: end with GOMP_OFFLOAD_run_queued or
     GOMP_OFFLOAD_openacc_async_synchronize.  The queue stays valid, for wait,
     until the device is shut down.  */
  goacc_asyncqueue *(*lease_queue) (int ord);
  void (*return_queue) (goacc_asyncqueue *);

  /* Starts a copy to the device on a leased queue.  The source already holds
     its data, and keeps it until the queue has passed the copy.  */
  bool (*upload) (goacc_asyncqueue *, gomp_offload_copy);

  /* Starts a copy to the host on a leased queue.  */
  bool (*download) (goacc_asyncqueue *, gomp_offload_copy);

  /* Gives a ticket for the queue's present contents, or zero on failure.  Any
     thread may wait for it.  That wait covers no later work, unless only one
     thread had used the device when the ticket was made.  */
  uint64_t (*mark) (goacc_asyncqueue *);
  bool (*wait) (goacc_asyncqueue *, uint64_t ticket);

  /* Calls JOB (DATA) on the device's progress thread.  Jobs start in order, and
     exit and shutdown wait for them.  One that blocks delays the others a
     little, but does not stop them.  */
  bool (*post) (int ord, void (*job) (void *), void *data);

  /* Returns the cached memory to the driver.  */
  bool (*trim) (int ord);

  /* Ends the process after a failure has been reported.  Of several threads
     that call this, one exits and the others sleep.  Hold no lock.  */
  void (*die) ();

  /* Whether a failure has been reported after which all else must fail too.  */
  bool (*dying) ();

  /* Sets the client, for good.  Gives false if libgomp's own OpenACC is in use
     already.  */
  bool (*attach) (const gomp_offload_client *);

  /* Makes the device the driver's current one for the calling thread.  */
  bool (*bind) (int ord);

  /* Whether GOMP_OFFLOAD_fini_device has destructors to run on the device.  */
  bool (*has_destructors) (int ord);

  /* Like GOMP_OFFLOAD_host2dev, but the copy may land after the call, in time
     for the device's later launches and copies.  */
  bool (*upload_ahead) (int ord, gomp_offload_copy);

  /* The symbol of the kernel FN.  */
  const char *(*kernel_name) (void *fn);

  /* Whether the program has reset the device.  Calls that clean up then do
     nothing, and all others fail until it is shut down and started again.  */
  bool (*was_reset) (int ord);

  /* Whether load_image would now wait for an OpenMP region.  */
  bool (*load_would_wait) (int ord);

  /* The caller is deferring a job that the progress thread will post later.
     This orders that job after the caller's synchronous work, as post does.  */
  bool (*expect_post) (int ord);

  /* A job is going to run the region FN.  This does for it what would hold up
     the program's own kernels if the progress thread did it later.  */
  bool (*expect_region) (void *fn);

  /* The program is giving up data, which a posted job may be the one to free.
     A job's free waits for no work of the program's own streams but what they
     had at the last such call.  */
  bool (*expect_frees) (int ord);

  /* Whether the OpenACC kernel FN is known to use, as an address, the word that
     entry INDEX of its argument array leads to.  If it must be SURE, the kernel
     may add nothing to that word which could be the address instead.  */
  bool (*follows_argument) (void *fn, size_t index, bool sure);

  /* The plugin's own allocation that holds ADDRESS, or an empty range.  A
     kernel's stacks are all in one.  This does not call the driver.  */
  addr_pair (*block_holding) (int ord, const void *address);

  /* Whether the device's memory is the host's, and it can use all of that where
     it is.  The device need not have been started.  */
  bool (*is_apu) (int ord);

  /* Gives null if the kernel FN may need its argument array on the device, and
     otherwise the entries that may hold data.  That is for a launch with
     OpenACC's DIMS, or if those are null with TEAMS and THREADS.  This never
     waits.  */
  const gomp_offload_entry_set *(*takes_words) (void *fn, int teams,
                                                int threads,
                                                const unsigned *dims);

  /* The kernel whose call this thread is serving is to store these COUNT words,
     after the call's copies.  Gives false if it cannot.  */
  bool (*reply) (const gomp_offload_reply *, size_t count);

  /* Whether the region FN is known to have no end, as when it always calls
     exit.  */
  bool (*never_returns) (void *fn);

  /* Like GOMP_OFFLOAD_alloc, but says nothing if the device was_reset.  */
  void *(*alloc_unless_reset) (int ord, size_t size);

  /* Like GOMP_OFFLOAD_alloc and free, for a block whose address only one
     construct knows.  Without a QUEUE, that has ended before the free.  With
     one it need not have, and the block is for use on that queue alone.  */
  void *(*alloc_private) (int ord, size_t size, goacc_asyncqueue *queue);
  bool (*free_private) (int ord, void *block, goacc_asyncqueue *queue);

  /* About how many more bytes can be allocated.  This empties no cache.  */
  size_t (*room) (int ord);
};

/* Gives null if the plugin does not have that VERSION.  */
extern "C" const gomp_offload_extension *
GOMP_OFFLOAD_extension (unsigned version);

/* What GOMP_OFFLOAD_get_num_devices is before GCC 17, under any libgomp.  */
extern "C" int GOMP_OFFLOAD_count_devices (unsigned requires_mask);

/* The launches are symbols, so that an LD_AUDIT library can see them.  Hold no
   lock that reverse offload takes.  */

/* Runs an OpenMP region on a leased queue, or if that is null on one that the
   plugin chooses.  It waits once, for the kernel and the downloads.  */
extern "C" bool GOMP_OFFLOAD_run_queued (goacc_asyncqueue *,
                                         const gomp_offload_region *);

/* Starts an OpenACC kernel on an async queue.  If that is null, runs it and
   then the COUNT DOWNLOADS, and waits once.  The last is as in an OpenMP
   region.  */
extern "C" bool GOMP_OFFLOAD_launch_openacc (goacc_asyncqueue *, void *fn,
                                             void *vars, const unsigned *dims,
                                             const gomp_offload_copy *downloads,
                                             size_t count,
                                             const gomp_offload_words *);

#endif
