/* How long a call's loops will take on a GPU, as their costs and the interpreter's speed estimate it. */
#ifndef GVI_CUDA_GRAPH_LOOP_TIMES_H
#define GVI_CUDA_GRAPH_LOOP_TIMES_H

#include "backend/backend.h"
#include "cuda/driver/gpu.h"

void gvi_set_gpu_budget(const gvi_gpu *gpu, bool on_host, gvi_budget budget);

/* Of one round, with its inner loops. */
double gvi_round_nanoseconds(const gvi_gpu *gpu, const gvi_call *call, const gvi_pass_loop *loop);

/* With every round that its loops may run. */
double gvi_count_all_passes(const gvi_call *call);

/* Whether all its rounds are sure to run, and are few enough to be nodes of a graph. */
bool gvi_fits_a_plan(const gvi_gpu *gpu, const gvi_call *call);

#endif
