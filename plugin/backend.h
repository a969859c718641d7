/* The vendor half of a plugin.

   Each hook here does one driver operation.  Validation, caching, staging,
   ordering, retries and profiling belong to the common code, which never asks
   which vendor it serves.  Any thread may call any hook, once it has called
   native_device::bind.  */

#ifndef GOMP_PLUGIN_BACKEND_H
#define GOMP_PLUGIN_BACKEND_H

#include "base/settings.h"
#include "base/status.h"
#include "libgomp-plugin-extension.h"
#include "libgomp-trace.h"
#include "plugin/memory/reserves.h"
#include "plugin/queue/ticket.h"

#include <array>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace gomp::plugin
{

class kernel;
class native_device;

enum class direction
{
  to_device,
  to_host,
  /* From one device address to another.  */
  across
};

struct copy_request
{
  direction way;
  void *dst;
  const void *src;
  size_t size;
  /* If these are set, DST and SRC belong to these two different devices.  */
  native_device *dst_device = nullptr;
  native_device *src_device = nullptr;

  /* The kernel that the stream was given just before, if the caller is going to
     wait for both; and whether the host's end is in a staging chunk.  */
  const kernel *after = nullptr;
  bool is_staged = false;

  /* The two ends of a copy that is not across.  */
  const void *
  on_host () const
  {
    return way == direction::to_host ? dst : src;
  }
  const void *
  on_device () const
  {
    return way == direction::to_host ? src : dst;
  }
};

/* A copy of a box of WIDTH bytes by ROWS by PLANES.  */
struct rect_request
{
  struct side
  {
    /* The first byte of the box.  */
    void *start;
    size_t pitch;
    size_t rows_per_plane;
  };
  direction way;
  side dst, src;
  size_t width, rows, planes;
};

/* The size of a launch.  OpenACC calls these gangs, workers and vector length.
 */
struct geometry
{
  unsigned teams;
  unsigned threads;
  unsigned lanes;
  /* The device memory that it needs for stacks and arenas.  */
  size_t scratch_bytes;
  /* It does without the device's libgomp, and so can run as fewer teams.  */
  bool self_contained = false;
  /* It keeps these counts to itself, not in variables of its image.  */
  bool has_own_counts = false;
  /* A signal of the stream may follow it, and replace the driver's wait.  */
  bool may_signal = false;
  /* How often the room for recursion has been halved, for lack of memory.  */
  uint8_t stack_halvings = 0;

  /* The threads of a region that asks for no number, where THREADS is only
     their limit; and the compiled form to run, where a kernel has several.  */
  unsigned default_threads = 0;
  const void *version = nullptr;

  /* For a profile: how threads are laid on lanes, and why that is slow.  */
  const char *mapping = nullptr, *remark = nullptr;
};

using openacc_dims = std::array<unsigned, GOMP_DIM_MAX>;

enum class model
{
  openmp,
  openacc
};

class kernel
{
public:
  virtual ~kernel () = default;
  virtual const char *name () const = 0;

  /* Chooses a geometry.  A count that is not positive is left to us.  The last
     argument is as in launch_request.  */
  virtual result<geometry> plan_openmp (int teams, int threads,
                                        const gomp_offload_words *)
      = 0;
  virtual result<geometry> plan_openacc (openacc_dims asked,
                                         const gomp_offload_words *)
      = 0;

  /* Makes do with less scratch for the same threads, and tells whether it can.
   */
  virtual bool
  shrink_stacks (model, geometry &) const
  {
    return false;
  }

  /* Those that a launch of that size needs, or nulls.  */
  virtual std::array<reserve *, 2>
  reserves (const geometry &, bool /* on_standard_stream */) const
  {
    return {};
  }

  /* Whether it is known to use the reserve that waits.  Any other kernel takes
     that only for the sake of later ones.  */
  virtual bool
  uses_waiting_reserve ()
  {
    return false;
  }

  /* As in gomp_offload_extension.  */
  virtual const gomp_offload_entry_set *
  takes_words (int /* teams */, int /* threads */, const unsigned * /* dims */)
  {
    return nullptr;
  }

  /* After a fault in a launch of that size: what the kernel may have run out
     of, and what to set, as indented lines that each start with a newline.  */
  virtual std::string
  advise_on_fault (const geometry &) const
  {
    return {};
  }

  /* Its region has no end, but calls exit or loops for ever.  */
  bool never_returns = false;
  /* Its threads are known to use one lane each.  Only a profile needs this.  */
  bool uses_one_lane = false;

  /* What libgomp knows it by, if anything.  The common code sets this.  */
  const void *handle = nullptr;
};

/* A running kernel's request to run a function on the host.  */
struct host_call
{
  uint64_t fn, count, addrs, sizes, kinds;
  int device_num;
};

/* Runs CALL, with its copies on SERVICE.  When this returns, they have landed
   and the kernel may be told to go on.  If it takes REPLIES, this may fill in
   the first of those.  The common code defines it.  */
status serve_host_call (const host_call &call, goacc_asyncqueue &service,
                        std::span<gomp_offload_reply> replies = {});

/* A kernel stores each word of its result as one of these, all at once.  When
   they have all arrived, the host can see everything that the kernel does.  */
struct alignas (8) carried_word
{
  uint32_t word, has_arrived;
};

struct launch_request
{
  kernel &code;
  model kind;
  geometry size;
  /* The device address of the argument array.  */
  void *arguments;
  void *scratch;
  /* The queue for serve_host_call, or null if the kernel cannot call.  */
  goacc_asyncqueue *service;
  /* The size that the program asked for, which only a trace shows.  */
  trace::shape asked = {};
  /* A download that the kernel does as it ends, if the stream can_carry it.
     Its destination is an array of carried_word.  */
  const copy_request *result = nullptr;
  /* The array as the host has it, if the launch was planned so.  */
  const gomp_offload_words *words = nullptr;
};

/* Times the work that a stream is given between its start and its stop.  */
class stopwatch
{
public:
  virtual ~stopwatch () = default;
  virtual status stop () = 0;

  /* Once the stream has passed that.  Those of a stream are read in turn.  */
  virtual result<trace::interval> read () = 0;
};

enum class stream_kind
{
  /* Where synchronous work goes.  There is one, and threads share it.  */
  standard,
  /* An OpenACC queue.  It keeps the driver's order with the standard stream,
     and makes progress with nobody waiting.  */
  user,
  /* Lent to one thread at a time, which ends by waiting for it.  It has no
     order with any other stream.  */
  leased,
  /* Takes only marks, which follow all of the device's work, whoever has
     submitted it.  Only a device whose release waits has such a stream.  */
  whole_device
};

/* Work that a device does in order.  */
class stream
{
public:
  virtual ~stream () = default;

  virtual status launch (const launch_request &) = 0;

  /* Whether that launch could do DOWNLOAD, were it to a staging chunk.  */
  virtual bool
  can_carry (const launch_request &, const copy_request & /* download */) const
  {
    return false;
  }

  /* Has END arrive, in a staging chunk, after the present work.  That ends with
     a launch that may_signal.  Gives false if the stream cannot do it.  */
  virtual bool
  signal (carried_word & /* end */)
  {
    return false;
  }

  /* Such a download or signal has arrived.  So the marks up to POINT are
     reached, and nobody will drain the stream.  */
  virtual void
  note_arrival (ticket /* point */)
  {
  }

  /* Host memory may be pageable.  What an earlier copy writes there, on this
     stream or one that it follows, a later one reads; the call may block to
     achieve that.  */
  virtual status copy (const copy_request &) = 0;

  /* Has the driver call FUNCTION (DATA) as an entry of the stream, unless the
     device fails first.  It must not use the driver.  Only a stream that
     needs_staging for OpenACC's downloads is asked.  */
  virtual status
  call_on_host (void (* /* function */) (void *), void * /* data */)
  {
    return failure ("this stream cannot call the host");
  }

  /* Makes later work wait for the present contents of FIRST, without making
     the caller wait.  FIRST may be this stream, or belong to another device.
     Where it is leased and this one is a user's that needs_staging, it must
     make progress with nobody waiting.  */
  virtual status follow (stream &first) = 0;

  /* Gives the name POINT to the end of the work submitted so far.  Each POINT
     is higher than the last.  */
  virtual status mark (ticket point) = 0;

  /* The highest mark reached, or zero.  */
  virtual result<ticket> progress () = 0;

  /* Tests or awaits all work, the user's own included.  */
  virtual result<bool> idle () = 0;
  virtual status drain () = 0;

  /* Answers what the running kernel has asked of the host, and tells whether
     there was anything.  Whoever awaits a launch with a service queue calls
     this and idle in turn, instead of drain; a stream with requests left
     unanswered is not idle.  */
  virtual result<bool> serve () = 0;

  /* Only a profile calls this.  Null if the stream has no clock.  */
  virtual result<std::unique_ptr<stopwatch>>
  start_stopwatch ()
  {
    return nullptr;
  }
};

/* Device code, loaded on one device until this is destroyed.  */
class native_image
{
public:
  virtual ~native_image () = default;

  /* The range of the global variable NAME, which is empty if there is none.  */
  virtual result<addr_pair> find (const char *name) = 0;

  /* Lets the kernels call the host, and tells whether any of them can.  */
  virtual result<bool> allow_host_calls () = 0;

  /* The device now has, at COPY, the LIST of (host, device) addresses of the
     indirect functions.  Its table of them must be complete before any kernel
     with several teams runs; this or a constructor sees to that.  */
  virtual status
  index_indirect_functions (std::span<const uint64_t> /* list */,
                            void * /* copy */)
  {
    return {};
  }

  /* The constructors have run, and no other kernel has.  */
  virtual status
  after_constructors ()
  {
    return {};
  }

  /* As in libgomp-plugin-extension.h.  */
  virtual bool
  follows_argument (const kernel & /* code */, size_t /* index */,
                    bool /* sure */)
  {
    return false;
  }

  /* In the order of the host's tables.  */
  std::vector<std::unique_ptr<kernel>> kernels;
  std::vector<addr_pair> variables;

  /* To be run with one thread after loading, and before unloading.  */
  std::vector<std::unique_ptr<kernel>> constructors, destructors;

  /* Whether those destructors are known to do nothing.  */
  bool nothing_to_destroy = false;

  /* The names of the device's tables of kernels and of indirect functions.  */
  const char *function_table = nullptr;
  const char *indirect_table = nullptr;
  unsigned indirect_count = 0;
};

/* A device as another programming model sees it, for "omp interop".  */
class foreign_runtime
{
public:
  struct property
  {
    /* The C type of the value.  */
    const char *type = "N/A";
    std::variant<std::monostate, intptr_t, void *, const char *> value = {};
  };

  virtual ~foreign_runtime () = default;

  /* A stream is the program's to fill, and is drained before it is destroyed.
   */
  virtual result<void *> make_stream () = 0;
  virtual status drain (void *stream) = 0;
  virtual status destroy (void *stream) = 0;

  /* As the OpenMP API's additional definitions name and number them.  */
  const char *name = nullptr, *vendor_name = nullptr;
  int vendor = 0;

  property device, context;
  const char *stream_type = nullptr;
};

class native_device
{
public:
  virtual ~native_device () = default;

  /* Makes this the calling thread's device.  */
  virtual status bind () = 0;

  /* Whether the program has destroyed all that we had on the device.  Then bind
     gives cause::driver_gone, and no other hook may be called.  */
  virtual bool
  was_reset () const
  {
    return false;
  }

  /* Except for this one, which ends the threads of such a device.  */
  virtual void
  stop_threads ()
  {
  }

  /* Running out of memory must give cause::out_of_memory.  The common code
     releases only what no queue is using.  */
  virtual result<void *> allocate (size_t size) = 0;
  virtual status release (void *block) = 0;

  /* Whether release first waits for all of the device's work.  */
  virtual bool
  release_waits () const
  {
    return false;
  }

  /* Like release, for a block that no work uses.  It need not wait.  */
  virtual status
  release_idle (void *block)
  {
    return release (block);
  }

  /* Whether a stream_kind::whole_device can be marked only by a wait.  */
  virtual bool
  fence_waits () const
  {
    return false;
  }

  /* The reserve that waits, if the kernels that are loaded may need one.  */
  virtual reserve *
  waiting_reserve ()
  {
    return nullptr;
  }

  /* Host memory that the device can copy without help.  */
  virtual result<void *> allocate_pinned (size_t size) = 0;
  virtual status release_pinned (void *block) = 0;

  /* Memory that the host and all the devices can use, at one address. Releasing
     it may wait for the whole device.  */
  virtual result<void *> allocate_managed (size_t size) = 0;
  virtual status release_managed (void *block) = 0;

  /* Whether the driver lets the device access SIZE bytes at ADDRESS.  */
  virtual result<bool> can_access (const void *address, size_t size) = 0;

  /* Sets SIZE bytes at BLOCK, in the order of the standard stream.  */
  virtual status fill (void *block, unsigned char value, size_t size) = 0;

  /* The allocation that holds ADDRESS, which the common code did not make.  */
  virtual result<addr_pair> foreign_range (const void *address) = 0;

  /* The failure for freeing what is not the start of a live allocation.  */
  virtual status bad_free () const = 0;

  /* Synchronous copies, in the order of the standard stream.  On return the
     host's memory is no longer needed.  A rectangle that the driver does not
     take gives false.  */
  virtual status copy (const copy_request &) = 0;
  virtual result<bool> copy (const rect_request &) = 0;

  /* Whether REQUEST, on a stream of that kind, would keep its caller waiting
     while the host's side was pinned or copied.  */
  virtual result<bool> needs_staging (const copy_request &request, stream_kind)
      = 0;

  virtual result<std::unique_ptr<stream>> make_stream (stream_kind) = 0;

  /* Whether the program can put work of its own on the standard stream.  */
  virtual bool shares_standard_stream () const = 0;

  /* VERSION and DATA are as for GOMP_OFFLOAD_load_image.  */
  virtual result<std::unique_ptr<native_image>> load (unsigned version,
                                                      const void *data)
      = 0;

  /* Once the device is lost, prints what its kernels have yet to say.  Gives
     the exit status if one of them has ended the program, unless the failure
     itself had that.  */
  virtual std::optional<int>
  salvage_output ()
  {
    return std::nullopt;
  }

  virtual size_t total_memory () const = 0;
  virtual result<size_t> free_memory () = 0;

  /* A string property, or null.  It must outlive the device.  */
  virtual const char *describe (goacc_property) const = 0;

  /* A name that identifies the GPU permanently, or an empty string.  */
  virtual result<std::string> unique_id () = 0;

  /* Gives null if the device has no runtime WANTED.  */
  virtual result<std::unique_ptr<foreign_runtime>>
  open_foreign_runtime (gomp_foreign_runtime wanted) = 0;

  /* A reserve that ends before the device must first be forgotten here.  */
  reserve_set reserves;
};

/* What a plugin says of itself, and how it reaches its driver.  */
struct backend
{
  const char *name;
  offload_target_type type;
  /* The "requires" clauses that its devices meet.  */
  unsigned requirements;
  /* Its acc_device_api in profiling events.  */
  int profiling_api;
  /* The size that they give for a freed block, which GCC's tests expect.  */
  size_t profiling_freed_size = SIZE_MAX;

  /* The runtimes to try for "omp interop" by default, best first.  */
  std::span<const gomp_foreign_runtime> foreign_runtimes;

  /* Starts the driver and counts devices.  Called once.  A missing driver or
     GPU gives zero; a failure is printed and also means no devices.  */
  result<int> (*discover) ();
  result<std::unique_ptr<native_device>> (*open) (int ord, const settings &);

  /* The rest are called after discover, and need no open device.  */

  /* Whether each of the COUNT devices can access all of the host's memory.  */
  result<bool> (*can_access_host_memory) (int count);

  /* As in libgomp-plugin-extension.h.  */
  bool (*is_apu) (int ord) = [] (int) { return false; };

  /* As in libgomp-plugin-info.h.  */
  std::string (*describe_driver) ();
  result<std::string> (*describe_device) (int ord);
  status (*check_code) (int ord, std::string_view code);
};

/* Each plugin defines this.  */
extern const backend this_backend;

} // namespace gomp::plugin

#endif
