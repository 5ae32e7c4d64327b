/* Chooses the direct, generated or interpreter body for each pass of a call. All of these run during a visit.
 */
#ifndef GVI_CUDA_BODIES_H
#define GVI_CUDA_BODIES_H

#include "cuda/interpreter.h"

typedef struct {
    gv_jit_mode mode;
    bool need_scratch;
    gvi_overflow overflow;
} gvi_bodies;

/* Loads, compiles and allocates, which can take long, so the queue is not locked. Release them even if it
 * fails. */
gv_status gvi_choose_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue, const gvi_call *call);
void gvi_release_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue);

gv_status gvi_launch_pass(const gvi_launch *launch, const gvi_bodies *bodies);

/* Compiles those passes that have no direct kernel, if that is possible and allowed. */
gv_status gvi_gpu_prepare(gvi_gpu_queue *queue, gvi_program *program);

#endif
