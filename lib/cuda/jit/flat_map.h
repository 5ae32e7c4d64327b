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

/* Whether it is a short map that is costly, or in a call with loops. Fetching a larger part's instructions
 * would take longer than its work. */
static inline bool gvi_takes_single_elements(const gvi_configuration *configuration) {
    const gvi_pass *pass = configuration->first;
    const size_t length = configuration->domain->length;
    const bool is_costly = pass->cost >= GVI_SINGLE_ELEMENTS_COST;
    if (pass->kind != GVI_PASS_MAP || pass->reduction_count || length > GVI_SINGLE_ELEMENTS_LENGTH)
        return false;
    return length > GVI_SINGLE_BLOCK_LENGTH ? is_costly || configuration->call->program->loop_count
                                            : is_costly && length <= GVI_WARP;
}

/* Declares the types Flat and Part. */
void gvi_emit_flat_part(gvi_text *text, const gvi_variant *variant, gvi_flat_part part);

extern const gvi_emitter gvi_flat_map;

#endif
