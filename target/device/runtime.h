/* The process's devices, and who is in charge of them.  We are, for OpenMP and
   OpenACC alike, unless the way in which we were loaded rules that out.  */

#ifndef GOMP_TARGET_DEVICE_RUNTIME_H
#define GOMP_TARGET_DEVICE_RUNTIME_H

#include "target/device/device.h"

namespace gomp::target
{

/* If not, the devices are libgomp's for good.  The first call loads the plugins
   and counts the devices.  */
bool in_charge ();

/* Whether that has been called, and was false.  */
bool has_declined ();

/* Whether a kernel that is running now was launched by libgomp.  */
bool stock_in_charge ();

/* Empty unless in_charge has been true.  The rest need it to be.  */
std::span<device *const> devices ();

/* Whether any of them has data_environment::stock_defers_regions.  */
bool stock_defers_regions ();

int default_device ();

/* The program is making NUMBER a task's default device.  */
void note_default_device (int64_t number);

/* NUMBER, unless it stands for the default device.  */
int named_device (int number);

/* Whether a routine's device NUMBER means the host.  */
bool is_host (int number);

/* The device that a routine calls NUMBER, or that a construct has in its
   CLAUSE, ready for use.  Null means the host or a device that is not there;
   the second is fatal if offloading is mandatory.  The last argument is as for
   device::prepare.  */
device *device_for_routine (int number, const std::optional<host_uses> & = {});
device *device_for_construct (int clause, const host_uses &);

/* The device NUMBER if OpenMP has it running, and otherwise null.  It is not
   prepared, so this is for a call that needs only what is on it already.  */
device *running_device (int number);

/* Fatal if offloading is mandatory, with a message that ends in REASON.  */
void allow_fallback (const char *reason);

} // namespace gomp::target

#endif
