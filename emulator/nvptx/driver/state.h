/* The insides of the stand-in driver.

   One lock guards everything here.  A driver call holds it throughout, except
   while it waits; a stream's thread drops it while it runs a kernel or a copy.
   Nothing is destroyed at exit, since a plugin calls us from exit handlers.  */

#pragma once

#include "emulator/nvptx/driver/driver.h"

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#pragma GCC visibility push(hidden)

namespace emulator::nvptx
{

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
  point recorded;
  /* When it was reached.  Null unless it was made with timing.  */
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

enum class memory_kind
{
  device,
  pinned,
  /* Part of a module.  */
  variable
};

struct allocation
{
  char *start;
  size_t size;
  memory_kind kind;
  context *owner;
};

struct driver_state
{
  std::mutex lock;
  /* Signalled when an operation has finished.  */
  std::condition_variable progress;

  hardware machine;
  handle_counts live{};
  copy_counts copies{};

  /* A handle is the address of its object, which is never freed.  */
  std::list<context> contexts;
  std::list<stream> streams;
  std::list<event> events;

  /* The streams that are not both destroyed and finished.  */
  std::list<stream *> active_streams;
  std::map<uintptr_t, allocation> allocations;
};

driver_state &state ();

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

/* The object in ALL that HANDLE stands for, or null.  */
template <typename T>
T *
find_handle (std::list<T> &all, const void *handle)
{
  for (auto it = all.rbegin (); it != all.rend (); ++it)
    if (&*it == handle)
      return &*it;
  return nullptr;
}

/* In contexts.cc.  */
context *current_context ();
context *find_context (CUcontext);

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

/* In modules.cc.  */
void destroy_modules (context *owner);

/* In memory.cc.  Running out gives null.  */
char *allocate (context *owner, size_t size, memory_kind);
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

} // namespace emulator::nvptx

#pragma GCC visibility pop
