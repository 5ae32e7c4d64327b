/* CUDA streams and events. */
#ifndef GVI_CUDA_DRIVER_QUEUE_H
#define GVI_CUDA_DRIVER_QUEUE_H

#include <pthread.h>

#include "backend/backend.h"
#include "cuda/driver/device.h"
#include "cuda/graph/hot_calls.h"

typedef struct gvi_gpu_queue {
    gvi_queue base;
    gvi_gpu *gpu;
    struct gvi_gpu_queue *next, **link; /* in its GPU's list; the second is what points to this one */
    uint64_t id;
    cudaStream_t stream;
    bool is_wrapped;
    /* Each allocation and sync costs CUDA time for every stream that has used a pool, so only some do. */
    bool uses_pool;
    atomic_bool exposed;   /* the user can reach the stream, and so may be capturing it */
    atomic_bool backwards; /* the direction of the last kernel; only speed depends on it */
    _Atomic(struct gvi_scratch *) scratch;
    _Atomic(struct gvi_mailbox *) mailbox; /* for the next call that needs one */

    /* It guards what follows, and keeps the launches of one call together. Nothing waits for the device under
     * it, but a launch that finds the stream's queue or the card's memory full. */
    pthread_mutex_t lock;
    cudaEvent_t reached; /* for other queues to wait on; made on first use */
    bool awaits_host;    /* the last call has probably left the card idle */
    gvi_hot_calls hot;
} gvi_gpu_queue;

static inline gvi_gpu_queue *gvi_gpu_queue_of(gvi_queue *queue) {
    return (gvi_gpu_queue *)queue;
}

/* It runs under a context guard for the queue's GPU. */
gv_status gvi_open_queue(gvi_gpu_queue *queue, gvi_queue_options options);

/* Without a guard, what the queue held on the GPU has gone with that. */
void gvi_close_queue(gvi_gpu_queue *queue, bool is_guarded);

/* Makes a stream of `gpu` wait for what is now in `awaited`. `exposed` is as for a queue. It takes its own
 * guards, since the GPUs may differ. */
gv_status gvi_stream_awaits(gvi_gpu *gpu, cudaStream_t stream, atomic_bool *exposed, gvi_gpu_queue *awaited);

#endif
