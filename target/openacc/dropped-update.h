/* Updates that GCC has emptied.

   GCC drops from an update each whole global variable that is declared for the
   device.  That shows only when nothing is left, and even then the direction is
   lost.  But until a device has run a region, nothing on it is worth fetching,
   and the update is there to give variables their first values.  So each
   declared variable that has a value on the host, and only zeros on the device,
   is then uploaded, with a warning.  A later update is only reported.  */

#ifndef GOMP_TARGET_OPENACC_DROPPED_UPDATE_H
#define GOMP_TARGET_OPENACC_DROPPED_UPDATE_H

#include "target/device/device.h"

namespace gomp::target::openacc
{

/* GPU is the calling thread's device.  */
void make_up_for_dropped_update (device &gpu);

} // namespace gomp::target::openacc

#endif
