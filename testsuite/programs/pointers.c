/* Which mapping a pointer means, and data that cannot be copied back.  */
/* { dg-runtimes full } */

#include "support/cases.h"
#include "support/openmp.h"
#include <sys/mman.h>

static int a[16];

CASE (extended_range)
{
  int *p = a, *between = a + 3;
#pragma omp target data map(p[8 : 8])
#pragma omp target
  p[9] = 3 * on_device (), between[7] = 4;
  CHECK (a[9] == 3 && a[10] == 4);

  int *above = a + 12, *seen = NULL;
#pragma omp target data map(above[-12 : 4]) use_device_ptr(above)
  seen
      = above - 12 == omp_get_mapped_ptr (a, omp_get_default_device ()) ? a : 0;
  CHECK (seen == a);
}

CASE (one_past_the_end)
{
  struct
  {
    int *begin, *end;
  } vector = { a, a + 16 };
  int *end = a + 16, lengths = 0;
#pragma omp target map(a, lengths, vector, vector.begin[ : 0], vector.end[ : 0])
  lengths = (end - a) + (vector.end - vector.begin) + on_device ();
  CHECK (lengths == 33 && vector.end == a + 16);
}

CASE (no_match_keeps_the_value)
{
  struct
  {
    int *p;
  } s = { a + 1 };
  int *p = a + 2, *seen[3];
#pragma omp target data use_device_ptr(p)
  seen[0] = p;
#pragma omp target map(s, s.p[ : 0]) map(from : seen[1 : 2])
  seen[1] = s.p, seen[2] = p + on_device ();
  CHECK (seen[0] == a + 2 && seen[1] == a + 1 && seen[2] == a + 3);
}

struct mesh
{
  int *cells, count, *faces;
};

CASE (members_before_their_parent)
{
  struct mesh m = { a, 5, a + 8 }, *p = &m;
#pragma omp target enter data map(to : p->faces[ : 8])
#pragma omp target enter data map(to : p->cells[ : 8])
#pragma omp target map(p[ : 1], p->cells[ : 8], p->faces[ : 8])
  p->cells[1] = p->faces[1] = p->count++ + on_device ();
#pragma omp target exit data map(from : p->cells[ : 8], p->faces[ : 8])
  CHECK (a[1] == 6 && a[9] == 6 && m.count == 6 && m.cells == a);
}

CASE (members_one_by_one)
{
  struct
  {
    int x, y, z;
  } s = { 1, 2, 3 };
#pragma omp target enter data map(to : s.x)
#pragma omp target enter data map(to : s.z)
#pragma omp target
  s.x += s.z * on_device ();
#pragma omp target map(s.y, s.z) nowait
  s.y += s.x, s.z++;
#pragma omp taskwait
  CHECK (s.x == 1 && s.y == 6 && s.z == 3);
#pragma omp target exit data map(from : s.x, s.z)
  CHECK (s.x == 4 && s.z == 4);
}

static int
last_of (const int *values, int count)
{
  int last = 0;
#pragma omp target map(values[ : count], last)
  last = values[count - 1] + on_device ();
  return last;
}

CASE (read_only_data)
{
  static const int table[4] = { 2, 4, 6, 8 };
  CHECK (last_of (table, 4) == 9);
  const int *volatile hidden = table, *constants = hidden;
#pragma omp target data map(to : constants[ : 4])
  {
#pragma omp target update from(constants[ : 4])
  }

  enum
  {
    COUNT = 1 << 16
  };
  int *file = mmap (NULL, sizeof (int[COUNT]), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  file[COUNT - 1] = 20;
  CHECK (mprotect (file, sizeof (int[COUNT]), PROT_READ) == 0);
  CHECK (last_of (file, COUNT) == 21);
}

CASE (device_memory_in_a_map)
{
  int *cells = omp_target_alloc (4 * sizeof *cells, 0), seen = 0;
#pragma omp target map(cells[1 : 3])
  cells[3] = 6 + on_device ();
#pragma omp target is_device_ptr(cells) map(seen)
  seen = cells[3];
  CHECK (seen == 7);
  omp_target_free (cells, 0);
}
