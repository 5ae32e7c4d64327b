/* A plan's calls as a CUDA graph, or as one plain launch. The graph is built node by node, since a capture
 * would make the program's own waits for the device fail meanwhile. All of these run under a context guard.
 */
#ifndef GVI_CUDA_PLAN_H
#define GVI_CUDA_PLAN_H

#include "backend/fused_calls.h"
#include "cuda/driver/gpu.h"

typedef struct gvi_gpu_plan gvi_gpu_plan;

/* The calls outlive the plan. */
gv_status gvi_create_gpu_plan(gvi_gpu_queue *queue, const gvi_fused_call *calls, size_t count,
                              gvi_gpu_plan **plan);
gv_status gvi_run_gpu_plan(gvi_gpu_plan *plan, gvi_report *report);

/* Frees what the plan holds on the GPU. */
void gvi_close_gpu_plan(gvi_gpu_plan *plan);

/* Needs no guard, and also serves a plan that could not be closed. */
void gvi_free_gpu_plan(gvi_gpu_plan *plan);

size_t gvi_count_planned_launches(gvi_gpu_plan *plan);

#endif
