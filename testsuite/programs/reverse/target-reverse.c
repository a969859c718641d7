/* The data of reverse offloads, where libgomp's own device layer goes wrong. */
/* { dg-runtimes full } */
/* { dg-library callshost ../support/calls-host.c } */
/* { dg-library callshost2 ../support/calls-host.c } */

#define _GNU_SOURCE
#pragma omp requires reverse_offload

#include "../support/cases.h"
#include "../support/openmp.h"
#include "../support/spy.h"

CASE (order_of_copies)
{
  int total = 0;
#pragma omp target map(from : total)
  {
    int sum = 1, step = 5, out;
#pragma omp target device(ancestor : 1) map(tofrom : sum) map(to : step)       \
    map(from : out)
    {
      spy_note ('F');
      sum += step, out = 10;
    }
    total = (sum + out) * on_device ();
  }
  CHECK (total == 16);
  CHECK (strcmp (spy_trace, "<<<|<|<|F>|>|") == 0);
}

/* From the second call on, one copy brings all.  What has not changed stays. */
static void
call_three_times (void)
{
  int total = 0;
#pragma omp target map(from : total)
  {
    int sum = 0, step = 5, table[256];
    for (int i = 0; i < 3; i++)
      {
        table[200] = i;
#pragma omp target device(ancestor : 1) map(tofrom : sum, table) map(to : step)
        {
          spy_note ('F');
          sum += step + table[200];
        }
      }
    total = sum * on_device ();
  }
  CHECK (total == 18);
}

CASE (repeated_calls)
{
  /* { dg-set-target-env-var GOMP_NVPTX_SKIP host-call } */
  call_three_times ();
  CHECK (strcmp (spy_trace, "<<<|<|<|<|F>|>|<|F>|<|F>|") == 0);
}

CASE (replies_need_no_copy)
{
  /* { dg-require-effective-target offload_target_nvptx } */
  call_three_times ();
  CHECK (strcmp (spy_trace, "<<<|<|<|<|F>|>|<|F<|F") == 0);
}

/* The mailbox has room for eight words, and for no part of one.  */
CASE (replies_of_each_size)
{
  int wrong = -1;
#pragma omp target map(from : wrong)
  {
    int words[24] = { 0 }, expected[24] = { 0 };
    _Alignas (4) char bytes[4] = { 1, 2, 3, 4 };
    wrong = !on_device ();
    for (int count = 20; count >= 0; count--)
      {
#pragma omp target device(ancestor : 1) map(tofrom : words) map(to : count)
        for (int i = 0; i < count; i++)
          words[23 - i] -= count + i;
#pragma omp target device(ancestor : 1) map(tofrom : bytes[1 : 1])
        bytes[1]++;
        for (int i = 0; i < 24; i++)
          wrong += words[23 - i] != (expected[i] -= i < count ? count + i : 0);
      }
    wrong += bytes[0] != 1 || bytes[1] != 23 || bytes[2] != 3;
  }
  CHECK (wrong == 0);
}

#pragma omp declare target
/* Each depth has its data at another distance from the call.  */
static __attribute__ ((noipa)) void
add_on_host (int *data, int count, int depth)
{
  volatile int padding[40];
  padding[0] = depth;
  if (depth > 0)
    add_on_host (data, count, depth - 1);
#pragma omp target device(ancestor : 1) map(tofrom : data[ : count])
  for (int i = 0; i < count; i++)
    data[i]++;
  data[0] += padding[0] - depth;
}
#pragma omp end declare target

CASE (sizes_and_places_vary)
{
  int wrong = 0;
#pragma omp target teams num_teams(2) reduction(+ : wrong)
#pragma omp parallel num_threads(2) reduction(+ : wrong)
  {
    int data[5] = { 0 };
    for (int count = 1; count <= 4; count++)
      add_on_host (data, count, 2);
    for (int i = 0; i < 5; i++)
      wrong += data[i] != 3 * (4 - i) || !on_device ();
  }
  CHECK (wrong == 0);
}

CASE (firstprivate_array)
{
  double sum = 0, kept = 0;
#pragma omp target map(from : sum, kept)
  {
    double weights[4] = { 1, 2, 3, 4 }, s;
#pragma omp target device(ancestor : 1) firstprivate(weights) map(from : s)
    {
      s = weights[0] + weights[3];
      weights[0] = 99;
    }
    sum = s * on_device (), kept = weights[0];
  }
  CHECK (sum == 5 && kept == 1);
}

static int progress;
#pragma omp declare target enter(progress)

CASE (declared_and_associated)
{
  int associated = 0;
  const int device = omp_get_default_device ();
  void *block = omp_target_alloc (sizeof associated, device);
  CHECK (
      !omp_target_associate_ptr (&associated, block, sizeof (int), 0, device));
#pragma omp target map(alloc : associated)
  {
    progress = 7 * on_device (), associated = 8;
#pragma omp target device(ancestor : 1) map(always, to : progress, associated)
    associated += progress;
  }
  CHECK (progress == 7 && associated == 15);
}

struct view
{
  int *data;
  int first, last;
};

CASE (sections_and_members)
{
  int result = 0;
#pragma omp target map(from : result)
  {
    int array[64] = { [40] = 1 }, *p = array, none = 0, i = 1, j = on_device ();
    struct view v = { array, 2, 3 }, views[2] = { v, v };
#pragma omp target device(ancestor : 1)                                        \
    map(tofrom : v.data, v.data[40 : 2], v.last)
    v.data[40] += v.last++;
#pragma omp target device(ancestor : 1) map(tofrom : p[40 : 2])
    p[40] *= 10;
#pragma omp target device(ancestor : 1)                                        \
    map(tofrom : views[i].data[40 : 1], views[j].data[40 : 1])
    views[1].data[40]++;
    int *seen;
#pragma omp target device(ancestor : 1) map(to : p[0 : none]) map(from : seen)
    seen = p;
    result = v.data == array && v.last == 4 && seen == p ? array[40] * j : -1;
  }
  CHECK (result == 41);
}

CASE (unload_one_of_two)
{
  void *first = dlopen ("libcallshost.so", RTLD_NOW);
  void *second = dlopen ("libcallshost2.so", RTLD_NOW);
  CHECK (first && second);
  int (*first_calls) (int) = dlsym (first, "library_calls");
  int (*second_calls) (int) = dlsym (second, "library_calls");
  CHECK (first_calls (2) == 2 && second_calls (3) == 3);
  CHECK (dlclose (first) == 0);
  CHECK (!dlopen ("libcallshost.so", RTLD_NOW | RTLD_NOLOAD));
  CHECK (second_calls (4) == 4);
}
