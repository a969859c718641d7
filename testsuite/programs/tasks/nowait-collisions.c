/* Deferred constructs whose mappings are in each other's way.  Under stock,
   each has ended before the next one starts.  */
/* { dg-runtimes full } */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US 1000 } */

#include "../support/cases.h"
#include "../support/openmp.h"

CASE (overlapping_sections)
{
  static int a[16], sums[16], turn, last;
  for (int i = 0; i < 16; i++)
    a[i] = i;
  for (int low = 1; low < 13; low += 3)
#pragma omp target nowait map(to : a[low - 1 : 5]) map(from : sums[low : 3])
    for (int i = low; i < low + 3; i++)
      sums[i] = (a[i - 1] + a[i + 1]) * on_device ();

  /* This one starts on another thread, when the one before it has ended.  */
#pragma omp target nowait depend(out : turn) map(turn)
  turn++;
#pragma omp target nowait depend(in : turn) map(to : a[12 : 4]) map(turn)
  turn += a[15];
#pragma omp target nowait map(to : a[10 : 3]) map(from : sums[0 : 1])
  sums[0] = a[10];
#pragma omp target map(from : last) defaultmap(to : aggregate)
  last = a[0] + a[15];
#pragma omp target nowait map(to : a[ : 2])
  (void)a[1];
#pragma omp target update to(a)
#pragma omp taskwait
  for (int i = 1; i < 13; i++)
    CHECK (sums[i] == 2 * i);
  CHECK (turn == 16 && sums[0] == 10 && last == 15);
}

/* Each second region outlasts the first, and would not copy all of it back.  */
CASE (reader_after_a_writer)
{
  static int pair[2], seen;
#pragma omp target nowait map(pair)
  linger (0.02), pair[0] = on_device ();
#pragma omp target nowait map(to : pair) map(from : seen)
  linger (0.1), seen = pair[1] + 1;
#pragma omp taskwait
  CHECK (pair[0] == 1 && seen == 1);

#pragma omp target nowait map(pair)
  linger (0.02), pair[0] = 2;
#pragma omp target nowait map(pair[1 : 1])
  linger (0.1), pair[1] = 3;
#pragma omp taskwait
  CHECK (pair[0] == 2 && pair[1] == 3);
}

/* Stock overlaps these only on AMD.  The last reference is not the writer's. */
CASE (writer_waits_for_a_region_that_joins)
{
  /* { dg-require-effective-target offload_target_amdgcn } */
  /* { dg-runtimes full } */
  static int pair[2];
#pragma omp target nowait map(pair)
  {
    while (!__atomic_load_n (pair, __ATOMIC_ACQUIRE))
      ;
    pair[1] = 7 * on_device ();
  }
#pragma omp target map(alloc : pair[ : 1])
  __atomic_store_n (pair, 1, __ATOMIC_RELEASE), linger (0.1);
#pragma omp taskwait
  CHECK (pair[0] == 1 && pair[1] == 7);
}

enum
{
  CHUNKS = 200,
  WIDTH = 4,
  CELLS = CHUNKS * WIDTH + 2
};

static int in[CELLS], out[CELLS];

static void
check_stencil (void (*apply) (void))
{
  for (int i = 0; i < CELLS; i++)
    in[i] = i, out[i] = 0;
  apply ();
#pragma omp taskwait
  for (int i = 1; i < CELLS - 1; i++)
    CHECK (out[i] == 2 * i);
}

/* The even chunks are too many to start at once.  The odd ones read a local
   variable, so they do start, and the others then find them in the way.  */
static void
even_chunks_then_odd (void)
{
  int weights[2] = { 1, 1 };
  for (int low = 1; low < CELLS - 1; low += 2 * WIDTH)
#pragma omp target nowait map(to : in[low - 1 : WIDTH + 2])                    \
    map(from : out[low : WIDTH])
    for (int i = low; i < low + WIDTH; i++)
      out[i] = (in[i - 1] + in[i + 1]) * on_device ();
  for (int low = CELLS - 1 - WIDTH; low > 0; low -= 2 * WIDTH)
#pragma omp target nowait map(to : in[low - 1 : WIDTH + 2], weights)           \
    map(from : out[low : WIDTH])
    for (int i = low; i < low + WIDTH; i++)
      out[i] = weights[0] * in[i - 1] + weights[1] * in[i + 1];
}

CASE (long_backlog) { check_stencil (even_chunks_then_odd); }

static void
pipeline (void)
{
  for (int low = 1; low < CELLS - 1; low += CHUNKS / 8 * WIDTH)
    {
      const int n = CHUNKS / 8 * WIDTH;
#pragma omp target enter data nowait depend(out : out[low])                    \
    map(to : in[low - 1 : n + 2]) map(alloc : out[low : n])
#pragma omp target nowait depend(inout : out[low])
      for (int i = low; i < low + n; i++)
        out[i] = (in[i - 1] + in[i + 1]) * on_device ();
#pragma omp target exit data nowait depend(inout : out[low])                   \
    map(release : in[low - 1 : n + 2]) map(from : out[low : n])
    }
}

