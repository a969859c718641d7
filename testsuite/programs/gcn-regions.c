/* What is particular to OpenMP regions on an AMD GPU.  */
/* { dg-require-effective-target offload_target_amdgcn } */

#include "support/cases.h"
#include "support/child.h"
#include "support/openmp.h"

static void
say_goodbye (void)
{
  printf (" handler");
}

static void
exit_from_region (void)
{
  atexit (say_goodbye);
  printf ("host");
#pragma omp target
  if (on_device ())
    {
      printf (" device\n");
      exit (7);
    }
}

/* The team's idle threads call abort soon after, which must not count.  */
CASE (exit_status)
{
  /* { dg-output "^host device\[\r\n\]+ handler$" } */
  CHECK (status_of (exit_from_region) == 7);
}

CASE (abort_while_others_spin)
{
  /* { dg-shouldfail "the kernel aborts" } */
  /* { dg-output "libgomp: a kernel called abort .in kernel abort_while" } */
  int never = 0;
#pragma omp target parallel num_threads(2) map(never)
  {
    if (omp_get_thread_num () == 1 && on_device ())
      abort ();
    while (on_device () && !__atomic_load_n (&never, __ATOMIC_ACQUIRE))
      ;
  }
}

/* With REGIONS set, this is also how docs/gcn.md counts the runtime's calls. */
CASE (loop)
{
  const char *regions = getenv ("REGIONS");
  for (int i = regions ? atoi (regions) : 3; i > 0; i--)
    CHECK (increment (i) == i + 1);
}
