/* Opens and closes CUDA streams, and orders one after another. */
#ifndef GVI_CUDA_DRIVER_QUEUE_H
#define GVI_CUDA_DRIVER_QUEUE_H

#include "cuda/driver/gpu.h"

/* It runs under a context guard for the queue's GPU. */
gv_status gvi_open_queue(gvi_gpu_queue *queue, gvi_queue_options options);

/* `is_guarded` is false if the GPU can no longer be used. What the queue held there has then gone. */
void gvi_close_queue(gvi_gpu_queue *queue, bool is_guarded);

/* Makes a stream of `gpu` wait for what is now in `awaited`. `exposed` is as for a queue. It takes its own
 * guards, since the GPUs may differ. */
gv_status gvi_stream_awaits(gvi_gpu *gpu, cudaStream_t stream, atomic_bool *exposed, gvi_gpu_queue *awaited);

#endif
