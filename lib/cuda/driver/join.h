/* Makes one stream wait for many. Waiting for the whole device would be simpler, but would spoil every
 * capture in the process. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_JOIN_H
#define GVI_CUDA_DRIVER_JOIN_H

#include "cuda/driver/gpu.h"

/* Makes the GPU's auxiliary stream wait for `queue`, or for all queues that are not being captured. The
 * caller of the first holds the GPU's lock. */
gv_status gvi_join_stream(gvi_gpu_queue *queue, bool *captured);
gv_status gvi_join_streams(gvi_gpu *gpu, bool *any_captured);

/* Makes `queue` wait for all work on its GPU, the user's too. GV_ERR_UNSUPPORTED while a queue is being
 * captured. */
gv_status gvi_wait_for_device(gvi_gpu_queue *queue);

#endif
