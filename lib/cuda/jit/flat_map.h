/* The emitter of kernels/flat_map.cuh, which can run any map. */
#ifndef GVI_CUDA_JIT_FLAT_MAP_H
#define GVI_CUDA_JIT_FLAT_MAP_H

#include "cuda/jit/variant.h"

typedef struct {
    uint8_t width, rows;
    bool straddles;
} gvi_flat_part;

/* It classifies the operands too, and is false if there are too many. */
bool gvi_choose_flat_part(gvi_configuration *configuration, gvi_tiling tiling, gvi_flat_part *part);

/* For any pass that takes its elements in such tiles. The options are a gvi_flat_part. */
bool gvi_configure_flat_map(gvi_configuration *configuration, gvi_card card);

/* Declares the types Flat and Part. */
void gvi_emit_flat_part(gvi_text *text, const gvi_variant *variant, gvi_flat_part part);

extern const gvi_emitter gvi_flat_map;

#endif
