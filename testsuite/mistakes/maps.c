/* OpenMP programs with one mistake each.  The first argument chooses one, and a
   second mends it.  */

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define N 2048
#define PROGRAM(NAME) __attribute__ ((noipa)) static int NAME (void)

static int mended, *heap, table[N];

#pragma omp declare target
int scale = 1;
#pragma omp end declare target

static int
element (const int *data, int index)
{
  int value;
#pragma omp target map(from : value)
  value = data[index];
  return value;
}

PROGRAM (unwritten)
{
#pragma omp target enter data map(alloc : heap[ : N])
#pragma omp target update to(heap[ : mended ? N : 7])
  return element (heap, 6) + element (heap, 7) + element (heap, 8);
}

/* A task keeps the kernel on the device's libgomp.  */
PROGRAM (short_section)
{
  int sum = 0, *data = heap;
#pragma omp target map(to : data[ : mended ? 9 : 8]) map(sum)
#pragma omp task shared(sum)
  sum = data[8];
  return sum;
}

PROGRAM (long_section)
{
  int *data = calloc (8, sizeof *data);
#pragma omp target enter data map(to : data[ : mended ? 8 : 8 * sizeof *data])
  return element (data, 0);
}

PROGRAM (outlived)
{
  int sum = 0;
  for (int step = 0; step < 2; step++)
    {
      int *data = calloc (100, sizeof *data);
#pragma omp target enter data map(to : data[ : 100])
      sum += element (data, 5);
#pragma omp target exit data map(delete : data[ : 100]) if (mended)
      free (data);
    }
  return sum;
}

PROGRAM (stale)
{
#pragma omp target enter data map(to : heap[ : N])
  heap[3] = heap[4] = -1;
#pragma omp target update to(heap[3 : mended ? 2 : 1])
  return element (heap, 3) + element (heap, 4);
}

/* A copy within the device writes as a library does, unseen.  */
PROGRAM (stale_overwritten)
{
  const int gpu = omp_get_default_device ();
#pragma omp target enter data map(to : heap[ : N])
  heap[2] = heap[8] = -1;
  int first;
#pragma omp target map(from : first)
  first = 1;
  int *there = omp_get_mapped_ptr (heap, gpu);
  omp_target_memcpy (there + 2, there + 100, (mended ? 7 : 1) * sizeof *there,
                     0, 0, gpu, gpu);
  return first + element (heap, 2) + element (heap, 8);
}

PROGRAM (stale_variable)
{
  int value;
  scale = 2;
#pragma omp target update to(scale) if (mended)
#pragma omp target map(from : value)
  value = scale;
  return value;
}

/* The host may read what the kernel has left alone, and what it has written
   again itself.  */
PROGRAM (dropped)
{
  int *data = heap;
#pragma omp target teams loop map(to : data[ : N])
  for (int i = 1; i < N; i++)
    data[i] = -i;
  usleep (1);
  if (mended && read (open ("/dev/zero", O_RDONLY), data, 8) != 8)
    abort ();
  return data[0] + data[1];
}

PROGRAM (dropped_local)
{
  volatile double sum = 1;
#pragma omp target data map(to : sum)
  {
#pragma omp target map(sum)
    sum = 2;
#pragma omp target update from(sum) if (mended)
  }
  return sum;
}

/* The host may read a member that shares a word with a changed one.  */
PROGRAM (dropped_member)
{
  volatile struct
  {
    char before, changed, after;
    int count;
  } item = { 1, 2, 3, 4 };
#pragma omp target map(to : item)
  item.changed = 0;
  return item.before + item.after + (mended ? item.count : item.changed);
}

/* To flip a flag is the usual way to ask whether memory is shared.  */
PROGRAM (dropped_flag)
{
  volatile int flag = 0;
#pragma omp target map(to : flag)
  flag = mended ? 1 : 2;
  return flag;
}

PROGRAM (early)
{
#pragma omp target teams loop map(from : table) nowait
  for (int i = 0; i < N; i++)
    table[i] = i + 1;
  if (mended)
    {
#pragma omp taskwait
    }
  return table[0];
}

