/* The emitter of kernels/stencil_loop.cuh, which runs several rounds of a 2-D stencil in each launch. */
#ifndef GVI_CUDA_JIT_STENCIL_LOOP_H
#define GVI_CUDA_JIT_STENCIL_LOOP_H

#include "cuda/jit/loop_kernel.h"

/* False unless every pass is a cheap map over one shape, and the loop writes each array through one layout
 * and reads it only through small shifts of that. */
bool gvi_configure_stencil_loop(gvi_loop_kernel *kernel, const gvi_call *call, const gvi_pass_loop *loop,
                                gvi_card card);

#endif
