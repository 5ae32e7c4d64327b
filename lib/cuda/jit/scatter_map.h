/* The emitter of kernels/scatter_map.cuh, for a GVI_PASS_SCATTER. */
#ifndef GVI_CUDA_JIT_SCATTER_MAP_H
#define GVI_CUDA_JIT_SCATTER_MAP_H

#include "cuda/jit/variant.h"

/* Whether a block of its kernel keeps totals in shared memory. */
bool gvi_keeps_totals(const gvi_pass *pass);

/* For another kernel's pass that keeps none. */
void gvi_declare_targets(gvi_text *text, const gvi_pass *pass);

extern const gvi_emitter gvi_scatter_map;

#endif
