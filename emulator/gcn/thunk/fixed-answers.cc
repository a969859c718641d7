/* The entry points that the runtime imports but whose arguments do not matter
   here.  This file does without their prototypes.  */

#include <hsakmt/hsakmttypes.h>

#define ANSWER(status, name)                                                   \
  extern "C" HSAKMT_STATUS hsaKmt##name () { return HSAKMT_STATUS_##status; }

/* There is nothing to do: the machine lasts as long as the process, and has no
   caches, no trap handler and no placement of work-groups or pages.  */
ANSWER (SUCCESS, CloseKFD)
ANSWER (SUCCESS, ReleaseSystemProperties)
ANSWER (SUCCESS, RuntimeDisable)
ANSWER (SUCCESS, SVMSetAttr)
ANSWER (SUCCESS, SetMemoryPolicy)
ANSWER (SUCCESS, SetQueueCUMask)
ANSWER (SUCCESS, SetTrapHandler)

/* Debuggers, profilers, images, sanitizers, queries of shared virtual memory
   and sharing between processes are not emulated.  */
ANSWER (NOT_SUPPORTED, AllocQueueGWS)
ANSWER (NOT_SUPPORTED, DbgDisable)
ANSWER (NOT_SUPPORTED, DbgEnable)
ANSWER (NOT_SUPPORTED, DbgGetDeviceData)
ANSWER (NOT_SUPPORTED, DbgGetQueueData)
ANSWER (NOT_SUPPORTED, ExportDMABufHandle)
ANSWER (NOT_SUPPORTED, OpenSMI)
ANSWER (NOT_SUPPORTED, RegisterGraphicsHandleToNodes)
ANSWER (NOT_SUPPORTED, RegisterSharedHandle)
ANSWER (NOT_SUPPORTED, ReplaceAsanHeaderPage)
ANSWER (NOT_SUPPORTED, ReturnAsanHeaderPage)
ANSWER (NOT_SUPPORTED, SPMAcquire)
ANSWER (NOT_SUPPORTED, SPMRelease)
ANSWER (NOT_SUPPORTED, SPMSetDestBuffer)
ANSWER (NOT_SUPPORTED, SVMGetAttr)
ANSWER (NOT_SUPPORTED, SetMemoryUserData)
ANSWER (NOT_SUPPORTED, ShareMemory)
