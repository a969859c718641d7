/* The order of work within and between OpenACC's queues.  */

#include "../support/cases.h"
#include "../support/openacc.h"
#include <pthread.h>

CASE (queues)
{
  static int v[4][N];
#pragma acc data copy(v)
  {
    for (int round = 0; round < 10; round++)
      for (int queue = 0; queue < 4; queue++)
        for (int k = 0; k <= queue; k++)
          (round + k == 0 ? add_one_slowly : add_one) (v[queue], queue);
    acc_wait (2);
    CHECK (acc_async_test (2));
    acc_wait_all ();
    CHECK (acc_async_test_all ());
  }
  for (int queue = 0; queue < 4; queue++)
    check_all (v[queue], 10 * (queue + 1));
}

/* A scalar has the value that it had when its construct was met.  libgomp hands
   the plugin the address of a temporary on the caller's stack, which the next
   construct overwrites long before the queue comes to it.  */
CASE (firstprivate_is_captured)
{
  static int v[N], seen[N];
#pragma acc data copy(v, seen)
  {
    add_one_slowly (v, 1);
    for (int k = 0; k < 20; k++)
      {
#pragma acc parallel num_gangs(1) present(seen) firstprivate(k) async(1)
        seen[k] += k + acc_on_device (acc_device_not_host);
      }
    acc_wait (1);
  }
  for (int k = 0; k < 20; k++)
    CHECK (seen[k] == k + 1);
}

static int step;

/* GCC copies these both ways, though no clause names them.  */
static __attribute__ ((noipa)) void
add_unnamed (int *v, int amount)
{
  int table[8] = { [7] = amount };
#pragma acc kernels present(v[ : N]) async(1)
  v[0] += (amount + table[7] + step) * acc_on_device (acc_device_not_host);
}

/* Their downloads must not land on a later value, or in a dead frame.  */
CASE (unnamed_variables)
{
  static int v[N];
#pragma acc data copy(v)
  {
    add_one_slowly (v, 1);
    for (step = 1; step <= 4; step++)
      add_unnamed (v, 10 * step);
    acc_wait (1);
  }
  CHECK (v[0] == 1 + 210 && step == 5);
}

static void
twice (int *v, int queue)
{
#pragma acc parallel loop present(v[ : N]) num_gangs(2) async(queue)
  for (int i = 0; i < N; i++)
    v[i] *= 2;
}

/* Two queues wait for each other in turn, with a long tail behind the first
   wait.  */
CASE (wait_async)
{
  static int v[N], other[N];
#pragma acc data copy(v, other)
  {
    for (int round = 0; round < 3; round++)
      {
        add_one_slowly (v, 1);
#pragma acc wait(1) async(2)
        twice (v, 2);
        for (int k = 0; round == 0 && k < 100; k++)
          add_one (other, 2);
#pragma acc wait(2) async(1)
      }
#pragma acc wait(1)
  }
  check_all (v, ((1 * 2 + 1) * 2 + 1) * 2);
  check_all (other, 100);
}

/* A copy-out on queue OUT fills a host buffer that a copy-in on queue IN then
   reads.  Both are queued long before the first may run.  */
static void
relay (int out, int in)
{
  static int first[N], second[N], buffer[N];
#pragma acc data copyin(first) copy(second)
  {
    add_one_slowly (first, out);
    acc_memcpy_from_device_async (buffer, acc_deviceptr (first), sizeof buffer,
                                  out);
    acc_wait_async (out, in);
    acc_memcpy_to_device_async (acc_deviceptr (second), buffer, sizeof buffer,
                                in);
    add_one (second, in);
    acc_wait (in);
  }
  check_all (buffer, 1);
  check_all (second, 2);
}

CASE (copy_out_then_in) { relay (1, 1); }

CASE (copy_out_then_in_across_queues) { relay (1, 2); }

/* The mapping is dropped at once, while its block is still in use.  */
CASE (block_reused_behind_kernel)
{
  static int old[N], fresh[N];
#pragma acc enter data copyin(old)
  add_one_slowly (old, 1);
#pragma acc exit data copyout(old) async(1)
#pragma acc data copy(fresh)
  {
    add_one (fresh, 2);
    add_one (fresh, 2);
    acc_wait_all ();
  }
  check_all (old, 1);
  check_all (fresh, 2);
}

static struct
{
  int first[N], between[N], last[N];
} parts;

/* This works on a copy of all three members, since they came one by one.  */
static void
add_to_both_ends (int queue)
{
#pragma acc serial present(parts.first, parts.last) async(queue)
  {
    int rounds = acc_on_device (acc_device_nvidia) ? 5000000 : 50000;
    double one = parts.first[0];
    for (int i = 0; i < rounds; i++)
      one = one * 0.5 + 0.5;
    parts.first[0] += (int)(one + 0.5);
    parts.last[0] += acc_on_device (acc_device_not_host);
  }
}

CASE (copy_of_members_keeps_what_other_queues_write)
{
  /* { dg-runtimes full } */
  static const int nine = 9;
#pragma acc enter data copyin(parts.first)
#pragma acc enter data copyin(parts.between)
#pragma acc enter data copyin(parts.last)
  add_one (parts.between, 2);
  acc_wait_all ();

  /* The other queue's kernel comes before, and then after on a new queue.  */
  add_one_slowly (parts.between, 2);
  add_to_both_ends (1);
  add_one (parts.between, 3);
  acc_wait_all ();
  add_to_both_ends (1);
  acc_memcpy_to_device_async (acc_deviceptr (&parts.between[1]), (void *)&nine,
                              sizeof nine, 2);
  acc_wait_all ();
#pragma acc exit data copyout(parts.first, parts.between, parts.last)
  CHECK (parts.first[0] == 2 && parts.last[0] == 2);
  CHECK (parts.between[0] == 3 && parts.between[1] == 9);
}

enum
{
  THREADS = 4,
  TURNS = 150
};

static void *
take_turns (void *number)
{
  const int own = (long)number;
  for (int turn = own; turn < own + TURNS; turn++)
    if (turn % 3 == 0)
      {
#pragma acc serial present(parts.first, parts.last) async(own)
        parts.first[own] = parts.last[own]
            += acc_on_device (acc_device_not_host);
      }
    else
      {
#pragma acc update self(parts.between[own : 1]) async(own)
        acc_wait (own);
        parts.between[own]++;
#pragma acc update device(parts.between[own : 1]) async(own)
        acc_wait (own);
      }
  return NULL;
}

CASE (copy_of_members_keeps_what_other_threads_send)
{
  /* { dg-runtimes full } */
  pthread_t threads[THREADS];
#pragma acc enter data copyin(parts.first)
#pragma acc enter data copyin(parts.between)
#pragma acc enter data copyin(parts.last)
  for (long i = 0; i < THREADS; i++)
    CHECK (pthread_create (&threads[i], NULL, take_turns, (void *)i) == 0);
  for (int i = 0; i < THREADS; i++)
    CHECK (pthread_join (threads[i], NULL) == 0);
  acc_wait_all ();
#pragma acc exit data copyout(parts.first, parts.between, parts.last)
  for (int i = 0; i < THREADS; i++)
    CHECK (parts.first[i] == TURNS / 3 && parts.between[i] == 2 * TURNS / 3);
}
