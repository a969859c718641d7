/* GCC maps the closure of a lambda, which may be freed once it has been called.
 */
/* { dg-set-target-env-var GOMP_EMULATOR_DELAY_US 2000 } */

#include "../support/openmp.h"
#include <memory>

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

int
main ()
{
  static int cells[8];
  for (int amount = 1; amount <= 4; amount++)
    add_to_all (cells, amount);
#pragma omp taskwait
  CHECK (cells[7] == 10);
}
