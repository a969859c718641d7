/* What the offload runtime costs an OpenACC program.  Usage: acc-overheads
   [ROW-PREFIX]  */
#include "probe.h"
#include <openacc.h>

enum
{
  SMALL = 1024,
  LAUNCHES = 200,
  CHUNKS = 16,
  CHUNK = 4 << 20
};
static float *v, *big;

static void
present_sync (void)
{
  float *x = v;
#pragma acc parallel loop present(x[ : SMALL])
  for (int i = 0; i < SMALL; i++)
    x[i] = i;
}

static void
present_async (void)
{
  float *x = v;
  for (int k = 0; k < LAUNCHES; k++)
    {
#pragma acc parallel loop present(x[ : SMALL]) async(1)
      for (int i = 0; i < SMALL; i++)
        x[i] = i + k;
    }
#pragma acc wait(1)
}

static void
copy_sync (void)
{
  float *x = v, before = x[7];
#pragma acc parallel loop copy(x[ : SMALL])
  for (int i = 0; i < SMALL; i++)
    x[i] += 1;
  REQUIRE (x[7] == before + 1);
}

/* Upload, compute and download 256 MiB of malloc'ed memory in chunks on four
   queues.  */
static void
pipeline (void)
{
  float before = big[CHUNKS * CHUNK - 1];
  for (int k = 0; k < CHUNKS; k++)
    {
      float *x = big + (size_t)k * CHUNK;
#pragma acc update device(x[ : CHUNK]) async(k % 4)
#pragma acc parallel loop present(x[ : CHUNK]) async(k % 4)
      for (int i = 0; i < CHUNK; i++)
        x[i] += 1;
#pragma acc update self(x[ : CHUNK]) async(k % 4)
    }
#pragma acc wait
  REQUIRE (big[CHUNKS * CHUNK - 1] == before + 1);
}

int
main (int argc, char **argv)
{
  only = argc > 1 ? argv[1] : "";
  int on_host = 1;
#pragma acc parallel num_gangs(1) copyout(on_host)
  on_host = acc_on_device (acc_device_host);
  REQUIRE (!on_host);

  v = calloc (SMALL, sizeof *v);
  latency ("acc_copy_sync", copy_sync, 1);
#pragma acc data copy(v[ : SMALL])
  {
    latency ("acc_present_sync", present_sync, 1);
    latency ("acc_present_async", present_async, LAUNCHES);
    present_async ();
  }
  REQUIRE (v[1] == LAUNCHES);

  if (wanted ("acc_pipeline"))
    {
      big = calloc (CHUNKS * CHUNK, sizeof *big);
#pragma acc data create(big[ : CHUNKS * CHUNK])
      bandwidth ("acc_pipeline_256m", pipeline, CHUNKS * CHUNK * sizeof *big);
    }
}
