#include "cuda/jit/flat_map.h"

#include <string.h>

#include "cuda/jit/axis_order.h"
#include "cuda/jit/emit.h"

bool gvi_choose_flat_part(gvi_configuration *configuration, gvi_tiling tiling, gvi_flat_part *part) {
    const gvi_pass *pass = configuration->first;
    gvi_variant *variant = &configuration->variant;
    unsigned last = variant->rank - 1U;
    *part =
        (gvi_flat_part){(uint8_t)tiling.width, (uint8_t)tiling.rows,
                        .straddles = last == 0 || gvi_kernel_length(configuration, last) % tiling.width != 0};
    variant->outer_rank = 0;
    if (!gvi_classify_operands(configuration, tiling.width)) return false;
    for (unsigned i = 0; i < pass->operand_count && part->straddles; i++)
        variant->operands[i].is_aligned = pass->operands[i].varies &&
                                          variant->operands[i].unit_axis == last &&
                                          gvi_is_contiguous(configuration, i, tiling.width);
    return true;
}

void gvi_emit_flat_part(gvi_text *text, const gvi_variant *variant, gvi_flat_part part) {
    gvi_append(text, "    using Flat = Tile<%u, %u>;\n    using Part = Shaped<FlatPart<Flat, %u, %s>>;\n",
               part.width, part.rows, variant->rank, part.straddles ? "true" : "false");
}

static bool configure(gvi_configuration *configuration, gvi_card card) {
    (void)card;
    const gvi_pass *pass = configuration->first;
    if (pass->kind > GVI_PASS_MAP) return false;
    if (!pass->reduction_count && !pass->uses_index) gvi_order_as_stored(configuration);

    gvi_traffic traffic = {.widest = 2}; /* so that a thread works out at most 8 positions for each row */
    for (unsigned i = 0; i < pass->operand_count; i++)
        if (!gvi_is_broadcast(configuration, i)) gvi_add_traffic(&traffic, pass->operands[i]);
    gvi_tiling part =
        gvi_takes_single_elements(configuration) ? (gvi_tiling){1, 1} : gvi_part_for(pass, traffic);
    gvi_flat_part options;
    if (!gvi_choose_flat_part(configuration, part, &options)) return false;
    memcpy(configuration->variant.options, &options, sizeof options);
    configuration->tiling = (gvi_tiling){part.width, pass->reduction_count ? GVI_TILE_ROWS : part.rows};
    configuration->launches[0].threads =
        pass->reduction_count ? GVI_MAX_BLOCK_THREADS : GVI_ELEMENTWISE_THREADS;
    return true;
}

static void emit(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    gvi_flat_part options;
    memcpy(&options, variant->options, sizeof options);
    gvi_emit_preamble(text, pass, variant, "flat_map.cuh", "gvi_generated_header");
    gvi_emit_head(text, pass, GVI_MAX_BLOCK_THREADS, 0);
    gvi_emit_flat_part(text, variant, options);
    gvi_emit_shaped_loop(text, pass, variant, options.width);
    gvi_append(text, "}\n");
}

const gvi_emitter gvi_flat_map = {configure, emit};
