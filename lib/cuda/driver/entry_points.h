/* Starts CUDA, once. The runtime is linked in; the few driver functions that it lacks are found through it.
 */
#ifndef GVI_CUDA_DRIVER_ENTRY_POINTS_H
#define GVI_CUDA_DRIVER_ENTRY_POINTS_H

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

#include "gpuvec.h"

/* X(name, version). A name can mean another prototype in a later CUDA, so the version both chooses the type
 * in cudaTypedefs.h and is what the driver is asked for. Those of a later version than the driver's are NULL.
 */
/* clang-format off */
#define GVI_DRIVER_FUNCTIONS(X) \
    X(cuCtxGetCurrent, 4000) X(cuCtxGetId, 12000) X(cuCtxRecordEvent, 12050) X(cuCtxSetCurrent, 4000) \
    X(cuEventQuery, 2000) X(cuFuncGetAttribute, 2020) X(cuFuncLoad, 12040) X(cuFuncSetAttribute, 9000) \
    X(cuGraphAddDependencies, 12030) X(cuGraphAddKernelNode, 12000) X(cuGraphExecKernelNodeSetParams, 12000) \
    X(cuGraphKernelNodeSetAttribute, 11000) \
    X(cuLaunchKernelEx, 11060) X(cuModuleEnumerateFunctions, 12040) X(cuModuleGetFunction, 2000) \
    X(cuModuleGetFunctionCount, 12040) X(cuModuleLoadData, 2000) X(cuModuleUnload, 2000) \
    X(cuPointerGetAttributes, 7000) X(cuStreamGetCaptureInfo, 11030) X(cuStreamGetCtx, 9020) \
    X(cuStreamQuery, 2000) X(cuThreadExchangeStreamCaptureMode, 10010)
/* clang-format on */

/* What older toolkits lack. With a newer one, the compiler checks that the repeated typedefs agree. */
#if CUDA_VERSION < 12030
typedef struct {
    unsigned char from_port, to_port, type, reserved[5];
} CUgraphEdgeData;
#endif
typedef CUresult (*PFN_cuGraphAddDependencies_v12030)(CUgraph, const CUgraphNode *from, const CUgraphNode *to,
                                                      const CUgraphEdgeData *, size_t count);
typedef CUresult (*PFN_cuModuleGetFunctionCount_v12040)(unsigned *count, CUmodule);
typedef CUresult (*PFN_cuModuleEnumerateFunctions_v12040)(CUfunction *, unsigned count, CUmodule);
typedef CUresult (*PFN_cuFuncLoad_v12040)(CUfunction);
typedef CUresult (*PFN_cuCtxRecordEvent_v12050)(CUcontext, CUevent);

#define GVI_DRIVER_FIELD(name, version) PFN_##name##_v##version name;

typedef struct {
    GVI_DRIVER_FUNCTIONS(GVI_DRIVER_FIELD)
    int gpu_count;
    int version;
} gvi_cuda_driver;

/* Filled once gvi_start_driver has succeeded. */
extern gvi_cuda_driver gvi_driver;

gv_status gvi_start_driver(void);

/* Whether one is installed, working or not. */
bool gvi_has_driver(void);

/* Why CUDA must not be called any more in this process, or NULL. */
const char *gvi_driver_gone(void);

/* Counts the threads that are inside CUDA for the library, so that exit can let them finish. */
void gvi_count_guard(int change);
int gvi_threads_in_cuda(void);

#endif
