/* Runs a call whose passes are repeated. It queues their rounds in batches, and only between those does it
 * look at a flag, report progress or take up kernels that have been compiled meanwhile. */
#ifndef GVI_CUDA_GRAPH_LOOPS_H
#define GVI_CUDA_GRAPH_LOOPS_H

#include "cuda/dispatch.h"
#include "cuda/driver/context.h"

/* The call is on the device, and all that its choice needs has been reserved. */
gv_status gvi_run_loops(gvi_gpu_queue *queue, gvi_launch launch, const gvi_choice *choice,
                        const gvi_dispatch *dispatch, bool is_captured, gvi_context_guard *guard);

#endif
