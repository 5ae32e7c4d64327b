/* The kinds of generated kernel for passes that are not plain. */
#ifndef GVI_CUDA_JIT_EMITTERS_H
#define GVI_CUDA_JIT_EMITTERS_H

#include "cuda/jit/variant.h"

/* The first that suits a pass is used, unless its kernel cannot be compiled. It ends with NULL. */
extern const gvi_emitter *const gvi_emitters[];

#endif
