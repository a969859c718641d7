/* Programs that fault or fail by their own mistake.  The argument chooses one.
 */

#include <cstdlib>
#include <string_view>
#include <vector>

#pragma omp declare target
int
square (int x)
{
  return x * x;
}
#pragma omp end declare target

struct shape
{
  virtual int
  sides ()
  {
    return 3;
  }
};

struct mesh
{
  int count;
  double *cells;
};

[[gnu::noipa]] static int
apply (int (*f) (int), int x)
{
#pragma omp target map(x)
  x = f (x);
  return x;
}

[[gnu::noipa]] static int
count_sides (shape *figure)
{
  int sides = 0;
#pragma omp target map(to : figure[ : 1]) map(from : sides)
  sides = figure->sides ();
  return sides;
}

[[gnu::noipa]] static int
first_cell (mesh *grid, bool present)
{
  int first = 0;
  if (present)
    {
#pragma omp target update to(present : grid->cells[ : 4])
    }
#pragma omp target map(to : grid[ : 1]) map(from : first)
  first = grid->cells[0];
  return first;
}

/* The region's first instruction is one of an inlined function.  */
[[gnu::noipa]] static int
first_element ()
{
  std::vector<int> values (4);
  int first = 0;
#pragma omp target map(values, first)
  first = values[0];
  return first;
}

int
main (int, char **argv)
{
  const std::string_view which = argv[1];
  mesh grid = { 4, static_cast<double *> (std::calloc (4, sizeof (double))) };
  shape triangle;
  if (which == "vector")
    return first_element ();
  return which == "function"  ? apply (square, 7)
         : which == "virtual" ? count_sides (&triangle)
                              : first_cell (&grid, which == "present");
}
