/* The kernel of job.h.  It is built twice as a shared library, with -fopenmp
   and with -fopenacc, for the sake of the image that each registers.  */

#include "testsuite/gcn/gcn-job.h"

#include <stdlib.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#pragma omp requires reverse_offload
#pragma omp declare target
char variable[GCN_JOB_VARIABLE_SIZE]
    = { [0 ... GCN_JOB_VARIABLE_SIZE - 1] = GCN_JOB_VARIABLE_FILL };
#else
#pragma acc routine(write) seq
#pragma acc routine seq
#endif

/* Steps 2 to 4.  */
static void
wait_and_write (struct gcn_job *more)
{
  struct job *j = &more->common;
  __atomic_store_n (&j->started, 1, __ATOMIC_RELEASE);

  /* A sleeping wavefront costs the emulator nothing.  The host's assembler sees
     this too.  */
  while (__atomic_load_n (&j->held, __ATOMIC_ACQUIRE))
    __asm__ volatile (".ifdef .amdgcn.gfx_generation_number\n"
                      "s_sleep 64\n"
                      ".endif");

  for (unsigned i = 0; i < more->lines; i++)
    {
      char line[] = { '0' + i % 10, '\n' };
      if (write (STDOUT_FILENO, line, sizeof line) < 0)
        abort ();
    }
  if (more->traps)
    __builtin_trap ();
  if (more->exits)
    exit (more->code);
  if (j->aborts)
    abort ();

  if (j->src)
    __builtin_memcpy (j->dst, j->src, j->size);
  else if (j->size)
    __builtin_memset (j->dst, j->fill, j->size);
}

#ifdef _OPENMP
#pragma omp end declare target

void
run_job (struct gcn_job *more)
{
#pragma omp target is_device_ptr(more)
  if (omp_get_team_num () == 0)
    {
      struct job *j = &more->common;
      volatile unsigned on_stack = j->fill;
      wait_and_write (more);

      long *counter = j->counter;
      for (unsigned i = 0; i < j->host_calls; i++)
        {
#pragma omp target device(ancestor : 1) map(tofrom : counter[0 : 1])
          ++*counter;
        }
      if (on_stack != j->fill)
        j->stack_damaged = 1;
      __atomic_store_n (&j->finished, 1, __ATOMIC_RELEASE);
    }
}
#else
void
run_job (struct gcn_job *more)
{
#pragma acc serial deviceptr(more)
  {
    wait_and_write (more);
    __atomic_store_n (&more->common.finished, 1, __ATOMIC_RELEASE);
  }
}
#endif
