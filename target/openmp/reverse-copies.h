/* The copies of one reverse offload.

   Each goes on the launch's queue and is awaited before the next, which costs
   more than the call itself.  So there are as few as can be.

   - GCC keeps a construct's kinds in a static array that nothing writes, and
     its sizes too unless they vary.  Those are fetched once.
   - Most data is in the caller's frame, beside the array of addresses.  One
     copy fetches as much of the stack as the construct's last call needed.  The
     caller has been waiting since before that copy, so it is as good as a later
     one.  Other bytes are fetched with it, but never used or written.
   - Data of that span goes back only if it has changed, and in one copy with
     any that it touches.  If only a few words have changed, the kernel is asked
     to store those itself, and there is no copy.

   Threads: the one that serves the kernel.  */

#ifndef GOMP_TARGET_OPENMP_REVERSE_COPIES_H
#define GOMP_TARGET_OPENMP_REVERSE_COPIES_H

#include "target/map/data-environment.h"
#include "target/map/kinds.h"

namespace gomp::target
{

class reverse_copies
{
public:
  reverse_copies (data_environment &env, goacc_asyncqueue *queue,
                  std::pmr::memory_resource *arena)
      : m_env (env), m_queue (queue), m_arena (arena), m_changed (arena),
        m_replies (arena)
  {
  }

  /* Fetches the three device arrays of COUNT entries, with one wait.  */
  result<map_list> fetch_maps (size_t count, uintptr_t addresses,
                               uintptr_t sizes, uintptr_t kinds);

  status read (range device, void *host);

  /* What is written reaches the kernel only after finish.  */
  status write (range device, const void *host);
  status finish ();

private:
  bool start_read (range device, void *host);
  bool read_from_span (range device, void *host);
  status send (range device, const void *host);
  void note_replies (range device, const char *before, const char *after);
  status send_changes ();
  status await (bool started, range device, const char *way);
  bool is_constant (uintptr_t array) const;
  std::tuple<size_t, uintptr_t, uintptr_t> construct () const;

  data_environment &m_env;
  goacc_asyncqueue *const m_queue;
  std::pmr::memory_resource *const m_arena;

  map_list m_maps;
  uintptr_t m_addresses = 0, m_sizes = 0, m_kinds = 0;
  /* The block that holds the caller's stack, or nothing if that is unknown.  */
  range m_stacks;
  /* The parts of it that were fetched, that have been needed, and that differ
     from M_BYTES as those were fetched.  */
  range m_span, m_needed;
  std::pmr::vector<range> m_changed;
  /* The words of M_CHANGED that differ, if it is as simple as that.  */
  std::pmr::vector<gomp_offload_reply> m_replies;
  bool m_may_reply = true;
  char *m_bytes = nullptr;
};

} // namespace gomp::target

#endif
