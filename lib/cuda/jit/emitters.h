/* The kinds of generated kernel for passes that are not plain. */
#ifndef GVI_CUDA_JIT_EMITTERS_H
#define GVI_CUDA_JIT_EMITTERS_H

#include "cuda/jit/loop_kernel.h"

/* The first that suits a pass is used, unless its kernel cannot be compiled. It ends with NULL. */
extern const gvi_emitter *const gvi_emitters[];

/* False if no kernel suits a whole loop. */
bool gvi_configure_loop(gvi_loop_kernel *kernel, const gvi_call *call, const gvi_pass_loop *loop,
                        gvi_card card);

#endif
