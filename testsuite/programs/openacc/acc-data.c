/* OpenACC's reference counts, attachments and data clauses.  */
/* Static data then has addresses that could be small integers.  */
/* { dg-additional-options "-fno-pie -no-pie" } */

#include "../support/cases.h"
#include "../support/openacc.h"

static int v[N], w[N];

#define PRESENT(x) acc_is_present (&(x), sizeof (x))

CASE (two_counters)
{
#pragma acc data copy(v)
  {
    add_one (v, acc_async_sync);
    acc_copyin (v, sizeof v);
    acc_copyin (v, sizeof v);

    /* Neither takes the construct's reference.  */
#pragma acc exit data copyout(v) finalize
    acc_copyout (v, sizeof v);
    CHECK (PRESENT (v) && v[0] == 0);
    acc_create (v, sizeof v);
  }
  CHECK (PRESENT (v) && v[0] == 0);
  acc_copyout (v, sizeof v);
  CHECK (!PRESENT (v));
  check_all (v, 1);
}

CASE (present_copies_nothing)
{
  /* { dg-runtimes full } */
  acc_copyin (v, sizeof v);
#pragma acc data present(v)
  {
    add_one (v, acc_async_sync);
    acc_delete (v, sizeof v);
    CHECK (PRESENT (v));
  }
  CHECK (!PRESENT (v));
  check_all (v, 0);
}

CASE (members_leave_separately)
{
  struct
  {
    int a, b;
  } s = { 1, 2 };
#pragma acc enter data copyin(s.a, s.b)
#pragma acc parallel num_gangs(1) present(s.a, s.b)
  s.a += 10, s.b += 20;
#pragma acc exit data copyout(s.a)
  CHECK (s.a == 11 && s.b == 2 && !PRESENT (s.a) && PRESENT (s.b));
#pragma acc exit data copyout(s.b)
  CHECK (s.b == 22 && !PRESENT (s.b));
}

struct holder
{
  int *data;
};

static int *
on_device (struct holder *h)
{
  int *value;
  acc_memcpy_from_device (&value, acc_deviceptr (h), sizeof value);
  return value;
}

CASE (attachments)
{
  /* { dg-runtimes full } */
  struct holder h = { v };
  void **pointer = (void **)&h.data;

  /* Nothing happens until both ends are present.  */
  acc_attach (pointer);
  acc_detach (pointer);
  acc_copyin (&h, sizeof h);
  acc_attach (pointer);
  CHECK (on_device (&h) == v);

#pragma acc enter data copyin(w, h.data[ : N])
  CHECK (on_device (&h) == acc_deviceptr (v));

  /* It follows a pointer that has changed, and no update undoes that.  */
  h.data = w;
#pragma acc enter data attach(h.data)
  acc_update_device (&h, sizeof h);
#pragma acc parallel num_gangs(1) present(h)
  h.data[3] = 7;
  acc_detach (pointer);
  CHECK (on_device (&h) == acc_deviceptr (w));
  acc_detach_finalize (pointer);
  CHECK (on_device (&h) == w);
  acc_copyout (w, sizeof w);
  CHECK (w[3] == 7);
}

CASE (attachment_to_absent_data_does_not_count)
{
  /* { dg-runtimes full } */
  struct holder h = { v };
  void **pointer = (void **)&h.data;
  acc_copyin (&h, sizeof h);
  acc_attach (pointer);
#pragma acc data copy(v)
  {
    acc_attach (pointer);
    add_one (v, acc_async_sync);
    acc_detach (pointer);
    CHECK (on_device (&h) == v);
  }
  acc_detach (pointer);
  acc_copyout (&h, sizeof h);
  CHECK (h.data == v);
}

CASE (absent_data_is_skipped)
{
  int *absent = w, *seen = NULL;
  acc_copyin (v, sizeof v);
#pragma acc parallel num_gangs(1) no_create(v, absent[ : N]) copyout(seen)
  v[0] = 5, seen = absent;
  CHECK (seen == w && !PRESENT (w) && v[0] == 0);
#pragma acc update self(v, w) if_present
  CHECK (v[0] == 5);

  int *present = v;
#pragma acc host_data use_device(present, absent) if_present
  CHECK (present == acc_deviceptr (v) && absent == w);
}

__attribute__ ((noipa)) static void
increment_in_scope (int *values, void *volatile *where)
{
  int scoped[N] = { 0 };
#pragma acc declare create(scoped)
  acc_memcpy_to_device (acc_deviceptr (scoped), values, sizeof scoped);
  acc_delete_finalize (scoped, sizeof scoped);
  add_one (scoped, acc_async_sync);
  acc_memcpy_from_device (values, acc_deviceptr (scoped), sizeof scoped);
  *where = acc_hostptr (acc_deviceptr (scoped));
}

int resident;
#pragma acc declare create(resident)

