/* Starts CUDA, once. The runtime is linked in; the few driver functions that it lacks are found through it.
 */
#ifndef GVI_CUDA_DRIVER_H
#define GVI_CUDA_DRIVER_H

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

#include "cuda/gpu.h"

/* clang-format off */
#define GVI_DRIVER_FUNCTIONS(X) \
    X(cuCtxGetCurrent) X(cuCtxGetId) X(cuCtxSetCurrent) X(cuEventQuery) X(cuFuncGetAttribute) \
    X(cuFuncSetAttribute) X(cuGraphAddKernelNode) X(cuGraphExecKernelNodeSetParams) X(cuLaunchKernelEx) \
    X(cuModuleGetFunction) X(cuModuleLoadData) X(cuModuleUnload) X(cuPointerGetAttributes) \
    X(cuStreamGetCtx) X(cuStreamQuery) X(cuThreadExchangeStreamCaptureMode)
/* clang-format on */

/* CUgraphEdgeData, which toolkits before 12.3 lack. */
typedef struct {
    unsigned char from_port, to_port, type, reserved[5];
} gvi_edge;

#define GVI_DRIVER_FIELD(name) __typeof__(name) *name;

typedef struct {
    GVI_DRIVER_FUNCTIONS(GVI_DRIVER_FIELD)
    /* These differ between toolkits' headers, so they are spelled out. The last two are NULL in older
     * drivers. */
    CUresult (*capture_info)(CUstream, CUstreamCaptureStatus *, cuuint64_t *id, CUgraph *,
                             const CUgraphNode **, size_t *);
    CUresult (*add_edges)(CUgraph, const CUgraphNode *from, const CUgraphNode *to, const gvi_edge *,
                          size_t count);
    CUresult (*record_context)(CUcontext, CUevent);
    int gpu_count;
    int version;
} gvi_cuda_driver;

/* Filled once gvi_start_driver has succeeded. */
extern gvi_cuda_driver gvi_driver;

gv_status gvi_start_driver(void);

/* Why CUDA must not be called any more in this process, or NULL. */
const char *gvi_driver_gone(void);

/* Counts the threads that are inside CUDA for the library, so that exit can let them finish. */
void gvi_count_visitor(int change);

#endif
