/* Frees what any of the library's streams may still be using. Waiting for the whole device would be simpler,
 * but would spoil every capture in the process. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_PENDING_FREES_H
#define GVI_CUDA_DRIVER_PENDING_FREES_H

#include "cuda/driver/queue.h"

/* Makes the GPU's auxiliary stream wait for `queue`, or for all queues that are not being captured. The
 * caller of the first holds the GPU's lock. */
gv_status gvi_join_stream(gvi_gpu_queue *queue, bool *captured);
gv_status gvi_join_streams(gvi_gpu *gpu, bool *any_captured);

/* Lists device memory or a module, to go when no queue can be using it. */
gv_status gvi_retire(gvi_gpu *gpu, void *memory, size_t bytes, CUmodule module);

/* While a queue is being captured its earlier work cannot be waited for, so then they stay listed. Unloading
 * a module waits for every queue, so that is left to calls that wait anyway: loading one, and trimming. */
void gvi_free_retired(gvi_gpu *gpu, bool modules_too);

/* Makes `queue` wait for all work on its GPU, the user's too. GV_ERR_UNSUPPORTED while a queue is being
 * captured. */
gv_status gvi_wait_for_device(gvi_gpu_queue *queue);

#endif
