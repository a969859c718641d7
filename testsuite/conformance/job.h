/* The contract between the conformance suite and a backend's test kernel.  This
   file is C, so that real device code can include it.

   A job lives in memory that both the host and the device can reach.  Its
   address is the launch's argument array, whose first word is therefore SELF.
   Whatever the geometry, one thread of the kernel does this:

   1. If it is an OpenMP kernel, writes FILL to some bytes on its stack.
   2. Sets STARTED, and waits while HELD is set.
   3. If ABORTS is set, calls abort.
   4. Copies SIZE bytes from SRC to DST or, if SRC is null, sets them to FILL.
   5. If it is an OpenMP kernel, runs HOST_CALLS reverse-offload regions, each
      with the one clause map(tofrom: COUNTER[0:1]).
   6. Sets STACK_DAMAGED if the bytes of step 1 have changed.
   7. Sets FINISHED.

   HELD, STARTED and FINISHED are read with acquire and written with release
   order.  */

#ifndef GOMP_TESTSUITE_CONFORMANCE_JOB_H
#define GOMP_TESTSUITE_CONFORMANCE_JOB_H

struct job
{
  struct job *self;
  /* These three are device addresses.  */
  char *dst;
  const char *src;
  long *counter;
  unsigned long size;
  unsigned fill, host_calls, aborts;
  unsigned held, started, finished, stack_damaged;
};

#endif
