/* The emitter of kernels/tiled_map.cuh, for stencils, transposes, gathers and blocks of larger arrays. */
#ifndef GVI_CUDA_JIT_TILED_MAP_H
#define GVI_CUDA_JIT_TILED_MAP_H

#include "cuda/jit/variant.h"

extern const gvi_emitter gvi_tiled_map;

#endif
