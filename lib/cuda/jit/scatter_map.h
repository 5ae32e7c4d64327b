/* The emitter of kernels/scatter_map.cuh, for a GVI_PASS_SCATTER. */
#ifndef GVI_CUDA_JIT_SCATTER_MAP_H
#define GVI_CUDA_JIT_SCATTER_MAP_H

#include "cuda/jit/variant.h"

extern const gvi_emitter gvi_scatter_map;

#endif