CASE (pipeline_with_halos)
{
  check_stencil (pipeline);
#pragma omp parallel num_threads(2)
#pragma omp single
  check_stencil (pipeline);
}

static int weight;

/* Other constructs can depend on this one, and are then pending for a while. */
static void
set_weight_slowly (void)
{
  weight = 0;
#pragma omp target nowait depend(out : weight) map(from : weight)
  {
    linger (0.05);
    weight = on_device ();
  }
}

static void
finish_chunk (int low, int n)
{
#pragma omp target nowait depend(inout : out[low]) depend(in : weight)         \
    map(to : weight) map(alloc : in[low - 1 : n + 2], out[low : n])
  for (int i = low; i < low + n; i++)
    out[i] = (in[i - 1] + in[i + 1]) * weight;
#pragma omp target exit data nowait depend(inout : out[low])                   \
    map(release : in[low - 1 : n + 2]) map(from : out[low : n])
}

static void
defer_chunk (int low, int n)
{
#pragma omp target enter data nowait depend(in : weight)                       \
    depend(out : out[low]) map(to : in[low - 1 : n + 2])                       \
    map(alloc : out[low : n])
  finish_chunk (low, n);
}

/* The first chunk has mapped nothing when the second one is met.  */
static void
pending_pipeline (void)
{
  set_weight_slowly ();
  for (int low = 1; low < CELLS - 1; low += CHUNKS)
    defer_chunk (low, CHUNKS);
}

/* The second chunk could start at once, and be in the way of the first.  */
static void
pending_region_then_chunk (void)
{
  const int n = CELLS / 2 - 1;
  set_weight_slowly ();
#pragma omp target nowait depend(in : weight) map(to : weight, in[ : n + 2])   \
    map(from : out[1 : n])
  for (int i = 1; i <= n; i++)
    out[i] = (in[i - 1] + in[i + 1]) * weight;
#pragma omp target enter data nowait depend(out : out[n + 1])                  \
    map(to : in[n : n + 2]) map(alloc : out[n + 1 : n])
  finish_chunk (n + 1, n);
}

CASE (halos_of_pending_constructs)
{
  check_stencil (pending_pipeline);
  check_stencil (pending_region_then_chunk);
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    check_stencil (pending_pipeline);
    check_stencil (pending_region_then_chunk);
  }
}

/* Each chunk but the first begins with a construct that has no "nowait".  */
static void
partly_deferred_pipeline (void)
{
  const int n = CHUNKS;
  set_weight_slowly ();
  defer_chunk (1, n);
#pragma omp target enter data map(to : in[n : n + 2])                          \
    map(alloc : out[n + 1 : n])
  finish_chunk (n + 1, n);
#pragma omp target data map(to : in[2 * n : n + 2])
  defer_chunk (2 * n + 1, n);
  set_weight_slowly ();
  defer_chunk (2 * n + 1, n);
#pragma omp target map(to : in[3 * n : n + 2]) map(from : out[3 * n + 1 : n])
  for (int i = 3 * n + 1; i <= 4 * n; i++)
    out[i] = (in[i - 1] + in[i + 1]) * on_device ();
}

CASE (halos_without_nowait) { check_stencil (partly_deferred_pipeline); }

/* No clause of the region says which section of OUT it is to use.  */
static void
pipeline_of_sections (void)
{
  const int n = CHUNKS / 8 * WIDTH;
  for (int low = CELLS - 1 - n; low > 0; low -= n)
    {
#pragma omp target enter data nowait depend(out : out[low])                    \
    map(alloc : out[low : n])
#pragma omp target nowait depend(inout : out[low])
      for (int i = low; i < low + n; i++)
        out[i] = 2 * i * on_device ();
#pragma omp target exit data nowait depend(inout : out[low])                   \
    map(from : out[low : n])
    }
}

CASE (pipeline_with_implicit_maps) { check_stencil (pipeline_of_sections); }

/* The larger section needs only its own dependences to be met.  */
CASE (unrelated_task_is_not_awaited)
{
  static int other;
  omp_lock_t lock;
  omp_init_lock (&lock);
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    omp_set_lock (&lock);
#pragma omp task depend(out : other)
    omp_set_lock (&lock), other++, omp_unset_lock (&lock);
#pragma omp target enter data map(to : in[ : 8])
#pragma omp target nowait depend(out : in) map(alloc : in[ : 8])
    in[0] = on_device ();
#pragma omp target exit data nowait depend(inout : in) map(from : in[ : 8])
#pragma omp target nowait depend(inout : in) map(in)
    in[9] = in[0] + 1;
    omp_unset_lock (&lock);
  }
  CHECK (in[9] == 2 && other == 1);
}

__attribute__ ((noipa)) static void
fill (int *cell, int value)
{
#pragma omp target nowait map(to : value) map(from : cell[ : 1])
  *cell = value * on_device ();
}

__attribute__ ((noipa)) static void
fill_in_turn (int *cell, int value)
{
#pragma omp target nowait map(always, to : value) map(from : cell[ : 1])       \
    depend(inout : out)
  *cell = value * on_device ();
}

