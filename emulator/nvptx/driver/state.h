/* The insides of the driver.

   One lock guards everything here.  A driver call holds it throughout, except
   while it waits; a stream's thread drops it while it runs a kernel or a copy.
   Nothing is destroyed at exit, since a plugin calls us from exit handlers.  */

#pragma once

#include "emulator/base.h"
#include "emulator/nvptx/driver/driver.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_set>

#pragma GCC visibility push(hidden)

namespace emulator::nvptx
{

inline constexpr int threads_per_multiprocessor = 2048;
inline constexpr int registers_per_multiprocessor = 65536;
inline constexpr int shared_bytes_per_multiprocessor = 96 << 10;

/* A handle is the address of its object, which is never freed.  */
template <typename T> class handle_list
{
public:
  T &
  add ()
  {
    m_known.insert (&m_objects.emplace_back ());
    return m_objects.back ();
  }

  /* Gives null for a handle that is not one of these.  */
  T *
  find (void *handle) const
  {
    return m_known.contains (handle) ? static_cast<T *> (handle) : nullptr;
  }

  auto
  begin ()
  {
    return m_objects.begin ();
  }
  auto
  end ()
  {
    return m_objects.end ();
  }

private:
  std::list<T> m_objects;
  std::unordered_set<void *> m_known;
};

struct stream;

struct context
{
  CUdevice device;
  bool primary;
  /* Zero once it has been destroyed.  */
  unsigned references;
  /* The fault that every later call reports.  */
  CUresult error;
  stream *default_stream;
  /* Indexed by CUlimit.  */
  size_t limits[3] = { 1024, 1 << 20, 8 << 20 };
  size_t heap_used = 0;
  /* The calls that hold up launches until it is idle.  */
  unsigned quiescing = 0;
  /* Changes whenever it is emptied.  */
  unsigned long long id = 0;
};

/* The moment at which a stream has finished COUNT operations.  */
struct point
{
  stream *on = nullptr;
  uint64_t count = 0;
};

struct operation
{
  std::vector<point> after;
  /* Empty for a mere mark.  */
  std::function<void ()> body;
  bool is_callback = false;
};

struct stream
{
  context *owner;
  bool blocking;
  bool destroyed = false;
  bool held = false;
  /* Its last operation waits until something depends on it.  */
  bool lagging = false;
  bool has_thread = false;
  uint64_t submitted = 0, finished = 0;
  std::list<operation> pending;
  std::condition_variable work_ready;
};

struct event
{
  context *owner;
  bool destroyed;
  std::vector<point> recorded;
  /* When it was reached.  Null unless it was made with timing.  */
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

enum class memory_kind
{
  device,
  managed,
  pinned,
  /* From the malloc of a kernel.  */
  heap,
  /* Parts of a module.  */
  variable,
  constant
};

struct allocation
{
  char *start;
  size_t size;
  memory_kind kind;
  context *owner;
  /* It is the program's own memory, which has only been pinned.  */
  bool registered = false;
};

/* The call of FUNCTION that is to fail, and perhaps all after it.  */
struct injected_failure
{
  std::string function;
  size_t calls_to_go = 0;
  CUresult result = CUDA_SUCCESS;
  bool onward = false;
};

struct driver_state
{
  std::mutex lock;
  /* Signalled when an operation has finished.  */
  std::condition_variable progress;

  hardware machine;
  handle_counts live{};
  copy_counts copies{};

  injected_failure failing;

  handle_list<context> contexts;
  handle_list<stream> streams;
  handle_list<event> events;

  /* The streams that are not both destroyed and finished.  */
  std::list<stream *> active_streams;
  std::map<uintptr_t, allocation> allocations;
  std::map<CUdevice, size_t> memory_used;
  /* Changes when memory is freed or a context is lost.  Kernels read it without
     the lock.  */
  std::atomic<u64> generation = 1;
};

driver_state &state ();

/* Sets up a new state.  Like run_kernel, this has one definition in the
   emulator, and another for the plugin's tests.  */
void configure (driver_state &);

/* Set while a stream's callback runs, which may not call the driver.  */
extern thread_local bool in_callback;

/* What a driver call needs in order to proceed.  */
enum class need
{
  nothing,
  driver,
  context
};

/* One driver call: locks, counts, and decides whether it fails at once.  */
struct call
{
  call (std::string_view symbol, need);

  std::unique_lock<std::mutex> lock;
  /* The thread's current context, or null.  */
  context *current = nullptr;
  CUresult refusal = CUDA_SUCCESS;
};

#define REFUSE_IF(CONDITION, RESULT)                                           \
  if (CONDITION)                                                               \
  return RESULT

/* Opens every driver function, and defines this_call.  */
#define ENTER(NEED)                                                            \
  call this_call (__func__, need::NEED);                                       \
  REFUSE_IF (this_call.refusal, this_call.refusal)

/* In contexts.cc.  */
context *current_context ();
context *find_context (CUcontext);

/* For a kernel to call, without the lock.  */
void lose_context (context &, CUresult);

/* In streams.cc.  */
stream *make_stream (context *owner, bool blocking);
void destroy_streams (context *owner);

/* The stream for new work, which must be of the current context, or null.  */
stream *stream_for_work (const call &, CUstream);

enum class timing
{
  prompt,
  late
};
void submit (stream &, std::function<void ()> body, timing = timing::prompt);

/* These wait for the work submitted so far, and give the context's error.  */
CUresult drain (call &, stream &);
CUresult drain (call &, context &);

/* Likewise, and keeps other threads from launching kernels meanwhile.  */
CUresult quiesce (call &, context &);

/* In modules.cc.  */
void destroy_modules (context *owner);

/* In memory.cc.  Running out gives null.  */
char *allocate (context *owner, size_t size, memory_kind,
                size_t alignment = 256);
void deallocate (const char *start);
void destroy_allocations (context *owner);

/* The allocation that holds all of SIZE bytes at ADDRESS, or null.  */
const allocation *find_allocation (const void *address, size_t size);

inline bool
exists (CUdevice device)
{
  return device >= 0 && device < machine ().devices;
}

inline char *
pointer (CUdeviceptr address)
{
  return reinterpret_cast<char *> (address);
}

/* No address of the host has this bit, which hides device memory from it.  */
inline constexpr uintptr_t hidden_bit = uintptr_t (2) << 48;

/* Where the bytes at ADDRESS really are.  */
inline char *
host_view (const char *address)
{
  return pointer (reinterpret_cast<uintptr_t> (address) & ~hidden_bit);
}

} // namespace emulator::nvptx

#pragma GCC visibility pop
