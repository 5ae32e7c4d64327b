/* The emitter of kernels/flat_map.cuh, which can run any pass that has no rows of its own. */
#ifndef GVI_CUDA_JIT_FLAT_MAP_H
#define GVI_CUDA_JIT_FLAT_MAP_H

#include "cuda/jit/variant.h"

extern const gvi_emitter gvi_flat_map;

#endif
