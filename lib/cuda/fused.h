/* Chooses between a fused call and its parts, and runs batches on a stream. All of these run under a context
 * guard, and no lock. */
#ifndef GVI_CUDA_FUSED_H
#define GVI_CUDA_FUSED_H

#include "backend/fused_calls.h"
#include "cuda/dispatch.h"

/* Whether the fused call beats its parts even in the interpreter. */
bool gvi_interpreting_pays(const gvi_gpu *gpu, const gvi_fused_call *fused);

/* If not, it counts as one run towards compiling the fused call. */
bool gvi_gpu_prefers_fused(gvi_gpu_queue *queue, const gvi_fused_call *fused);

gv_status gvi_gpu_run_batch(gvi_gpu_queue *queue, const gvi_fused_call *calls, size_t count,
                            gvi_report *report, gvi_batch_outcome *outcome);

#endif
