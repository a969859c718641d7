/* The profile that is printed at exit.  Its size does not grow with the length
   of the run.  One thread at a time may use it.  */

#ifndef GOMP_TRACE_SUMMARY_H
#define GOMP_TRACE_SUMMARY_H

#include "trace/overlap.h"

#include <map>
#include <string>
#include <tuple>

namespace gomp::trace
{

class summary
{
public:
  /* An array is pointed out if it is this large and goes one way this often. */
  static constexpr size_t large_array = 64 << 10, many_copies = 10;
  static constexpr size_t most_arrays = 4096;

  void add (const event &, interval when);

  /* A thread was in the runtime, for a call that was new if FIRST.  */
  void add_call (interval when, bool first);

  /* Empty if no device has done anything.  */
  std::string text (const std::string &process);

private:
  struct tally
  {
    uint64_t count = 0, bytes = 0;
    instant time = 0, longest = 0;
    /* Of the first.  */
    std::string source;
    bool one_lane = false;
    /* Of the last.  */
    std::string mapping, remark;
    /* Its pointers may dangle.  */
    event last = {};
    /* Each ran a region of the program's on one thread or worker.  */
    bool is_serial = true;

    void add (const event &, instant length);
  };

  struct array
  {
    tally copies;
    uint64_t uploads = 0;
    std::string name;
  };

  /* The device's type and number, what it did, and the kernel or else the
     source line.  */
  using subject = std::tuple<int, int, kind, std::string>;

  void add_array_copy (const event &, instant length);
  std::string table (kind first, kind last) const;
  std::string host_time ();
  std::string losses () const;

  std::map<subject, tally> m_work;
  /* By the host's address, and the size.  */
  std::map<std::pair<const void *, size_t>, array> m_arrays;
  overlap m_overlap;
  uint64_t m_calls = 0;
};

} // namespace gomp::trace

#endif