__attribute__ ((noipa)) static void
fill_in_steps (int *cell, int value)
{
#pragma omp target enter data map(to : value)
#pragma omp target nowait map(alloc : value) map(from : cell[ : 1])            \
    depend(out : cell[0])
  *cell = value * on_device ();
#pragma omp target exit data nowait map(release : value) depend(in : cell[0])
}

__attribute__ ((noipa)) static void
fill_from_scratch (int *cell, int value)
{
  int sum[1] = { 0 };
#pragma omp target nowait map(to : sum) map(from : cell[ : 1])
  *cell = sum[0] += value * on_device ();
}

__attribute__ ((noipa)) static void
fill_up_to_the_end (int *cell, int value)
{
  int values[2] = { 0, value }, *volatile hidden = values + 2, *end = hidden;
#pragma omp target nowait map(to : values) map(from : cell[ : 1])
  *cell = end - values == 2 ? end[-1] * on_device () : 0;
}

/* Each call has its local variables at the same addresses.  */
static void
check_calls (void (*function) (int *, int))
{
  for (int i = 0; i < 4; i++)
    out[i] = 0, function (&out[i], i + 1);
#pragma omp taskwait
  for (int i = 0; i < 4; i++)
    CHECK (out[i] == i + 1);
}

CASE (locals_of_an_earlier_call)
{
  check_calls (fill);
  check_calls (fill_in_turn);
  check_calls (fill_in_steps);
  check_calls (fill_from_scratch);
  check_calls (fill_up_to_the_end);
#pragma omp parallel num_threads(2)
#pragma omp single
  check_calls (fill_in_turn);
}

/* VALUES is not mapped when this is called, but the last call's may be.  */
__attribute__ ((noipa)) static void
fill_after_asking (int *cell, int value)
{
  const int device = omp_get_default_device ();
  int values[2] = { value, value };
  CHECK (!omp_target_is_present (values, device));
#pragma omp target update to(values[0 : 1])
#pragma omp target update from(values[1 : 1])
#pragma omp target exit data map(from : values)
  CHECK (values[1] == value);
  if (value == 4)
    {
      void *block = omp_target_alloc (sizeof values, device);
      CHECK (omp_target_associate_ptr (values, block, sizeof values, 0, device)
             == 0);
      CHECK (omp_target_disassociate_ptr (values, device) == 0);
      omp_target_free (block, device);
    }
#pragma omp target nowait map(to : values) map(from : cell[ : 1])
  linger (0.1), *cell = values[0] * on_device ();
}

CASE (local_of_an_earlier_call_is_absent) { check_calls (fill_after_asking); }

CASE (changed_input)
{
  for (int i = 0; i < 4; i++)
    {
      in[0] = i + 1;
#pragma omp target nowait map(to : in[ : 1]) map(from : out[i : 1])
      out[i] = in[0] * on_device ();
    }
#pragma omp taskwait
  for (int i = 0; i < 4; i++)
    CHECK (out[i] == i + 1);
}

/* The second region works on a copy of all three members.  */
CASE (member_between_others)
{
  static struct
  {
    int a[4], b[4], c[4];
  } s;
#pragma omp target enter data map(to : s.b)
#pragma omp target nowait map(alloc : s.b)
  s.b[0] += on_device ();
#pragma omp target nowait map(s.a, s.c)
  s.a[0] = s.c[0] = 2;
#pragma omp target nowait map(alloc : s.b[1 : 1])
  s.b[1] = 3;
#pragma omp taskwait
#pragma omp target exit data map(from : s.b)
  CHECK (s.a[0] == 2 && s.b[0] == 1 && s.b[1] == 3 && s.c[0] == 2);
}

/* Likewise, but no clause of the other regions shows that they use S.B.  */
CASE (pointers_to_a_member_between_others)
{
  static struct
  {
    int a[4], b[4], c[4];
  } s;
#pragma omp target enter data map(to : s.b)
  int *near = s.b, *far = omp_get_mapped_ptr (s.b, omp_get_default_device ());
#pragma omp target nowait is_device_ptr(far)
  linger (0.02), far[0] = on_device ();
#pragma omp target nowait map(s.a, s.c)
  linger (0.1), s.a[0] = s.c[0] = 2;
#pragma omp target nowait
  linger (0.02), near[1] = 3;
#pragma omp taskwait
#pragma omp target exit data map(from : s.b)
  CHECK (s.a[0] == 2 && s.b[0] == 1 && s.b[1] == 3 && s.c[0] == 2);
}

CASE (members_of_one_structure)
{
  static struct
  {
    int input[4], u[4], v[4];
  } s;
#pragma omp target nowait map(to : s.input) map(from : s.u)
  s.u[0] = s.input[0] + on_device ();
#pragma omp target nowait map(to : s.input) map(from : s.v)
  s.v[0] = s.input[0] + 2;
#pragma omp target nowait map(to : s.input) map(from : out[ : 1])
  out[0] = s.input[0] + 3;
#pragma omp taskwait
  CHECK (s.u[0] == 1 && s.v[0] == 2 && out[0] == 3);
}
