#ifndef GVI_CUDA_TRANSFER_HOST_CALL_H
#define GVI_CUDA_TRANSFER_HOST_CALL_H

#include "cuda/dispatch.h"
#include "cuda/driver/context.h"

/* Runs a call that has operands in host memory, pass by pass and chunk by chunk, and waits for it. Runs
 * under a context guard, and locks the queue only for each launch. */
gv_status gvi_run_host_call(gvi_gpu_queue *queue, gvi_launch launch, const gvi_choice *choice,
                            const gvi_dispatch *dispatch, gvi_context_guard *guard);

#endif
