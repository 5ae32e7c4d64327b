/* Device memory, from a pool of the library's own. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_ALLOCATOR_H
#define GVI_CUDA_DRIVER_ALLOCATOR_H

#include "cuda/driver/errors.h"

gv_status gvi_create_pool(gvi_gpu *gpu);
gv_status gvi_trim_pool(gvi_gpu *gpu);

/* Any figure but GV_MEMORY_STAGING. */
gv_status gvi_measure_gpu_memory(gvi_gpu *gpu, gv_memory_figure figure, size_t *bytes);

/* For after a wait for `stream`: pages that could not be handed back may now be empty. */
gv_status gvi_trim_after_sync(gvi_gpu *gpu, cudaStream_t stream);

/* For any stream to use at once. */
gv_status gvi_allocate_now(gvi_gpu *gpu, size_t bytes, void **memory);

/* In the order of a queue that is not being captured, or of `gpu->auxiliary`. Freeing waits for that stream
 * if the pool would otherwise keep too much idle. */
gv_status gvi_allocate_in_order(gvi_gpu_queue *queue, size_t bytes, void **memory);
void gvi_free_in_order(gvi_gpu_queue *queue, void *memory, size_t bytes);
void gvi_free_on_auxiliary(gvi_gpu *gpu, void *memory, size_t bytes);

/* Streams, events, graphs, modules and launches take device memory too. This makes such a call, and if it
 * finds no room, trims the pool and makes it again. The caller does not hold the GPU's lock. */
#define GVI_RETRYING(gpu, call)                                         \
    __extension__({                                                     \
        __typeof__(call) first_result = (call);                         \
        gvi_trim_after(gpu, (int)first_result) ? (call) : first_result; \
    })
#define GVI_CUDA_RETRYING(gpu, call) \
    gvi_check_cuda(gpu, (int)GVI_RETRYING(gpu, call), #call, __FILE__, __LINE__)

GVI_RARE bool gvi_trim_for_retry(gvi_gpu *gpu);

static inline bool gvi_trim_after(gvi_gpu *gpu, int error) {
    return error == cudaErrorMemoryAllocation && gvi_trim_for_retry(gpu);
}

#endif
