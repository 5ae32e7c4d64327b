/* One launch for each pass of many independent calls that compute alike. All of these run under a context
 * guard, and no lock. */
#ifndef GVI_CUDA_BATCH_H
#define GVI_CUDA_BATCH_H

#include "backend/fused_calls.h"
#include "cuda/dispatch.h"

enum { GVI_MAX_BATCH_PASSES = 4 };

typedef struct {
    const gvi_fused_call *calls;
    size_t count;     /* at least 1 */
    bool is_compiled; /* else the calls have to run one by one */
    const gvi_generated *kernels[GVI_MAX_BATCH_PASSES];
    /* The calls' parameters, partials and cells, once it has been listed. */
    char *memory;
    size_t bytes;
} gvi_batch;

/* Takes as many of the first calls as it can, and counts them towards compiling its kernels. */
gvi_batch gvi_choose_batch(gvi_dispatch *dispatch, const gvi_fused_call *calls, size_t count);

/* Fills its memory, in the queue's order. It is to be released even if this fails. */
gv_status gvi_list_batch(gvi_batch *batch, gvi_launch_list *list, gvi_gpu_queue *queue);
void gvi_release_batch(const gvi_batch *batch, gvi_gpu_queue *queue);

#endif
