/* A file of Chrome trace events.  It is whole JSON after every write, so it
   stays valid however the process ends.  One thread at a time may use it.  */

#ifndef GOMP_TRACE_JSON_FILE_H
#define GOMP_TRACE_JSON_FILE_H

#include "base/status.h"

#include <string_view>
#include <sys/types.h>

namespace gomp::trace
{

/* TEXT as a JSON string.  A byte that is not UTF-8 becomes U+FFFD.  */
std::string json_string (std::string_view text);

/* PATH with ".NUMBER" before its extension.  */
std::string numbered_path (const std::string &path, long number);

class json_file
{
public:
  json_file () = default;
  json_file (const json_file &) = delete;
  ~json_file ();

  /* If another process is writing PATH, our own number goes into the name.  If
     one has written it, that file gets its number.  */
  status open (const std::string &path);

  /* Adds OBJECT to the events.  It may wait in a small buffer until flush.  */
  void add (const std::string &object);

  /* If the file cannot grow, this says so and later events are dropped.  */
  void flush ();

private:
  bool write_with_ending (std::string text);
  void give_up ();

  int m_file = -1;
  std::string m_path, m_pending;
  /* Where the events end and the closing brackets begin.  */
  off_t m_end = 0;
  bool m_empty = true;
};

} // namespace gomp::trace

#endif
