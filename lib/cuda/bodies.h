/* Chooses the direct, generated or interpreter body for each pass of a call. All of these run during a visit.
 */
#ifndef GVI_CUDA_BODIES_H
#define GVI_CUDA_BODIES_H

#include "cuda/interpreter.h"

/* What some calls need. It starts as zeros, but for the mode. */
typedef struct {
    gv_jit_mode mode;
    bool need_scratch;
    bool joins, interprets; /* any call, or any pass */
    size_t awaiting_code;   /* interpreted passes that may yet be compiled */
    gvi_overflow overflow;
} gvi_bodies;

typedef enum { GVI_RUNS, GVI_PLANNED, GVI_CAPTURED } gvi_occasion;

/* Adds a call. These load, compile and allocate, which can take long, so the queue is not locked. */
gv_status gvi_choose_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue, const gvi_call *call,
                            gvi_occasion occasion);
gv_status gvi_reserve_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue);
void gvi_release_bodies(gvi_bodies *bodies, gvi_gpu_queue *queue);

gv_status gvi_launch_pass(const gvi_launch *launch, const gvi_bodies *bodies);

/* Every pass of the launch's call, in order. */
gv_status gvi_launch_each_pass(gvi_launch launch, const gvi_bodies *bodies);

/* Compiles those passes that have no direct kernel, and for a short call the kernel that joins them, if that
 * is possible and allowed. */
gv_status gvi_gpu_prepare(gvi_gpu_queue *queue, const gvi_call *call);

#endif
