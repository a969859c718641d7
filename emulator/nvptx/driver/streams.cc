/* Streams, their implicit order with the default stream, and events.  */

#include "base/inheritance.h"
#include "emulator/nvptx/driver/state.h"

#include <pthread.h>
#include <thread>

namespace emulator::nvptx
{

static bool
reached (point p)
{
  return !p.on || p.on->finished >= p.count;
}

static bool
can_start (const stream &s)
{
  if (s.pending.empty ())
    return false;
  if (s.owner->error)
    return true;
  if (s.held || (s.lagging && s.finished + 1 == s.submitted))
    return false;
  for (point p : s.pending.front ().after)
    if (!reached (p))
      return false;
  return true;
}

static void run_stream (stream *);

static void
wake (stream &s)
{
  if (!s.has_thread)
    {
      s.has_thread = true;
      const gomp::starting_driver_threads meanwhile;
      std::thread (run_stream, &s).detach ();
    }
  s.work_ready.notify_one ();
}

/* Passes every mark that is due, so that an event fires at the same moment as
   the work before it, and wakes the streams that have more to do.  */
static void
settle ()
{
  for (bool passed = true; passed;)
    {
      passed = false;
      for (stream *s : state ().active_streams)
        while (can_start (*s) && !s->pending.front ().body)
          {
            s->pending.pop_front ();
            s->finished++;
            passed = true;
          }
    }

  for (stream *s : state ().active_streams)
    if (can_start (*s) || (s->destroyed && s->has_thread))
      wake (*s);
  state ().active_streams.remove_if (
      [] (stream *s) { return s->destroyed && s->pending.empty (); });
  state ().progress.notify_all ();
}

static void
run_stream (stream *s)
{
  become_device_thread ("libgomp-stream");
  std::unique_lock lock (state ().lock);
  while (!s->destroyed || !s->pending.empty ())
    {
      if (!can_start (*s))
        {
          const std::chrono::milliseconds lag (machine ().lag_ms);
          if (!s->lagging || !lag.count ())
            s->work_ready.wait (lock);
          else if (s->work_ready.wait_for (lock, lag)
                   == std::cv_status::timeout)
            s->lagging = false;
          continue;
        }
      /* After a fault, only the callbacks are left to do.  */
      if (const operation &next = s->pending.front ();
          !s->owner->error || next.is_callback)
        {
          const std::chrono::microseconds delay (machine ().delay_us);
          lock.unlock ();
          std::this_thread::sleep_for (delay);
          next.body ();
          lock.lock ();
        }
      s->pending.pop_front ();
      s->finished++;
      settle ();
    }
}

/* Adds the end of S to POINTS, and lets it be reached.  */
static void
depend_on (std::vector<point> &points, stream &s)
{
  s.lagging = false;
  if (!s.pending.empty ())
    points.push_back ({ &s, s.submitted });
}

/* The work that a query of S, or a wait for it, is about.  */
static std::vector<point>
covered_by (stream &s)
{
  std::vector<point> points;
  if (&s != s.owner->default_stream)
    depend_on (points, s);
  else
    for (stream *other : state ().active_streams)
      if (other->owner == s.owner && other->blocking)
        depend_on (points, *other);
  return points;
}

static void
append (stream &s, std::function<void ()> body, timing when,
        const std::vector<point> &after)
{
  operation next{ covered_by (s), std::move (body) };
  std::ranges::copy (after, back_inserter (next.after));
  if (s.blocking)
    depend_on (next.after, *s.owner->default_stream);
  s.pending.push_back (std::move (next));
  s.submitted++;
  s.lagging = when == timing::late;
  if (s.lagging && machine ().lag_ms)
    wake (s);
  settle ();
}

void
submit (stream &s, std::function<void ()> body, timing when)
{
  append (s, std::move (body), when, {});
}

static void
await (call &this_call, const std::vector<point> &points)
{
  settle ();
  for (point p : points)
    while (!reached (p))
      state ().progress.wait (this_call.lock);
}

CUresult
drain (call &this_call, stream &s)
{
  await (this_call, covered_by (s));
  return s.owner->error;
}

CUresult
drain (call &this_call, context &c)
{
  std::vector<point> points;
  for (stream *s : state ().active_streams)
    if (s->owner == &c)
      depend_on (points, *s);
  await (this_call, points);
  return c.error;
}

CUresult
quiesce (call &this_call, context &c)
{
  c.quiescing++;
  const CUresult error = drain (this_call, c);
  c.quiescing--;
  state ().progress.notify_all ();
  return error;
}

stream *
make_stream (context *owner, bool blocking)
{
  stream &s = state ().streams.add ();
  s.owner = owner;
  s.blocking = blocking;
  state ().active_streams.push_back (&s);
  return &s;
}

void
destroy_streams (context *owner)
{
  for (stream *s : state ().active_streams)
    s->destroyed |= s->owner == owner;
  for (event &e : state ().events)
    e.destroyed |= e.owner == owner;
  settle ();
}

/* The live stream of any context that HANDLE stands for, or null.  */
static stream *
find_stream (CUstream handle)
{
  context *current = current_context ();
  stream *s = handle    ? state ().streams.find (handle)
              : current ? current->default_stream
                        : nullptr;
  return s && !s->destroyed ? s : nullptr;
}

static CUresult
bad_stream (CUstream handle)
{
  return handle               ? invalid_handle
         : current_context () ? CUDA_ERROR_CONTEXT_IS_DESTROYED
                              : invalid_context;
}

stream *
stream_for_work (const call &this_call, CUstream handle)
{
  stream *s = find_stream (handle);
  return s && s->owner == this_call.current ? s : nullptr;
}

static void
set_held (CUstream handle, bool held)
{
  std::lock_guard guard (state ().lock);
  stream *s = find_stream (handle);
  if (!s)
    abort ();
  s->held = held;
  settle ();
}

void
hold (CUstream handle)
{
  set_held (handle, true);
}

void
release (CUstream handle)
{
  set_held (handle, false);
}

CUresult
cuStreamCreate (CUstream *handle, unsigned flags)
{
  ENTER (context);
  REFUSE_IF (flags > CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
  *handle = reinterpret_cast<CUstream> (
      make_stream (this_call.current, flags == CU_STREAM_DEFAULT));
  state ().live.streams++;
  return CUDA_SUCCESS;
}

/* Does not wait.  The stream's work still gets done.  */
CUresult
cuStreamDestroy_v2 (CUstream handle)
{
  ENTER (driver);
  stream *s = handle ? find_stream (handle) : nullptr;
  REFUSE_IF (!s, invalid_handle);
  s->destroyed = true;
  state ().live.streams--;
  settle ();
  return s->owner->error;
}

CUresult
cuStreamGetFlags (CUstream handle, unsigned *flags)
{
  ENTER (driver);
  stream *s = find_stream (handle);
  REFUSE_IF (!s, bad_stream (handle));
  *flags = s->blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  return CUDA_SUCCESS;
}

CUresult
cuStreamQuery (CUstream handle)
{
  ENTER (driver);
  stream *s = find_stream (handle);
  REFUSE_IF (!s, bad_stream (handle));
  if (covered_by (*s).empty ())
    return s->owner->error;
  settle ();
  return CUDA_ERROR_NOT_READY;
}

CUresult
cuStreamSynchronize (CUstream handle)
{
  ENTER (driver);
  stream *s = find_stream (handle);
  REFUSE_IF (!s, bad_stream (handle));
  return drain (this_call, *s);
}

CUresult
cuStreamAddCallback (CUstream handle, CUstreamCallback callback, void *data,
                     unsigned flags)
{
  ENTER (context);
  stream *s = stream_for_work (this_call, handle);
  REFUSE_IF (!s, invalid_handle);
  REFUSE_IF (flags, CUDA_ERROR_INVALID_VALUE);
  submit (*s, [=] {
    std::unique_lock lock (state ().lock);
    const CUresult error = s->owner->error;
    lock.unlock ();
    in_callback = true;
    callback (handle, error, data);
    in_callback = false;
  });
  s->pending.back ().is_callback = true;
  return CUDA_SUCCESS;
}

/* Unlike a callback, FUNCTION is not called after a fault.  */
CUresult
cuLaunchHostFunc (CUstream handle, void (*function) (void *), void *data)
{
  ENTER (context);
  stream *s = stream_for_work (this_call, handle);
  REFUSE_IF (!s, invalid_handle);
  submit (*s, [=] {
    in_callback = true;
    function (data);
    in_callback = false;
  });
  return CUDA_SUCCESS;
}

static event *
find_event (CUevent handle)
{
  event *e = state ().events.find (handle);
  return e && !e->destroyed ? e : nullptr;
}

/* The event may be of another context.  */
CUresult
cuStreamWaitEvent (CUstream waiter, CUevent handle, unsigned flags)
{
  ENTER (context);
  stream *s = stream_for_work (this_call, waiter);
  event *e = find_event (handle);
  REFUSE_IF (!s || !e, invalid_handle);
  REFUSE_IF (flags, CUDA_ERROR_INVALID_VALUE);
  append (*s, nullptr, timing::prompt, e->recorded);
  return CUDA_SUCCESS;
}

CUresult
cuEventCreate (CUevent *handle, unsigned flags)
{
  ENTER (context);
  event &e = state ().events.add () = event{ this_call.current, false, {}, {} };
  if (!(flags & CU_EVENT_DISABLE_TIMING))
    e.time = std::make_shared<std::chrono::steady_clock::time_point> ();
  *handle = reinterpret_cast<CUevent> (&e);
  state ().live.events++;
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy_v2 (CUevent handle)
{
  ENTER (driver);
  event *e = find_event (handle);
  REFUSE_IF (!e, invalid_handle);
  e->destroyed = true;
  state ().live.events--;
  return e->owner->error;
}

CUresult
cuEventRecord (CUevent handle, CUstream on)
{
  ENTER (context);
  stream *s = stream_for_work (this_call, on);
  event *e = find_event (handle);
  REFUSE_IF (!s || !e || e->owner != s->owner, invalid_handle);
  if (e->time)
    submit (
        *s, [time = e->time] { *time = std::chrono::steady_clock::now (); },
        timing::prompt);
  else
    submit (*s, nullptr);
  e->recorded = { { s, s->submitted } };
  return CUDA_SUCCESS;
}

CUresult
cuCtxRecordEvent (CUcontext owner, CUevent handle)
{
  ENTER (context);
  event *e = find_event (handle);
  REFUSE_IF (!e || e->owner != find_context (owner) || e->time, invalid_handle);
  e->recorded.clear ();
  for (stream *s : state ().active_streams)
    if (s->owner == e->owner)
      depend_on (e->recorded, *s);
  settle ();
  return CUDA_SUCCESS;
}

CUresult
cuEventQuery (CUevent handle)
{
  ENTER (driver);
  event *e = find_event (handle);
  REFUSE_IF (!e, invalid_handle);
  return std::ranges::all_of (e->recorded, reached) ? e->owner->error
                                                    : CUDA_ERROR_NOT_READY;
}

CUresult
cuEventSynchronize (CUevent handle)
{
  ENTER (driver);
  event *e = find_event (handle);
  REFUSE_IF (!e, invalid_handle);
  await (this_call, std::vector (e->recorded));
  return e->owner->error;
}

CUresult
cuEventElapsedTime (float *milliseconds, CUevent first, CUevent second)
{
  ENTER (context);
  event *from = find_event (first), *to = find_event (second);
  for (event *e : { from, to })
    {
      REFUSE_IF (!e || !e->time || e->recorded.empty (), invalid_handle);
      REFUSE_IF (!std::ranges::all_of (e->recorded, reached),
                 CUDA_ERROR_NOT_READY);
    }
  *milliseconds
      = std::chrono::duration<float, std::milli> (*to->time - *from->time)
            .count ();
  return CUDA_SUCCESS;
}

CUresult
cuEventElapsedTime_v2 (float *milliseconds, CUevent first, CUevent second)
{
  return cuEventElapsedTime (milliseconds, first, second);
}

} // namespace emulator::nvptx
