/* Probes of an NVIDIA GPU's memory that go behind the runtime's back.  */
#include "probe.h"

static const char cuda[] = "libcuda.so.1";

/* The runtime would empty its cache before it told.  */
double
device_free_mib (void)
{
  int (*get_info) (size_t *, size_t *)
      = driver_function (cuda, "cuMemGetInfo_v2");
  size_t available, total;
  REQUIRE (get_info (&available, &total) == 0);
  return available / (double)(1 << 20);
}

void
allocate_from_driver (size_t size)
{
  int (*allocate) (void **, size_t) = driver_function (cuda, "cuMemAlloc_v2");
  void *block;
  REQUIRE (allocate (&block, size) == 0);
}
