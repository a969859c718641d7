/* What a running kernel tells the host: text, and its exit status.

   The driver's own printf knows fewer formats than C has, drops the oldest
   lines when its buffer is full, and speaks only at some of its waits.  GCC's
   device libraries turn exit and STOP into abort.  So an image's calls of these
   go to ptx/runtime/console.ptx, which writes to a ring in the host's memory,
   and waits while that is full.

   A message is a format, with each argument's bytes after the character that
   takes it, and a string's text after its address.  It travels five bytes to a
   word.  The rest of the word tells which message it belongs to and whether it
   is the last, so lanes need no lock, and their lines do not mix.  */

#ifndef GOMP_PLUGIN_NVPTX_CONSOLE_H
#define GOMP_PLUGIN_NVPTX_CONSOLE_H

#include "base/periodic-thread.h"
#include "plugin/nvptx/context.h"

#include <unordered_map>

namespace gomp::plugin::nvptx
{

/* The reader of one device's ring.  Any thread may call any member, but images
   are loaded one at a time.  M_LOCK is held while printing.  */
class console
{
public:
  /* The value of the device's variable of this name.  */
  struct addresses
  {
    static constexpr const char *variable = "__gomp_console";
    CUdeviceptr ring, counters;
  };

  struct troubles
  {
    bool heap_was_full, stack_overflowed;
  };

  explicit console (const context &);
  console (const console &) = delete;
  ~console ();

  /* Makes the ring, the first time.  Code that PRINTS may fill it.  */
  result<addresses> open (bool prints);

  void
  stop_printer ()
  {
    m_printer.stop ();
  }

  /* Prints every message that a kernel has completed.  */
  void flush ();

  /* Likewise after a fault, which may have left gaps.  Gives the exit status,
     if a kernel has ended the program.  */
  std::optional<int> salvage ();

  /* What any kernel has run out of.  */
  troubles noted () const;

private:
  struct ring;

  bool read (bool skip_gaps);
  void receive (uint64_t word, std::string &output);
  bool attend ();

  const context &m_context;
  addresses m_addresses = {};
  std::atomic<ring *> m_ring = nullptr;

  std::mutex m_lock;
  uint32_t m_next = 0;
  std::unordered_map<uint32_t, std::string> m_unfinished;
  std::optional<int> m_exit_status;
  std::string m_farewell;

  /* It reads for kernels whose waiter is inside the driver.  */
  periodic_thread m_printer;
};

} // namespace gomp::plugin::nvptx

#endif
