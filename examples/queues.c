/* Two OpenACC queues fill an array each, and the second then adds them.
   Build it with gcc -fopenacc, and run it with gomp-run.  */

#include <openacc.h>
#include <stdio.h>

enum
{
  N = 1000
};

int
main (void)
{
  static int squares[N], odds[N];
  int on_host = 1;

#pragma acc data copyout(squares, on_host) create(odds)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      odds[i] = 2 * i + 1;

#pragma acc parallel loop async(2)
    for (int i = 0; i < N; i++)
      squares[i] = i * i;

    /* Queue 2 waits for queue 1, while the host goes on.  */
#pragma acc parallel loop wait(1) async(2)
    for (int i = 0; i < N; i++)
      {
        squares[i] += odds[i];
        if (i == 0)
          on_host = acc_on_device (acc_device_host);
      }
#pragma acc wait
  }

  int right = 0;
  for (int i = 0; i < N; i++)
    right += squares[i] == (i + 1) * (i + 1);
  printf ("queues: %d of %d squares are right, computed on the %s\n", right, N,
          on_host ? "host" : "device");
  return right != N;
}
