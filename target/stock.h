/* The system's libgomp, beneath this library.  It keeps threads and tasks, and
   runs the OpenMP regions that fall back to the host.  */

#ifndef GOMP_TARGET_STOCK_H
#define GOMP_TARGET_STOCK_H

#include "target/openmp/entry-points.h"

extern "C"
{
  int omp_in_final ();
  int omp_in_explicit_task ();
  int omp_get_level ();
  int omp_get_num_threads ();
  int omp_get_cancellation ();
  int omp_get_max_task_priority ();
}

namespace gomp::target
{

/* libgomp's own versions of our entry points, and the others that we call.  */
struct stock_calls
{
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define ENTRY(NODE, NAME) decltype (&::NAME) NAME;
#include "target/stock.def"
#undef ENTRY

  /* The version of GCC that it is from.  If that is too early, or it is another
     compiler's, functions may be null and it keeps the devices.  */
  unsigned gcc;
};

/* The first call loads libgomp if need be.  It takes the dynamic loader's lock,
   so hold none.  */
const stock_calls &stock ();

/* libgomp's own definition of NAME, which need not be among the stock_calls. It
   is fatal if there is none.  */
void *find_in_stock (const char *name);

/* Whether a plugin's calls to libgomp's interface would reach us.  */
bool in_global_scope ();

/* Warns if this library is loaded, but libgomp comes before it.  */
void check_interposition ();

} // namespace gomp::target

#endif
