#include "cuda/jit/flat_map.h"

#include <string.h>

#include "cuda/jit/axis_order.h"
#include "cuda/jit/emit.h"

typedef struct {
    uint8_t width, rows;
    bool straddles;
} flat_options;

static bool configure(gvi_configuration *configuration, gvi_card card) {
    (void)card;
    const gvi_pass *pass = configuration->first;
    gvi_variant *variant = &configuration->variant;
    if (pass->kind == GVI_PASS_ROWS) return false;
    if (!pass->reduction_count && !pass->uses_index) gvi_order_as_stored(configuration);
    variant->outer_rank = 0;

    gvi_traffic traffic = {.widest = 2}; /* so that a thread works out at most 8 positions for each row */
    for (unsigned i = 0; i < pass->operand_count; i++)
        if (!gvi_is_broadcast(configuration, i)) gvi_add_traffic(&traffic, pass->operands[i]);
    gvi_tiling part = gvi_part_for(pass, traffic);
    unsigned last = variant->rank - 1U;
    flat_options options = {(uint8_t)part.width, (uint8_t)part.rows,
                            .straddles =
                                last == 0 || gvi_kernel_length(configuration, last) % part.width != 0};
    if (!gvi_classify_operands(configuration, part.width)) return false;
    for (unsigned i = 0; i < pass->operand_count && options.straddles; i++)
        variant->operands[i].is_aligned = pass->operands[i].varies &&
                                          variant->operands[i].unit_axis == last &&
                                          gvi_is_contiguous(configuration, i, part.width);
    memcpy(variant->options, &options, sizeof options);
    configuration->tiling = (gvi_tiling){part.width, pass->reduction_count ? GVI_TILE_ROWS : part.rows};
    configuration->launches[0].threads =
        pass->reduction_count ? GVI_MAX_BLOCK_THREADS : GVI_ELEMENTWISE_THREADS;
    return true;
}

static void emit(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    flat_options options;
    memcpy(&options, variant->options, sizeof options);
    gvi_emit_preamble(text, pass, variant, "flat_map.cuh", "gvi_generated_header");
    gvi_emit_head(text, pass, GVI_MAX_BLOCK_THREADS);
    gvi_append(text, "    using Part = Shaped<FlatPart<Tile<%u, %u>, %u, %s>>;\n", options.width,
               options.rows, variant->rank, options.straddles ? "true" : "false");
    gvi_emit_shaped_loop(text, pass, options.width);
    gvi_append(text, "}\n");
}

const gvi_emitter gvi_flat_map = {configure, emit};
