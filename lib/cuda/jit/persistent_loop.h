/* The emitter of kernels/persistent_loop.cuh: one launch for all the rounds of a loop whose arrays the card's
 * threads can share out once and for all. */
#ifndef GVI_CUDA_JIT_PERSISTENT_LOOP_H
#define GVI_CUDA_JIT_PERSISTENT_LOOP_H

#include "cuda/jit/loop_kernel.h"

/* False if the loop does not suit. The launch is cooperative if it has several blocks. */
bool gvi_configure_persistent_loop(gvi_loop_kernel *kernel, const gvi_call *call, const gvi_pass_loop *loop,
                                   gvi_card card);

#endif
