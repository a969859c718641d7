#include "plugin/nvptx/console.h"

#include "base/backoff.h"
#include "base/host-output.h"
#include "plugin/nvptx/console-message.h"

#include <cstdio>
#include <sys/mman.h>
#include <utility>

namespace gomp::plugin::nvptx
{

using namespace std::chrono_literals;

namespace
{

enum ending : unsigned
{
  silent,
  stop_code,
  stop_text,
  error_stop_code,
  error_stop_text
};

} // namespace

struct console::ring
{
  static constexpr uint32_t size = 32768;

  /* A word that is not zero is waiting to be read.  */
  std::atomic<uint64_t> words[size];
  std::atomic<uint32_t> words_read;
  std::atomic<uint32_t> heap_was_full, stack_overflowed;
  /* A message has been completed since the last flush.  */
  std::atomic<uint32_t> has_news;
};

console::console (const context &home)
    : m_context (home),
      m_printer ("gomp-console", 50ms, [this] { return attend (); })
{
}

console::~console ()
{
  m_printer.stop ();
  if (m_addresses.counters)
    driver.cuMemFree (m_addresses.counters);
  if (ring *memory = m_ring)
    {
      driver.cuMemHostUnregister (memory);
      munmap (memory, sizeof *memory);
    }
}

/* The memory is our own, so that it outlasts a reset of the context and the
   driver's exit handler.  */
result<console::addresses>
console::open (bool prints)
{
  if (prints)
    GOMP_CHECK (m_printer.start ());
  if (m_addresses.ring)
    return m_addresses;
  if (!m_ring)
    {
      void *memory = mmap (nullptr, sizeof (ring), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (memory == MAP_FAILED)
        return failure ("out of host memory for the device's output");
      m_ring = static_cast<ring *> (memory);
    }

  /* The words reserved, the messages begun, and a copy of WORDS_READ.  */
  constexpr size_t counters_size = 3 * sizeof (uint32_t);
  if (!m_addresses.counters)
    GOMP_CHECK (CUDA (cuMemAlloc, &m_addresses.counters, counters_size));
  GOMP_CHECK (CUDA (cuMemsetD8, m_addresses.counters, 0, counters_size));
  GOMP_CHECK (CUDA (cuMemHostRegister, m_ring, sizeof (ring),
                    CU_MEMHOSTREGISTER_DEVICEMAP));
  GOMP_CHECK (CUDA (cuMemHostGetDevicePointer, &m_addresses.ring, m_ring, 0));
  return m_addresses;
}

/* What Fortran's library prints on the host.  */
static std::string
farewell (unsigned way, int status, const std::optional<std::string> &text)
{
  switch (way)
    {
    case stop_code:
      return format ("STOP %d\n", status);
    case stop_text:
      return text ? "STOP " + *text + '\n' : "";
    case error_stop_code:
      return format ("ERROR STOP %d\n", status);
    case error_stop_text:
      return "ERROR STOP " + text.value_or ("") + '\n';
    default:
      return "";
    }
}

void
console::receive (uint64_t word, std::string &output)
{
  constexpr unsigned payload = 5, unfinished = 1, last_of_text = 2;
  const uint32_t tag = word >> 8 * payload, kind = tag & 3;
  const auto entry = m_unfinished.try_emplace (tag - kind).first;
  entry->second.append (reinterpret_cast<const char *> (&word), payload);
  if (kind == unfinished)
    return;

  console_message message (entry->second);
  if (kind == last_of_text)
    output += message.expand ();
  else if (!m_exit_status)
    {
      /* Its format is "%d%d%.*s".  */
      const auto way = message.argument<unsigned> (2);
      m_exit_status = message.argument<int> (2);
      message.argument<int> (3);
      m_farewell = farewell (way, *m_exit_status, message.string (1));
    }
  m_unfinished.erase (entry);
}

/* Tells whether any word had arrived.  The caller holds M_LOCK.  */
bool
console::read (bool skip_gaps)
{
  ring *const memory = m_ring;
  if (!memory)
    return false;

  std::string output;
  const uint32_t first = m_next;
  for (; m_next - first < ring::size; m_next++)
    {
      std::atomic<uint64_t> &slot = memory->words[m_next % ring::size];
      const uint64_t word = slot.load (std::memory_order_acquire);
      if (!word && !skip_gaps)
        break;
      slot.store (0, std::memory_order_relaxed);
      if (word)
        receive (word, output);
    }
  if (m_next == first)
    return false;
  memory->words_read = m_next;

  if (skip_gaps || !output.empty ())
    {
      flush_fortran_output ();
      fwrite (output.data (), 1, output.size (), stdout);
      fflush (stdout);
    }
  if (skip_gaps)
    fputs (std::exchange (m_farewell, {}).c_str (), stderr);
  return true;
}

/* The messages may lie behind a word that a running kernel has reserved.  That
   kernel is about to write it, unless it has faulted.  */
void
console::flush ()
{
  ring *const memory = m_ring;
  if (!memory)
    return;
  std::lock_guard guard (m_lock);
  if (!memory->has_news || !memory->has_news.exchange (0))
    return;
  uint32_t end = m_next + ring::size;
  while (end != m_next && !memory->words[(end - 1) % ring::size])
    end--;
  for (backoff pace (false); int32_t (end - m_next) > 0 && pace.quiet () < 1s;)
    if (read (false))
      pace.restart ();
    else
      pace.pause ();
}

std::optional<int>
console::salvage ()
{
  std::lock_guard guard (m_lock);
  read (true);
  return m_exit_status;
}

console::troubles
console::noted () const
{
  const ring *memory = m_ring;
  return { memory && memory->heap_was_full,
           memory && memory->stack_overflowed };
}

/* A kernel that has printed may go on to fill the ring.  */
bool
console::attend ()
{
  auto poll = [this] {
    std::lock_guard guard (m_lock);
    return read (false);
  };
  if (poll ())
    for (backoff pace (false); pace.quiet () < 10ms; pace.pause ())
      if (poll ())
        pace.restart ();
  return !m_context.is_known_reset ();
}

} // namespace gomp::plugin::nvptx
