/* Devices that use the host's memory as it is.  */
/* { dg-require-effective-target gcc_15 } */
/* { dg-set-target-env-var HSA_XNACK "1" } */
/* { dg-additional-options -foffload-options=-march=gfx90a { target offload_target_amdgcn } } */

#pragma omp requires self_maps, reverse_offload

#include "support/cases.h"
#include "support/openmp.h"
#include <stdint.h>

static void
need_a_device (void)
{
  if (omp_get_num_devices () > 0)
    return;
  puts ("the GPU cannot reach the host's pageable memory");
  exit (77);
}

struct node
{
  int value;
  struct node *next;
};

CASE (nothing_is_copied)
{
  need_a_device ();
  struct node last = { 2, NULL }, *first = malloc (sizeof *first);
  *first = (struct node){ 1, &last };
  int on_stack = 0, own[2] = { 3, 4 };
  uintptr_t seen = 0;
#pragma omp target map(to : on_stack, first[ : 1]) map(alloc : seen)           \
    firstprivate(own)
  {
    for (struct node *each = first; each; each = each->next)
      on_stack += each->value++ * on_device ();
    on_stack += own[1]++;
    seen = (uintptr_t)&on_stack;
  }
  CHECK (on_stack == 7 && last.value == 3 && own[1] == 4);
  CHECK (seen == (uintptr_t)&on_stack);

  struct node *translated = NULL;
#pragma omp target data map(tofrom : first[ : 1]) use_device_ptr(first)
  translated = first;
  CHECK (translated == first);
#pragma omp target update to(present : last)
}

static int linked = 1;
#pragma omp declare target link(linked)

CASE (link_variables)
{
  need_a_device ();
  linked = 5;
#pragma omp target map(tofrom : linked)
  linked += on_device ();
  CHECK (linked == 6 && omp_get_mapped_ptr (&linked, 0) == &linked);
}

static int declared[2] = { 1, 2 };
#pragma omp declare target enter(declared)

/* The device has a copy of its own, which only its name leads to.  */
CASE (declared_variables)
{
  need_a_device ();
  int *pointer = declared;
  declared[0] = 10;
#pragma omp target map(pointer[ : 2])
  pointer[1] = pointer[0] + declared[0] * on_device ();
  CHECK (declared[1] == 11);
}

CASE (declared_variables_are_updated)
{
  /* { dg-runtimes full } */
  need_a_device ();
  declared[0] = 10;
#pragma omp target update to(declared)
#pragma omp target map(always, from : declared)
  declared[1] = declared[0] + on_device ();
  CHECK (declared[1] == 11);
}

CASE (routines)
{
  need_a_device ();
  int host = 8, *block = omp_target_alloc (sizeof host, 0);
  CHECK (omp_target_is_accessible (&host, sizeof host, 0));
  CHECK (
      omp_target_memcpy (block, &host, sizeof host, 0, 0, 0, omp_initial_device)
      == 0);
#pragma omp target is_device_ptr(block)
  *block += on_device ();
  CHECK (*block == 9);
  omp_target_free (block, 0);
}

CASE (deferred)
{
  need_a_device ();
  int value = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < 10; i++)
#pragma omp target map(tofrom : value) depend(inout : value) nowait
    value = 2 * value + on_device ();
  CHECK (value == 1023);
}

/* The host gets its own data in place, and the device's stack by a copy.  */
CASE (calls_to_the_host)
{
  /* { dg-runtimes full } */
  need_a_device ();
  int shared = 1, result = 0;
  const uintptr_t address = (uintptr_t)&shared;
#pragma omp target map(tofrom : shared, result)
  {
    int local = 10 * on_device ();
#pragma omp target device(ancestor : 1) map(to : shared) map(tofrom : local)
    shared += (uintptr_t)&shared == address ? local++ : 0;
    result = local;
  }
  CHECK (shared == 11 && result == 11);
}
