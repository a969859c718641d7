/* Device memory that is set aside for kernels beyond what stock gives them: a
   larger heap, and stacks for recursion.

   Other libraries cannot ask for it, so it is held as the cache is.  The first
   launch that may need a reserve takes it, at a size that falls with the
   device's free memory.  It goes back when no launch has needed it for about a
   second, when its size no longer suits the free memory, before that is
   reported, and before an allocation or a launch of ours fails.

   One kind waits: the driver resizes it only when the device is idle, and holds
   up all launches until then.  Only a thread of the program's can see that the
   device is idle, and that may not call us again.  So such a reserve goes back
   right after its kernel, but only a few times a second.  Once a launch has
   waited for it in vain, it stays.  */

#ifndef GOMP_PLUGIN_MEMORY_RESERVES_H
#define GOMP_PLUGIN_MEMORY_RESERVES_H

#include "base/status.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace gomp::plugin
{

/* The vendor's part.  These calls take turns, and never overlap.  Any thread
   may make them, so they must not use the standard stream if the program can.
 */
class reserve
{
public:
  explicit reserve (bool waits = false) : waits (waits) {}
  virtual ~reserve () = default;

  const bool waits;

  bool
  is_taken () const
  {
    return m_is_taken;
  }

  /* Whether one that waits is taken, and has not been asked back of late.  */
  bool
  may_go_again () const
  {
    return m_is_taken && clock::now () > m_kept_until.load ();
  }

  /* Sets aside up to MOST bytes, and tells how many.  Kernels may be running,
     and a lack of memory is no failure.  */
  virtual result<size_t> take (size_t most) = 0;

  /* No kernel is running.  Gives false if one has left a block in it.  */
  virtual result<bool> give_back () = 0;

private:
  friend class reserve_set;
  using clock = std::chrono::steady_clock;

  std::atomic<bool> m_is_taken = false, m_held_a_block = false;
  std::atomic<clock::time_point> m_last_needed, m_kept_until;
  std::atomic<size_t> m_offered = 0, m_bytes = 0;
};

/* Those of one device that are taken.  Any thread may call any member.  */
class reserve_set
{
public:
  /* The bytes to offer a reserve that now holds so many.  */
  using offer = std::function<size_t (size_t held)>;

  /* A launch shares this until it is on its queue.  Whoever gives reserves back
     holds it alone, and has seen that no kernel is running.  */
  std::shared_mutex launching;

  /* A launch needs WHICH.  Tells whether that should first go back, to be taken
     at another size.  */
  static bool note_need (reserve &which, const offer &);

  /* This does nothing if it is taken.  */
  status take (reserve &which, const offer &);

  enum class choice
  {
    all,
    /* Those that are idle or of the wrong size.  */
    unsuitable
  };

  /* One that waits goes only if MAY_WAIT agrees.  */
  status give_back (choice, const offer &,
                    const std::function<result<bool> ()> &may_wait);

  /* WHICH is about to be destroyed.  */
  void forget (reserve &which);

  bool empty ();
  bool any_for_sweeper ();
  size_t bytes ();

private:
  static bool is_wrong_size (const reserve &, const offer &);
  static bool is_unsuitable (const reserve &, const offer &);

  std::mutex m_lock;
  std::vector<reserve *> m_taken;
};

} // namespace gomp::plugin

#endif
