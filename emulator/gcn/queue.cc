#include "emulator/gcn/queue.h"
#include "base/inheritance.h"

namespace emulator::gcn
{

queue::queue (machine &m, unsigned gpu, const ring &r, processor_maker *make,
              std::function<void (const fault &)> on_fault)
    : host (m), gpu (gpu), packets (r),
      space (m.ram, gpu, m.config.caches ? &m.caches : nullptr),
      m_doorbell{ std::atomic_ref (*r.doorbell) },
      m_on_fault (std::move (on_fault)), m_processor (make (*this))
{
  m_doorbell.word = doorbell::silent;
  const gomp::starting_driver_threads meanwhile;
  host.doorbells.attach ();
  try
    {
      m_thread = std::thread (
          [this] { run_thread ("libgomp-queue", [this] { serve (); }); });
    }
  catch (...)
    {
      host.doorbells.detach ();
      throw;
    }
}

queue::~queue ()
{
  m_stopped = true;
  m_doorbell.word = 0;
  host.doorbells.poll ();
  m_thread.join ();
  m_processor = nullptr;
  host.doorbells.detach ();
}

void
queue::suspend (bool suspended)
{
  m_suspended = suspended;
}

void
queue::checkpoint ()
{
  for (backoff pace; m_suspended && !m_stopped;)
    pace.pause ();
  if (m_stopped)
    throw stopped ();
}

void
queue::wait_until (const std::function<bool ()> &done)
{
  for (backoff pace;; pace.pause ())
    {
      checkpoint ();
      space.refresh ();
      if (done ())
        return;
    }
}

void
queue::delay ()
{
  u64 end = nanoseconds () + host.config.delay_us * u64 (1000);
  for (backoff pace; nanoseconds () < end; pace.pause ())
    checkpoint ();
}

void
queue::serve ()
{
  std::atomic_ref write_index (*packets.write_index);
  for (u64 next = std::atomic_ref (*packets.read_index);;)
    {
      /* Several threads may ring, in any order, so the value that they store
         says less than the write index does.  */
      checkpoint ();
      host.doorbells.await (m_doorbell);
      for (u64 end = write_index; next < end;)
        {
          checkpoint ();
          space.refresh ();
          next = m_processor->process (next);
        }
      space.forget ();
    }
}

void
queue::run_thread (const char *name, const std::function<void ()> &work)
{
  become_device_thread (name);
  try
    {
      work ();
    }
  catch (const fault &f)
    {
      if (m_stopped.exchange (true))
        return;
      report (format ("GPU %u: %s", gpu, f.message.c_str ()));
      m_on_fault (f);
    }
  catch (const stopped &)
    {
      return;
    }
}

} // namespace emulator::gcn