CASE (declare)
{
  /* { dg-runtimes full } */
  void *volatile local;
  increment_in_scope (v, &local);
  check_all (v, 1);
  CHECK (!acc_is_present (local, 1));

#pragma acc parallel num_gangs(1) present(resident)
  resident = 3;
  acc_copyout_finalize (&resident, sizeof resident);
  CHECK (PRESENT (resident) && resident == 0);
  CHECK (acc_hostptr (acc_deviceptr (&resident)) == &resident);
  acc_update_self (&resident, sizeof resident);
  CHECK (resident == 3);
}

CASE (declare_present)
{
  /* { dg-runtimes full } */
  /* { dg-shouldfail "it is not present" } */
  /* { dg-output "present clause: not present on the device" } */
  acc_copyin (v, sizeof v);
  add_one (v, acc_async_sync);
  {
    int absent[N] = { 0 };
#pragma acc declare present(absent)
    check_all (absent, 0);
  }
}

/* Kernels that take turns, with more sets of arguments than are kept.  */
CASE (changing_arguments)
{
  static int rows[20][N];
  for (int round = 0; round < 3; round++)
#pragma acc data copy(rows)
    {
      for (int k = 0; k < 60; k++)
        add_one (rows[k % 3 ? k / 3 : 0], round == 1 ? acc_async_sync : 1);
      acc_wait (1);
    }
  for (int row = 0; row < 20; row++)
    check_all (rows[row], row ? 6 : 66);
}

CASE (update_beyond_mapping)
{
  /* { dg-runtimes full } */
  /* { dg-shouldfail "half is not mapped" } */
  /* { dg-output "Trying to update .* when only .* is mapped" } */
  acc_copyin (v, sizeof v);
  add_one (v, acc_async_sync);
  acc_update_self (v + N / 2, sizeof v);
}

CASE (detach_of_a_free_pointer)
{
  /* { dg-runtimes full } */
  struct holder h = { v };
#pragma acc enter data copyin(h)
#pragma acc enter data copyin(h.data[ : N])
  add_one (v, acc_async_sync);
#pragma acc exit data detach(h.data)
#pragma acc exit data copyout(h.data[ : N])
#pragma acc exit data copyout(h)
  CHECK (h.data == v && !PRESENT (h));
  check_all (v, 1);
}

CASE (zero_bytes_do_nothing)
{
  /* { dg-runtimes full } */
  CHECK (!acc_copyin (v + 4, 0) && !acc_create (NULL, 0));
  CHECK (!acc_is_present (v + 4, 0));
  acc_update_self (v, 0);
  acc_copyin (v, sizeof v);
  add_one (v, acc_async_sync);
  CHECK (acc_is_present (v + 4, 0) && !acc_is_present (v + N, 0));
  CHECK (acc_create (v + 4, 0) == acc_deviceptr (v + 4));
  acc_update_device (v, 0);
  acc_map_data (v, acc_malloc (0), 0);
  acc_map_data (w, NULL, 0);
  acc_unmap_data (v);
  acc_unmap_data (w);
  acc_delete_finalize (v + 4, 0);
  acc_copyout (v, sizeof v);
  CHECK (!PRESENT (v));
  check_all (v, 1);
}

/* So does a rank that has no neighbour with its halo.  */
CASE (empty_sections)
{
  /* { dg-runtimes full } */
  static volatile int none;
  int *halo = w, *other = v + N / 2, *seen = NULL;
#pragma acc data create(halo[ : none])
  {
#pragma acc exit data delete (halo[ : none])finalize
#pragma acc host_data use_device(halo)
    seen = halo;
  }
  CHECK (seen == w);

#pragma acc enter data copyin(v[ : N / 2])
#pragma acc exit data delete (v[ : none])
  CHECK (acc_is_present (v, sizeof v / 2));
#pragma acc host_data use_device(other) if_present
  seen = other;
  CHECK (seen == v + N / 2);
#pragma acc serial present(v[ : 1]) copyout(seen)
  seen = acc_on_device (acc_device_not_host) ? v : NULL;
  CHECK (seen == acc_deviceptr (v));
}

CASE (empty_section_that_has_left)
{
  /* { dg-runtimes full } */
  /* { dg-shouldfail "" } */
  /* { dg-output "use_device_ptr pointer wasn't mapped" } */
  static volatile int none;
  int *halo = w, seen = 0;
#pragma acc enter data create(halo[ : none])
#pragma acc data create(halo[ : none])
#pragma acc serial copyout(seen)
  seen = acc_on_device (acc_device_not_host);
#pragma acc exit data delete (halo[ : none])
#pragma acc host_data use_device(halo)
  CHECK (halo != w && seen);
}

CASE (section_of_an_unnamed_array)
{
  /* { dg-runtimes full } */
  /* { dg-output "only 32 bytes are present.*name the part that it uses" } */
#pragma acc data copy(v[8 : 8])
#pragma acc serial
  v[9] = acc_on_device (acc_device_not_host);
  CHECK (v[9] == 1);
}

