/* Whether a construct is deferred, and which earlier ones it waits for.

   libgomp runs most "nowait" constructs at once.  So programs get away with
   returning from the function that made one, and with the dependences that
   gfortran drops.  Where deferring would expose either, the construct runs at
   once here too.  */

#ifndef GOMP_TARGET_OPENMP_DEFERRAL_H
#define GOMP_TARGET_OPENMP_DEFERRAL_H

#include "target/openmp/execution.h"

namespace gomp::target
{

/* Runs a construct that has "nowait" or dependences, or may be cancelled.  */
void perform_task (device &, construct, void **depend,
                   std::pmr::memory_resource &);

/* Stock has ended most earlier constructs before it starts one that is no task.
   This waits for them where there would be no room otherwise, or where the
   mappings would differ.  */
void await_jobs_in_the_way (device &, const map_list &, construct_kind);

/* A Fortran region is deferred on the strength of what is mapped at its call.
   So whatever may change that must first call this.  */
void await_fortran_regions ();

} // namespace gomp::target

#endif
