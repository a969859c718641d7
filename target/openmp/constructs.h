/* Where and when a construct runs: on a device or the host, now or later.  */

#ifndef GOMP_TARGET_OPENMP_CONSTRUCTS_H
#define GOMP_TARGET_OPENMP_CONSTRUCTS_H

#include "target/openmp/execution.h"

namespace gomp::target
{

/* CLAUSE, FLAGS, DEPEND and ARGS are as GCC passes them.  */
void perform (int clause, construct, unsigned flags, void **depend,
              void **args = nullptr);

/* The same for "target update", which may have a shorter way.  */
void perform_update (int clause, const map_list &, unsigned flags,
                     void **depend);

/* Data regions nest on each thread, since libgomp never moves a task.  */
void open_data_region (int clause, const map_list &);
void close_data_region ();

} // namespace gomp::target

#endif
