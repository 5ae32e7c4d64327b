/* Frees what any of the library's streams may still be using. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_PENDING_FREES_H
#define GVI_CUDA_DRIVER_PENDING_FREES_H

#include "cuda/driver/gpu.h"

/* One of these is set. */
typedef struct {
    gvi_pending_free link;
    void *memory;
    size_t bytes; /* of the memory */
    CUmodule module;
    gvi_program *program; /* a reference, which keeps its kernels loaded */
    atomic_bool *held;    /* a flag to clear */
} gvi_gpu_resource;

/* Adds a copy of the resource to a list: the GPU's, or that of a graph, which joins the GPU's as the graph
 * goes. */
gv_status gvi_free_later(gvi_gpu *gpu, gvi_pending_frees *list, gvi_gpu_resource resource);

/* While a queue is being captured its earlier work cannot be waited for, so then memory and modules stay
 * listed. Unloading a module waits for every queue, so that is left to calls that wait anyway: loading one,
 * and trimming. */
void gvi_free_pending(gvi_gpu *gpu, bool modules_too);

#endif
