/* A library without device code, like one that completes tasks for MPI.  */

#include <omp.h>

void
library_fulfil (omp_event_handle_t event)
{
  omp_fulfill_event (event);
}
