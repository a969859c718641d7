/* The client of libgomp-plugin-extension.h, which is libgomp-target.  */

#ifndef GOMP_PLUGIN_ABI_CLIENT_H
#define GOMP_PLUGIN_ABI_CLIENT_H

#include "libgomp-plugin-extension.h"

namespace gomp::plugin
{

/* Null if there is none.  */
const gomp_offload_client *client ();

/* As in gomp_offload_client.  */
inline bool
has_jobs ()
{
  return client () && client ()->has_jobs && client ()->has_jobs ();
}

/* As in gomp_offload_extension.  */
bool attach_client (const gomp_offload_client *);

/* A thread is about to use libgomp's own OpenACC on one of our devices.  */
void announce_openacc ();

/* Gives libgomp the table of the task image, and its length.  */
int load_task_image (addr_pair **table);
bool is_task (const void *fn);

} // namespace gomp::plugin

#endif
