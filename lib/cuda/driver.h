/* Starts CUDA, once. The runtime is linked in; the few driver functions that it lacks are found through it.
 */
#ifndef GVI_CUDA_DRIVER_H
#define GVI_CUDA_DRIVER_H

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

#include "gpuvec.h"

enum { GVI_MAX_GPUS = 64 };

#define GVI_DRIVER_FUNCTIONS(X)                                                            \
    X(cuCtxGetCurrent)                                                                     \
    X(cuCtxSetCurrent)                                                                     \
    X(cuEventQuery)                                                                        \
    X(cuPointerGetAttributes) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) \
        X(cuFuncGetAttribute) X(cuLaunchKernelEx)

#define GVI_DRIVER_FIELD(name) __typeof__(name) *name;

typedef struct {
    GVI_DRIVER_FUNCTIONS(GVI_DRIVER_FIELD)
    int gpu_count;
    int version;
} gvi_cuda_driver;

/* Filled once gvi_start_driver has succeeded. */
extern gvi_cuda_driver gvi_driver;

gv_status gvi_start_driver(void);

/* Why CUDA must not be called any more in this process, or NULL. */
const char *gvi_driver_gone(void);

#endif
