/* The toolkit's cuda.h as libgomp's tests expect it.  CUDA 13 gave cuCtxCreate
   another parameter; the driver still has the older entry point.  */

#include_next <cuda.h>

#if CUDA_VERSION >= 13000
#undef cuCtxCreate
#define cuCtxCreate cuCtxCreate_v2
#ifdef __cplusplus
extern "C"
#endif
    CUresult
    cuCtxCreate_v2 (CUcontext *, unsigned int, CUdevice);
#endif
