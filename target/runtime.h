/* The process's devices, and who is in charge of them.

   We are, unless the program uses OpenACC on a GPU, which only libgomp's device
   layer serves.  Data must be present to both models, so from then on libgomp
   gets every OpenMP call too; handover.cc passes it what is mapped by then.  */

#ifndef GOMP_TARGET_RUNTIME_H
#define GOMP_TARGET_RUNTIME_H

#include "target/device.h"

namespace gomp::target
{

/* While one of these is true, the devices stay ours.  If it is false, they are
   libgomp's for good.  The first loads the plugins and counts the devices.

   It must not be held while the program's own code runs, as in a task, except
   for a kernel and what that calls.  It may move between threads.  */
class claim
{
public:
  claim ();
  claim (const claim &) = delete;
  ~claim ();

  explicit
  operator bool () const
  {
    return m_held;
  }

private:
  bool m_held;
};

/* Marks the calling thread as running a host function for a kernel.  */
class host_call_scope
{
public:
  host_call_scope ();
  host_call_scope (const host_call_scope &) = delete;
  ~host_call_scope ();
};

/* Whether a kernel that is running now was launched by libgomp.  */
bool stock_in_charge ();

/* Empty until the first claim.  */
std::span<device *const> devices ();

/* The rest need a claim.  */

int default_device ();

/* Whether a routine's device NUMBER means the host.  */
bool is_host (int number);

/* The device that a routine calls NUMBER, or that a construct has in its
   CLAUSE, ready for use.  Null means the host or a device that is not there;
   the second is fatal if offloading is mandatory.  */
device *device_for_routine (int number);
device *device_for_construct (int clause);

/* Fatal if offloading is mandatory, with a message that ends in REASON.  */
void allow_fallback (const char *reason);

} // namespace gomp::target

#endif
