/* The ways to run a construct whose device is known: at once, or as a job.  */

#ifndef GOMP_TARGET_OPENMP_CONSTRUCT_JOBS_H
#define GOMP_TARGET_OPENMP_CONSTRUCT_JOBS_H

#include "target/openmp/execution.h"
#include "target/tasks/capture.h"
#include "target/tasks/job.h"

namespace gomp::target
{

void run_now (device &, const construct &);

/* What a deferred construct must keep copies of.  */
keeping kept_for (const construct &);

/* If the construct is URGENT, its inputs are read when the job is launched.
   If it runs AT_ONCE, the thread that launches it does it all.  */
std::unique_ptr<job> make_job (device &, const construct &,
                               std::span<const map_item> items, void **depend,
                               bool urgent, bool at_once);

} // namespace gomp::target

#endif
