/* The checker's own way to a device's memory.

   The runtime's synchronous copies wait for OpenACC's queues and the program's
   streams, which may in turn be waiting for this thread.  These wait for
   nothing.  A copy that fails is ignored, since the program's next fails too.
 */

#ifndef GOMP_TARGET_CHECK_DEVICE_ACCESS_H
#define GOMP_TARGET_CHECK_DEVICE_ACCESS_H

#include "base/range.h"
#include "libgomp-check.h"

#include <vector>

namespace gomp::target
{

struct data_environment;

class device_access
{
public:
  explicit device_access (data_environment &);

  check::device_half half () const;

  void *allocate (size_t size) const;
  void free (void *block) const;

  void read (void *to, range device) const;
  /* A copy of at most check::window_size bytes, until the next call.  */
  const unsigned char *view (range device) const;
  void write (range device, const void *from) const;
  void fill (range device, unsigned char value) const;

private:
  data_environment &m_env;
  decltype (&GOMP_OFFLOAD_check_half) m_half = nullptr;
  decltype (&GOMP_OFFLOAD_check_copy) m_copy = nullptr;
  /* The window, if the plugin has none.  */
  mutable std::vector<unsigned char> m_buffer;
};

} // namespace gomp::target

#endif
