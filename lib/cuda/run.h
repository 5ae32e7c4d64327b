#ifndef GVI_CUDA_RUN_H
#define GVI_CUDA_RUN_H

#include "cuda/driver/queue.h"

/* Chooses a body for each pass of the call, and launches it. Runs during a visit to the queue's GPU. */
gv_status gvi_gpu_run(gvi_gpu_queue *queue, const gvi_call *call, gvi_visit *visit);

#endif
