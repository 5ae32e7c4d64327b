/* Updating and launching a small graph costs the host less than plain launches do, so short or awaited calls
 * that a queue keeps making go through one. */
#ifndef GVI_CUDA_RELAUNCH_H
#define GVI_CUDA_RELAUNCH_H

#include "cuda/bodies.h"

/* gvi_launch_each_pass, for a stream that is not being captured. */
gv_status gvi_launch_or_relaunch(const gvi_launch *launch, const gvi_bodies *bodies);

#endif
