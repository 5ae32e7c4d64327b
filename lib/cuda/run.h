#ifndef GVI_CUDA_RUN_H
#define GVI_CUDA_RUN_H

#include "cuda/driver/context.h"

/* Chooses a kernel for each pass of the call, and launches it. Runs under a context guard for the queue's
 * GPU. */
gv_status gvi_gpu_run(gvi_gpu_queue *queue, const gvi_call *call, gvi_context_guard *guard);

#endif
