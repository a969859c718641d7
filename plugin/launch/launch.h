/* Running kernels.  */

#ifndef GOMP_PLUGIN_LAUNCH_LAUNCH_H
#define GOMP_PLUGIN_LAUNCH_LAUNCH_H

#include "libgomp-plugin-extension.h"
#include "plugin/device/device.h"

namespace gomp::plugin
{

/* A region without a teams construct runs as one team.  */
int teams_of (int asked);

/* As GOMP_OFFLOAD_run_queued.  */
status run_region (device &, goacc_asyncqueue *queue,
                   const gomp_offload_region &);

/* Starts an OpenACC kernel on QUEUE, and if that is the standard one waits for
   it and for DOWNLOADS.  */
status launch_openacc (device &, goacc_asyncqueue &queue, kernel &,
                       void *arguments, const gomp_offload_words *,
                       openacc_dims,
                       std::span<const gomp_offload_copy> downloads);

/* Runs a constructor or destructor with one thread, and waits for it.  */
status run_alone (device &, kernel &);

} // namespace gomp::plugin

#endif
