/* Reverse offload.  Every call must reach the host exactly once.  */
/* { dg-library callshost ../support/calls-host.c } */

#pragma omp requires reverse_offload

#include "../support/cases.h"
#include "../support/openmp.h"
#include <dlfcn.h>

/* Has the library's kernel call the host CALLS times.  */
static void
library_calls_host (int calls)
{
  void *library = dlopen ("libcallshost.so", RTLD_NOW);
  CHECK (library);
  int (*library_calls) (int) = dlsym (library, "library_calls");
  CHECK (library_calls && library_calls (calls) == calls);
}

/* An ancestor region that does not map this uses the host's own copy.  */
static int host_calls[64];
#pragma omp declare target enter(host_calls)

/* Runs a kernel that calls the host CALLS times, counting in slot SLOT of
   host_calls, and checks the value that goes back and forth.  */
static void
call_host (int slot, int calls)
{
  int total = 0;
#pragma omp target map(from : total)
  {
    int n = 0, where = slot;
    for (int k = 0; k < calls; k++)
      {
#pragma omp target device(ancestor : 1) map(tofrom : n) map(to : where)
        {
          n++;
          __atomic_fetch_add (&host_calls[where], 1, __ATOMIC_RELAXED);
        }
      }
    total = n * on_device ();
  }
  CHECK (total == calls);
}

/* The host needs the device's lock to serve a call, while another thread keeps
   taking it to map and unmap.  */
CASE (while_mapping)
{
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num () == 0)
    call_host (0, 500);
  else
    for (int k = 0; k < 2000; k++)
      {
        int block[64] = { k };
#pragma omp target enter data map(to : block)
        CHECK (omp_target_is_present (block, omp_get_default_device ()));
#pragma omp target exit data map(delete : block)
      }
  CHECK (host_calls[0] == 500);
}

CASE (second_library)
{
  library_calls_host (5);
  call_host (0, 7);
  library_calls_host (3);
  CHECK (host_calls[0] == 7);
}

CASE (code_as_compiled)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  /* { dg-set-target-env-var GOMP_NVPTX_REWRITE off } */
  call_host (0, 7);
  library_calls_host (3);
  CHECK (host_calls[0] == 7);
}

CASE (many_teams)
{
  int replies[64];
#pragma omp target teams distribute parallel for num_teams(16) thread_limit(4) \
    map(from : replies)
  for (int i = 0; i < 64; i++)
    {
      int n = i, where = i;
      for (int k = 0; k < 3; k++)
        {
#pragma omp target device(ancestor : 1) map(tofrom : n) map(to : where)
          {
            n += 100;
            __atomic_fetch_add (&host_calls[where], 1, __ATOMIC_RELAXED);
          }
        }
      replies[i] = n * on_device ();
    }
  for (int i = 0; i < 64; i++)
    CHECK (replies[i] == i + 300 && host_calls[i] == 3);
}

CASE (two_kernels)
{
#pragma omp parallel for num_threads(2)
  for (int slot = 0; slot < 2; slot++)
    for (int round = 0; round < 4; round++)
      call_host (slot, 50 + slot);
  CHECK (host_calls[0] == 200 && host_calls[1] == 204);
}

CASE (two_kernels_of_two_images)
{
  library_calls_host (1);
#pragma omp parallel sections num_threads(2)
  {
    call_host (0, 200);
#pragma omp section
    library_calls_host (201);
  }
  CHECK (host_calls[0] == 200);
}

/* Nobody waits for the kernel when its calls arrive.  */
CASE (from_nowait)
{
#pragma omp target nowait
  for (int k = 0; k < 20 * on_device (); k++)
    {
#pragma omp target device(ancestor : 1)
      __atomic_fetch_add (&host_calls[0], 1, __ATOMIC_RELAXED);
    }
  CHECK (increment (1) == 2);
#pragma omp taskwait
  CHECK (host_calls[0] == 20);
}

/* More kernels than a GPU has hardware queues, with copies for each.  */
CASE (twelve_kernels)
{
#pragma omp parallel for num_threads(12)
  for (int slot = 0; slot < 12; slot++)
    call_host (slot, 5 + slot);
  for (int slot = 0; slot < 12; slot++)
    CHECK (host_calls[slot] == 5 + slot);
}

CASE (order_of_output)
{
  /* { dg-output "device\nhost\ndevice\n" } */
#pragma omp target
  {
    puts (on_device () ? "device" : "fallback");
#pragma omp target device(ancestor : 1)
    puts ("host");
    puts ("device");
  }
}
