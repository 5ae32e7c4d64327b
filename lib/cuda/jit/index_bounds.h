/* Finds whether a kernel's index arithmetic fits in 32 bits, where it takes about half the instructions. */
#ifndef GVI_CUDA_JIT_INDEX_BOUNDS_H
#define GVI_CUDA_JIT_INDEX_BOUNDS_H

#include "backend/backend.h"

/* For all the elements that the pass has in this call. */
bool gvi_indices_fit_i32(const gvi_call *call, const gvi_pass *pass);

#endif
