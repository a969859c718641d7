/* An OpenMP program for programs.cc.  It checks vectorised loops against the
   host, or with an argument follows a host pointer on the device.  */

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum
{
  count = 1000
};

struct results
{
  double quotients[count];
  short products[count];
  signed char narrow[count];
  long sum;
  int largest;
};

#pragma omp declare target
static __attribute__ ((noipa)) int
follow (uintptr_t address)
{
  return *(int *)address;
}

static void
compute (struct results *r)
{
  long sum = 0;
  int largest = 0;
#pragma omp parallel for simd reduction(+ : sum) reduction(max : largest)
  for (int i = 0; i < count; i++)
    {
      r->quotients[i] = (i - 300) / (i + 0.5);
      r->products[i] = i * i;
      r->narrow[i] = i % 3 ? i : -i;
      sum += (long)i << 25;
      largest = largest > (i ^ 600) ? largest : i ^ 600;
    }
  r->sum = sum;
  r->largest = largest;
}
#pragma omp end declare target

int
main (int argc, char **argv)
{
  static struct results host, device;
  uintptr_t stray = argc > 1 ? (uintptr_t)argv : 0;
  compute (&host);
#pragma omp target map(device)
  {
    compute (&device);
    if (stray)
      device.largest = follow (stray);
    printf ("%s\n", omp_is_initial_device () ? "host" : "device");
  }
  return memcmp (&host, &device, sizeof host) != 0;
}
