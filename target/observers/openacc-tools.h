/* What OpenACC's profiling interface has beyond libgomp's: linked tools, places
   in the source, and the events for each item of data.  */

#ifndef GOMP_TARGET_OBSERVERS_OPENACC_TOOLS_H
#define GOMP_TARGET_OBSERVERS_OPENACC_TOOLS_H

namespace gomp::target::openacc
{

/* Calls each acc_register_library that is linked or preloaded.  */
void start_linked_tools ();

/* From now on, a construct that is profiled raises its data events.  */
void observe_data ();

struct source_place
{
  const char *file = nullptr, *function = nullptr;
  int line = -1;
};

/* That of the program's present call.  Its strings are never freed.  */
source_place present_place ();

} // namespace gomp::target::openacc

#endif
