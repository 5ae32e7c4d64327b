/* Updating and launching a small graph costs the host less than plain launches do, so short or awaited calls
 * that a queue keeps making go through one. */
#ifndef GVI_CUDA_GRAPH_RELAUNCH_H
#define GVI_CUDA_GRAPH_RELAUNCH_H

#include "cuda/dispatch.h"

/* Whether the card is done with the call sooner than the host can launch it. */
bool gvi_is_short(const gvi_call *call, const gvi_choice *choice);

/* gvi_launch_on_stream, for a stream that is not being captured. `is_awaited` says that the host will wait
 * for the call's result. */
gv_status gvi_launch_or_relaunch(const gvi_launch_list *list, gvi_gpu_queue *queue, const gvi_call *call,
                                 const gvi_choice *choice, bool is_awaited);

/* Whether a call with loops is so short that all its rounds may as well be one list of launches. */
bool gvi_may_relaunch_loops(const gvi_gpu *gpu, const gvi_call *call, const gvi_dispatch *dispatch);

#endif