PROGRAM (early_in_team)
{
  int *data = heap, sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp target map(to : data[ : N]) map(from : sum) nowait
    sum = data[9];
    if (mended)
      {
#pragma omp taskwait
      }
    data[9] = 0;
  }
  return sum;
}

/* The first kernel waits for what its thread does later.  The mistake comes
   after that.  */
PROGRAM (handshake)
{
  static int flag, answer;
#pragma omp target enter data map(to : flag, heap[ : N]) map(alloc : answer)
#pragma omp target map(flag, answer) nowait depend(out : answer)
  {
    while (!__atomic_load_n (&flag, __ATOMIC_ACQUIRE))
      ;
    answer = flag + 1;
  }
#pragma omp target update from(answer) nowait depend(in : answer)
  /* This update ends while the kernel waits.  The next may end after it.  */
#pragma omp target update to(flag)
  flag = 6;
#pragma omp target update to(flag)
#pragma omp taskwait
  heap[3] = element (heap, 3) + !mended;
  return answer + element (heap, 3);
}

/* The filler's lowest bit is set already.  */
PROGRAM (bit_fields)
{
  struct
  {
    unsigned on : 1, kind : 5, rest : 20;
  } one, many[9];
#pragma omp target map(from : one, many) firstprivate(mended)
  {
    one.on = 1;
    for (int i = 0; i < 8; i++)
      many[i].kind = i;
    if (!mended)
      one.kind = many[8].rest > 5;
  }
  return one.on + many[5].kind;
}

/* A copy takes the padding and the unused members along.  */
PROGRAM (structures)
{
  struct
  {
    char tag;
    double value;
    int spare[2];
  } from[4], to[4];
  const size_t size = heap[2] * sizeof *to;
#pragma omp target data map(alloc : from) map(from : to)
  {
#pragma omp target firstprivate(mended)
    for (int i = 0; i < 4 * mended; i++)
      from[i].tag = i, from[i].value = i;
#pragma omp target
    {
      to[3] = from[3];
      memcpy (to, from, size);
    }
  }
  return to[1].tag + to[3].tag;
}

/* GCC loads COUNT before the loop.  */
PROGRAM (guarded)
{
  static int count;
  double squares[8];
  const int last = mended ? 8 : 5;
#pragma omp target map(alloc : count) map(from : squares)
  for (int i = 0; i < 8; i++)
    squares[i] = i > last ? count++ : i * i;
  return squares[3];
}

static void *
start_increment (void *data)
{
  int *first = data;
#pragma omp target map(first[ : 8]) nowait
  ++*first;
  return NULL;
}

/* The rest are correct: the work has ended, though there is no taskwait.  */
PROGRAM (thread_end)
{
  pthread_t thread;
  pthread_create (&thread, NULL, start_increment, heap);
  pthread_join (thread, NULL);
  return heap[0];
}

static void
print_and_free (void)
{
  printf ("%d\n", heap[0]);
  free (heap);
}

PROGRAM (program_end)
{
  atexit (print_and_free);
  start_increment (heap);
  exit (0);
}

PROGRAM (taskloop_end)
{
#pragma omp taskloop
  for (int i = 0; i < 2; i++)
    start_increment (heap + 8 * i);
  return heap[8] - 8;
}

PROGRAM (final_task)
{
#pragma omp task final(1)
  {
    start_increment (heap);
    heap[1] = heap[0];
  }
  return heap[1];
}

int
main (int argc, char **argv)
{
  mended = argc > 2;
  heap = malloc (N * sizeof *heap);
  for (int i = 0; i < N; i++)
    heap[i] = i;
#define RUN(NAME)                                                              \
  if (strcmp (argv[1], #NAME) == 0)                                            \
  printf ("%d\n", NAME ())
  RUN (unwritten);
  RUN (short_section);
  RUN (long_section);
  RUN (outlived);
  RUN (stale);
  RUN (stale_overwritten);
  RUN (stale_variable);
  RUN (dropped);
  RUN (dropped_local);
  RUN (dropped_member);
  RUN (dropped_flag);
  RUN (early);
  RUN (early_in_team);
  RUN (handshake);
  RUN (bit_fields);
  RUN (structures);
  RUN (guarded);
  RUN (thread_end);
  RUN (program_end);
  RUN (taskloop_end);
  RUN (final_task);
}
