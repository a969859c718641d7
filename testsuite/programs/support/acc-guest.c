/* The library of target-openacc.c.  */

#include <openacc.h>

/* Adds one to each of COUNT values, which must be on the device.  */
void
guest_increment (int *values, int count)
{
#pragma acc parallel loop present(values[0 : count]) num_gangs(1)
  for (int i = 0; i < count; i++)
    values[i] += !acc_on_device (acc_device_host);
}
