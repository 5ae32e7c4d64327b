/* Kernels that NVRTC compiles for passes that prove hot. Passes that compute alike share one. */
#ifndef GVI_CUDA_GENERATED_H
#define GVI_CUDA_GENERATED_H

#include "cuda/emit.h"
#include "cuda/launch.h"

typedef struct gvi_generated gvi_generated;

typedef enum { GVI_COMPILE_NOTHING, GVI_COMPILE_IF_IT_PAYS, GVI_COMPILE_NOW } gvi_urgency;

/* Whether one launch of one block would be quicker than a launch for each pass. */
bool gvi_is_worth_joining(gvi_passes passes, size_t length);

/* Finds the passes' kernel, which `*generated` then holds a reference to, and counts a run of `length`
 * elements towards compiling it. It cannot fail, since the interpreter can always carry on. */
void gvi_warm_up(gvi_gpu *gpu, gvi_passes passes, size_t length, gvi_urgency urgency,
                 _Atomic(gvi_generated *) *generated);

/* These accept NULL. */
bool gvi_is_compiled(const gvi_generated *generated);
bool gvi_may_yet_compile(const gvi_generated *generated);
bool gvi_failed_to_compile(const gvi_generated *generated);
void gvi_release_generated(gvi_generated *generated);

/* A joined kernel runs the launch's pass and those after it. */
gv_status gvi_launch_generated(const gvi_launch *launch, const gvi_generated *generated);

#endif
