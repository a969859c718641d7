/* The functions of one plugin.  */

#ifndef GOMP_TARGET_DEVICE_PLUGIN_H
#define GOMP_TARGET_DEVICE_PLUGIN_H

#include "libgomp-plugin-extension.h"

namespace gomp::target
{

#define GOMP_PLUGIN_ENTRIES(X)                                                 \
  X (get_type)                                                                 \
  X (init_device)                                                              \
  X (fini_device)                                                              \
  X (run_queued)                                                               \
  X (launch_openacc)                                                           \
  X (alloc)                                                                    \
  X (free)                                                                     \
  X (managed_alloc)                                                            \
  X (managed_free)                                                             \
  X (host2dev)                                                                 \
  X (dev2host)                                                                 \
  X (memcpy3d)                                                                 \
  X (memset)                                                                   \
  X (is_accessible_ptr)                                                        \
  X (supported_teams_dim)                                                      \
  X (supported_threads_dim)                                                    \
  X (memspace_validate)                                                        \
  X (get_uid)                                                                  \
  X (interop)                                                                  \
  X (get_interop_int)                                                          \
  X (get_interop_ptr)                                                          \
  X (get_interop_str)                                                          \
  X (get_interop_type_desc)                                                    \
  X (openacc_get_property)                                                     \
  X (openacc_cuda_get_current_device)                                          \
  X (openacc_cuda_get_current_context)                                         \
  X (openacc_cuda_get_stream)                                                  \
  X (openacc_cuda_set_stream)                                                  \
  X (openacc_async_construct)                                                  \
  X (openacc_async_destruct)                                                   \
  X (openacc_async_test)                                                       \
  X (openacc_async_serialize)                                                  \
  X (openacc_async_queue_callback)                                             \
  X (openacc_async_host2dev)                                                   \
  X (openacc_async_dev2host)                                                   \
  X (openacc_async_synchronize)

/* The extension, and the entry points that the plugin exports by name.  Those
   are looked up as libgomp does it, so that a tool can watch their calls.  */
struct plugin_calls : gomp_offload_extension
{
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(NAME) decltype (&GOMP_OFFLOAD_##NAME) NAME = nullptr;
  GOMP_PLUGIN_ENTRIES (DECLARE)
#undef DECLARE
  decltype (&GOMP_OFFLOAD_count_devices) count_devices = nullptr;

  /* If not, it is GCC's own plugin, and has no extension.  */
  bool is_ours = false;
};

/* Opens the plugin NAME: the one that is loaded already, or else the one beside
   this library, or else the one that libgomp would find.  Gives false if there
   is none of ours, and none that libgomp would accept.  */
bool open_plugin (const char *name, plugin_calls &calls);

} // namespace gomp::target

#endif
