/* The emitter of kernels/columns.cuh, for a pass whose rows do not lie along the fastest axis in memory. */
#ifndef GVI_CUDA_JIT_COLUMNS_H
#define GVI_CUDA_JIT_COLUMNS_H

#include "cuda/jit/variant.h"

extern const gvi_emitter gvi_columns;

#endif
