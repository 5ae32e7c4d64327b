/* Finds whether a kernel's index arithmetic fits in 32 bits, where it takes about half the instructions. */
#ifndef GVI_CUDA_JIT_INDEX_BOUNDS_H
#define GVI_CUDA_JIT_INDEX_BOUNDS_H

#include "cuda/jit/variant.h"

/* For all the elements that its passes have in this call. */
bool gvi_indices_fit_i32(const gvi_configuration *configuration);

#endif
