/* CUDA streams and events. */
#ifndef GVI_CUDA_QUEUE_H
#define GVI_CUDA_QUEUE_H

#include <pthread.h>

#include "cuda/device.h"
#include "cuda/hot_calls.h"
#include "cuda/kernels/parameters.h"
#include "program/backend.h"

/* Device memory that the passes of a call share. */
typedef struct {
    gvi_partials partials;
    gvi_value cells[GVI_MAX_INSTRUCTIONS];
    gvi_value results[GVI_MAX_VARIABLES]; /* where no memory can be pinned for a mailbox */
} gvi_scratch;

/* Pinned host memory that kernels write results to, which saves a copy. */
typedef struct gvi_mailbox {
    struct gvi_mailbox *next; /* while it is spare */
    gvi_value results[GVI_MAX_VARIABLES];
    _Atomic gvi_u32 signal;
} gvi_mailbox;

typedef struct gvi_gpu_queue {
    gvi_queue base;
    gvi_gpu *gpu;
    struct gvi_gpu_queue *next; /* of its GPU */
    uint64_t id;
    cudaStream_t stream;
    bool is_wrapped;
    atomic_bool exposed;  /* the user can reach the stream, and so may be capturing it */
    pthread_mutex_t lock; /* guards what follows, and keeps the launches of one call together */
    cudaEvent_t reached;  /* for other queues to wait on; made on first use */
    gvi_scratch *scratch; /* these two are made on first use as well */
    gvi_mailbox *mailbox;
    gvi_u32 tickets;
    bool backwards;   /* the direction of the last kernel */
    bool awaits_host; /* the last call has probably left the card idle */
    gvi_hot_calls hot;
} gvi_gpu_queue;

static inline gvi_gpu_queue *gvi_gpu_queue_of(gvi_queue *queue) {
    return (gvi_gpu_queue *)queue;
}

/* These run during a visit to the queue's GPU. */
gv_status gvi_open_queue(gvi_gpu_queue *queue, gvi_queue_options options);
void gvi_close_queue(gvi_gpu_queue *queue);
gv_status gvi_new_scratch(gvi_gpu *gpu, cudaStream_t stream, gvi_scratch **scratch);
gv_status gvi_need_scratch(gvi_gpu_queue *queue);
gv_status gvi_need_mailbox(gvi_gpu_queue *queue);

/* Takes a queue that is about to go off its GPU's list, with or without a visit. */
void gvi_unlist_queue(gvi_gpu_queue *queue, bool is_visited);

/* Waits until the mailbox shows the queue's last ticket, or the stream is idle. */
gv_status gvi_await_signal(gvi_gpu_queue *queue);

/* Makes a stream of `gpu` wait for what is now in `awaited`. `exposed` is as for a queue. It makes its own
 * visits, since the GPUs may differ. */
gv_status gvi_stream_awaits(gvi_gpu *gpu, cudaStream_t stream, atomic_bool *exposed, gvi_gpu_queue *awaited);

#endif
