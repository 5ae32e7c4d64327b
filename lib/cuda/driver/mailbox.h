/* Pinned host memory that kernels write a call's results to, which saves a copy. Each waiting call has its
 * own, so that it waits under no lock. */
#ifndef GVI_CUDA_DRIVER_MAILBOX_H
#define GVI_CUDA_DRIVER_MAILBOX_H

#include "cuda/driver/gpu.h"

typedef struct gvi_mailbox {
    struct gvi_mailbox *next; /* while it is spare */
    gvi_value results[GVI_MAX_VARIABLES];
    _Atomic gvi_u32 signal; /* a kernel sets it to the ticket once it has written all results */
    gvi_u32 ticket;
} gvi_mailbox;

/* With a new ticket, or NULL if no memory can be pinned. It runs under a context guard. */
gvi_mailbox *gvi_take_mailbox(gvi_gpu_queue *queue);

/* No kernel may still be writing to it. */
void gvi_give_back_mailbox(gvi_gpu_queue *queue, gvi_mailbox *mailbox);

/* Hands on the one that a queue keeps for its next call. */
void gvi_pass_on_mailbox(gvi_gpu_queue *queue);

/* Waits until the mailbox shows its ticket, or the stream is idle. It runs under a context guard. */
gv_status gvi_await_signal(const gvi_gpu_queue *queue, const gvi_mailbox *mailbox);

#endif
