/* GCC maps the closure of a lambda, which may be freed once it has been called.
   And a thread's objects are destroyed when it ends.  */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US 2000 } */

#include "../support/openmp.h"
#include <memory>
#include <thread>

static void
add_to_all (int *cells, int amount)
{
  auto add = [=] {
#pragma omp target nowait depend(inout : cells[0]) map(cells[ : 8])
    for (int i = 0; i < 8; i++)
      cells[i] += amount * on_device ();
  };
  const auto on_heap = std::make_unique<decltype (add)> (add);
  (*on_heap) ();
}

struct results
{
  int cells[8] = {};
  ~results () { CHECK (cells[7] == 5); }
};

static void
end_without_a_wait ()
{
  static thread_local results own;
  add_to_all (own.cells, 5);
}

int
main ()
{
  static int cells[8];
  for (int amount = 1; amount <= 4; amount++)
    add_to_all (cells, amount);
#pragma omp taskwait
  CHECK (cells[7] == 10);
  std::thread (end_without_a_wait).join ();
}
