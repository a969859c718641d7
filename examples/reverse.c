/* Reverse offload: a running kernel asks the host for each of its inputs.
   Build it with gcc -fopenmp (for NVIDIA, with
   -foffload-options=nvptx-none=-march=sm_35 or later), and run it with
   gomp-run.  */

#include <omp.h>
#include <stdio.h>

#pragma omp requires reverse_offload

/* Only the host knows the answers.  */
static int
answer (int question)
{
  return omp_is_initial_device () ? 10 * question : 0;
}

int
main (void)
{
  int sum = 0, on_host = 1;
#pragma omp target map(tofrom : sum, on_host)
  {
    on_host = omp_is_initial_device ();
    int total = 0;
    for (int k = 1; k <= 4; k++)
      {
        int input = k;
#pragma omp target device(ancestor : 1) map(tofrom : input)
        input = answer (input);
        total += input;
      }
    sum = total;
  }

  printf (
      "reverse: the host's answers add up to %d (%s), asked for on the %s\n",
      sum, sum == 100 ? "right" : "WRONG", on_host ? "host" : "device");
  return sum != 100;
}
