/* The real ROCr runtime, started on the emulator in a process of its own.  */

#pragma once

#include "testsuite/emulator/gcn/tools.h"

#include <hsa/hsa_ext_amd.h>

/* Within a session these stand in for doctest's assertions.  */
#define MUST(condition) session::must (bool (condition), #condition, __LINE__)
#define MUST_SUCCEED(call) MUST ((call) == HSA_STATUS_SUCCESS)

class session
{
public:
  struct agent
  {
    hsa_agent_t id;
    std::vector<hsa_amd_memory_pool_t> pools;
  };

  /* Runs BODY with SETTINGS, such as "GPUS=2 PEERS=none".  */
  static outcome run (const char *settings,
                      const std::function<void (session &)> &body);

  /* The same, but the test fails unless BODY returns.  */
  static void check (const char *settings,
                     const std::function<void (session &)> &body);

  static void must (bool condition, const char *text, int line);

  /* Host memory that every GPU may use, and memory of the GPU N.  */
  emulator::u32 *host_buffer (size_t size);
  emulator::u32 *device_buffer (unsigned n, size_t size);

  /* A queue on the first GPU.  An error on it decrements ERRORS and is left in
     LAST_ERROR.  */
  hsa_queue_t *make_queue ();

  /* A packet for one work-group of SIZE that runs SOURCE, which finds ARGUMENT
     in S[0:1].  */
  hsa_kernel_dispatch_packet_t kernel (const char *source, unsigned size,
                                       void *argument);

  /* Submits the 64 bytes at PACKET, and returns their completion signal.  */
  static hsa_signal_t submit (hsa_queue_t *, const void *packet);

  static hsa_signal_t make_signal ();
  static void wait (hsa_signal_t);

  std::vector<agent> cpus, gpus;
  hsa_signal_t errors;
  hsa_status_t last_error = HSA_STATUS_SUCCESS;

private:
  session ();
};