CASE (present_pointers)
{
  /* { dg-runtimes full } */
  int *p = v, *q = v + 1, *halo = w;
  acc_copyin (v, sizeof v);
#pragma acc data present(p)
#pragma acc serial present(p, q[ : 0], halo[ : 0])
  p[0] = 5, q[0] = 6 + (halo == NULL);
  acc_copyout (v, sizeof v);
  CHECK (v[0] == 5 && v[1] == 6 && p == v);

  int before = 1, after = 1, *to_before = &before, *to_after = &after;
#pragma acc serial copy(before) present(to_before, to_after) copy(after)
  *to_before += after,
      *to_after += before * acc_on_device (acc_device_not_host);
  CHECK (before == 2 && after == 3);
}

static int declared, preset = 5, sent_before[2];
#pragma acc declare create(declared, sent_before) copyin(preset)

/* Only what has no value on the device is sent in place of what GCC drops.  */
CASE (dropped_update_before_any_region)
{
  /* { dg-runtimes full } */
  /* { dg-skip-if "it may be mended there" { gcc_17 } } */
  /* { dg-output "the 'update' at .* uploads each declared variable" } */
  int seen[3];
  declared = 2, preset = 6, sent_before[1] = 4;
#pragma acc update device(declared)
  sent_before[1] = 0;
  acc_update_device (sent_before, sizeof sent_before);
  declared = 3, sent_before[1] = 7;
#pragma acc update device(declared)
#pragma acc serial copyout(seen)
  seen[0] = declared, seen[1] = preset, seen[2] = sent_before[1];
  CHECK (seen[0] == 3 && seen[1] == 5 && seen[2] == 0);
}

CASE (dropped_update_is_reported)
{
  /* { dg-runtimes full } */
  /* { dg-skip-if "it may be mended there" { gcc_17 } } */
  /* { dg-output "the 'update' at .* copies nothing" } */
  int seen = 1;
  declared = 3;
#pragma acc serial
  declared = 0;
#pragma acc update self(declared)
#pragma acc serial copyout(seen)
  seen = declared;
  CHECK (seen == 0);
}

#pragma acc routine seq
static __attribute__ ((noipa)) int
element (const int *values, int index)
{
  return values[index];
}

CASE (implicit_pointer_is_reported)
{
  /* { dg-runtimes full } */
  /* { dg-require-effective-target offload_target_amdgcn } */
  /* { dg-shouldfail "AMD code is not searched for addresses" } */
  /* { dg-output "address of mapped data: .* add present.p.:1.." } */
  int *volatile hidden = v, *to = hidden;
#pragma acc enter data copyin(v)
#pragma acc serial
  *to = 1;
}

CASE (pointer_before_entered_section_is_reported)
{
  /* { dg-runtimes full } */
  /* { dg-shouldfail "nothing ties the pointer to the section" } */
  /* { dg-output "name the section in the region" } */
  int *volatile hidden = v, *to = hidden;
#pragma acc enter data copyin(to[4 : 4])
#pragma acc serial
  to[5] = 1;
}

/* No clause names these pointers.  The numbers look just like them.  */
CASE (implicit_pointers)
{
  /* { dg-runtimes full } */
  /* { dg-require-effective-target offload_target_nvptx } */
  int *volatile hidden[] = { v, w, v + N };
  int *to = hidden[0], *from = hidden[1], *end = hidden[2];
  unsigned long number = (unsigned long)from, later = number + 8, seen[2];
  w[1] = 7;
#pragma acc data copyin(w) copyout(v)
  {
#pragma acc parallel loop gang worker vector num_gangs(2)
    for (int i = 0; i < N; i++)
      to[i] = element (from, 1) + (end - to);
#pragma acc kernels
    to[0] -= from[1];
#pragma acc serial copyout(seen)
    seen[0] = number, seen[1] = ((char *)w)[later - number - 4];
  }
  CHECK (v[0] == N && v[N - 1] == N + 7 && to == v && from == w);
  CHECK (seen[0] == number && seen[1] == 7);

  /* The end is only compared, with a pointer that a clause names.  */
#pragma acc data copy(to[ : N])
#pragma acc serial
  for (int *next = to; next < end; next++)
    *next += 2;
  CHECK (v[0] == N + 2 && v[N - 1] == N + 9);

  /* This index is also an address within W.  */
  struct
  {
    unsigned long start;
  } below[1];
#pragma acc data copyin(w)
  {
    below[0].start = (unsigned long)acc_deviceptr (w) - number;
#pragma acc serial copyin(below) copyout(seen)
    seen[0] = ((char *)below[0].start)[later - 4];
  }
  CHECK (number >> 32 || seen[0] == 7);
}

static __attribute__ ((noipa)) void
mark_within_data (int *cells)
{
  cells[5] = 1;
#pragma acc data copy(cells[4 : 4])
#pragma acc serial
  cells[5] += acc_on_device (acc_device_not_host);
  CHECK (cells[5] == 2);
}

CASE (pointer_before_its_section)
{
  /* { dg-runtimes full } */
  int local[8], *cells = calloc (8, sizeof (int));
  mark_within_data (v);
  mark_within_data (local);
  mark_within_data (cells);
  free (cells);
}
