#include "target/transfer/async-queue.h"
#include "base/stack.h"
#include "target/check/checker.h"
#include "target/map/blocks.h"
#include "target/transfer/transfer.h"

#include <cstring>

namespace gomp::target
{

/* GCC passes firstprivate values as data to be copied in from the stack.  A
   source there can be read now, unless one of our queued downloads will write
   it.  Other memory may be pinned, and so may be written by the program's own
   streams.  */
bool
async_queue::can_read_now (const gomp_offload_copy &upload) const
{
  const range source = range::of (as_address (upload.src), upload.size);
  if (!callers_frames ().contains (source))
    return false;
  std::lock_guard guard (m_env.lock);
  return std::ranges::none_of (m_env.awaited_downloads, [&] (const auto &each) {
    return each.second.overlaps (source);
  });
}

status
async_queue::send (copy_list &uploads, const copy_list &downloads)
{
  bool as_one = m_env.settings.target_merge;
  (void)uploads.for_each_upload (
      [&] (const gomp_offload_copy &copy, bool temporary) {
        as_one = as_one && copy.size <= small_copy
                 && (temporary || can_read_now (copy));
        return status ();
      });

  if (as_one)
    {
      uploads.prepare_uploads (true, true);
      for (const gomp_offload_copy &copy : uploads.copies ())
        GOMP_CHECK (upload_temporary (copy));
    }
  else
    GOMP_CHECK (uploads.for_each_upload (
        [&] (const gomp_offload_copy &copy, bool temporary) {
          return temporary ? upload_temporary (copy) : upload (copy);
        }));
  return downloads.for_each_download (
      [&] (const gomp_offload_copy &copy) { return download (copy); });
}

status
async_queue::upload (const gomp_offload_copy &copy)
{
  return m_env.calls.openacc_async_host2dev (m_env.ord, copy.dst, copy.src,
                                             copy.size, handle)
             ? status ()
             : copy_failure (copy, "host", "dev");
}

status
async_queue::upload_temporary (const gomp_offload_copy &copy)
{
  constexpr size_t chunk_size = 64 << 10;

  std::lock_guard guard (m_lock);
  if (copy.size > m_capacity - m_used)
    {
      if (m_chunk)
        m_env.calls.openacc_async_queue_callback (
            handle, [] (void *chunk) { delete[] static_cast<char *> (chunk); },
            m_chunk.release ());
      m_capacity = std::max (chunk_size, copy.size);
      m_chunk = std::make_unique_for_overwrite<char[]> (m_capacity);
      m_used = 0;
    }
  const void *kept = std::memcpy (&m_chunk[m_used], copy.src, copy.size);
  m_used += copy.size;
  return upload ({ copy.dst, kept, copy.size });
}

status
async_queue::download (const gomp_offload_copy &copy)
{
  if (!m_env.calls.openacc_async_dev2host (m_env.ord, copy.dst, copy.src,
                                           copy.size, handle))
    return copy_failure (copy, "dev", "host");

  const range target = range::of (as_address (copy.dst), copy.size);
  std::lock_guard guard (m_env.lock);
  range &all = m_env.awaited_downloads.try_emplace (this, target).first->second;
  all = all.spanning (target);
  m_downloads++;
  return {};
}

/* The first COUNT downloads have landed.  */
void
async_queue::forget_downloads (uint64_t count)
{
  if (count == 0)
    return;
  std::lock_guard guard (m_env.lock);
  if (count == m_downloads)
    m_env.awaited_downloads.erase (this);
}

bool
async_queue::wait ()
{
  const uint64_t count = m_downloads;
  if (!m_env.calls.openacc_async_synchronize (handle))
    return false;
  forget_downloads (count);
  return true;
}

int
async_queue::test ()
{
  const uint64_t count = m_downloads;
  const int idle = m_env.calls.openacc_async_test (handle);
  if (idle > 0)
    forget_downloads (count);
  return idle;
}

status
async_queue::settle_for_checker ()
{
  int idle = 0;
  if (attend ([&] { return (idle = test ()) != 0; }))
    return idle > 0 ? status () : reported_failure ();
  unattended_work++;
  m_env.calls.openacc_async_queue_callback (
      handle, [] (void *) { unattended_work--; }, nullptr);
  return {};
}

void
async_queue::free_later (block *storage)
{
  using orphan = std::pair<data_environment *, block *>;
  m_env.calls.openacc_async_queue_callback (
      handle,
      [] (void *data) {
        const std::unique_ptr<orphan> due (static_cast<orphan *> (data));
        free_block (*due->first, due->second);
      },
      new orphan (&m_env, storage));
}

status
async_queue::close ()
{
  if (!m_env.calls.openacc_async_destruct (handle))
    return reported_failure ();
  forget_downloads (m_downloads);
  arguments.clear ();
  return {};
}

} // namespace gomp::target
