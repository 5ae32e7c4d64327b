/* CUDA streams and events. */
#ifndef GVI_CUDA_QUEUE_H
#define GVI_CUDA_QUEUE_H

#include <pthread.h>

#include "cuda/device.h"
#include "program/backend.h"

typedef struct {
    gvi_queue base;
    gvi_gpu *gpu;
    cudaStream_t stream;
    pthread_mutex_t lock; /* guards what follows, and keeps the launches of one call together */
    cudaEvent_t reached;  /* for other queues to wait on; made on first use */
    bool backwards;       /* the direction of the last kernel */
} gvi_gpu_queue;

static inline gvi_gpu_queue *gvi_gpu_queue_of(gvi_queue *queue) {
    return (gvi_gpu_queue *)queue;
}

/* These run during a visit to the queue's GPU. */
gv_status gvi_open_queue(gvi_gpu_queue *queue);
void gvi_close_queue(gvi_gpu_queue *queue);

/* Makes `queue` wait for what is now in `other`. It makes its own visits, since the GPUs may differ. */
gv_status gvi_queue_wait(gvi_queue *queue, gvi_queue *other);

#endif
