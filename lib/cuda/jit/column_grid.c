#include "cuda/jit/column_grid.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "cuda/jit/instructions.h"
#include "scalar/partial.h"

unsigned gvi_count_partial_words(const gvi_pass *pass, unsigned width) {
    unsigned words = 0;
    for (unsigned i = 0; i < pass->reduction_count; i++) {
        gvi_combiner combiner = gvi_combiner_of(pass, i);
        words += gvi_has_extra(combiner)               ? 2 * width
                 : combiner == GVI_COMBINER_ADD_IN_F32 ? (width + 1) / 2
                                                       : width;
    }
    return words;
}

unsigned gvi_count_column_levels(gvi_column_block block) {
    enum { MAX_LEVELS = 24, LOCAL_WORDS = 96 }; /* the driver sets 1 KiB aside for each thread in any case */
    return GVI_MIN(GVI_SHARED_LEVELS + GVI_MAX(LOCAL_WORDS / block.words, 1U), (unsigned)MAX_LEVELS);
}

size_t gvi_count_tile_columns(size_t length) {
    return length / GVI_TILE * GVI_TILE_COLUMNS + GVI_MIN(length % GVI_TILE, (size_t)GVI_TILE_COLUMNS);
}

gvi_column_division gvi_divide_columns(gvi_column_block block, gvi_column_grid grid, unsigned steps_log2,
                                       unsigned across_log2) {
    size_t shares = gvi_divide_up(grid.steps, (size_t)1 << steps_log2);
    unsigned shares_log2 =
        GVI_MIN(gvi_log2_up(shares), block.threads_log2 - GVI_MIN(across_log2, gvi_log2_up(grid.packs)));
    grid.steps_log2 = steps_log2;
    grid.threads_across_log2 = block.threads_log2 - shares_log2;
    return (gvi_column_division){grid, gvi_divide_up(grid.packs, (size_t)1 << grid.threads_across_log2),
                                 gvi_divide_up(shares, (size_t)1 << shares_log2)};
}

static bool add_launch(gvi_configuration *configuration, gvi_column_block block, gvi_column_division each,
                       size_t grid_at) {
    gvi_variant_launch *launch = &configuration->launches[configuration->launch_count++];
    unsigned threads = 1U << block.threads_log2,
             levels = GVI_MAX(1U, GVI_MIN(each.grid.steps_log2, (unsigned)GVI_SHARED_LEVELS));
    *launch =
        (gvi_variant_launch){(unsigned)(each.blocks_across * each.splits), threads,
                             .shared_bytes = levels * block.words * threads * (unsigned)sizeof(gvi_u64)};
    each.grid.blocks_across = (gvi_u32)each.blocks_across;
    memcpy((char *)launch->grid + grid_at, &each.grid, sizeof each.grid);
    return each.blocks_across * each.splits <= INT32_MAX &&
           each.grid.steps_log2 <= gvi_count_column_levels(block);
}

bool gvi_set_column_launches(gvi_configuration *configuration, gvi_column_block block,
                             gvi_column_division first, size_t grid_at) {
    configuration->launch_count = 0;
    if (!add_launch(configuration, block, first, grid_at)) return false;
    if (first.splits == 1) return true;
    configuration->workspace_bytes = first.splits * first.grid.packs * block.words * sizeof(gvi_u64);
    /* A thread's partials lie side by side, so all of a block's threads may share one pack of outputs. */
    gvi_column_grid grid = {first.grid.packs, first.grid.row_length, first.splits, .merges = true};
    unsigned steps_log2 = gvi_log2_up(gvi_divide_up(grid.steps, (size_t)1 << block.threads_log2));
    return add_launch(configuration, block, gvi_divide_columns(block, grid, GVI_MAX(steps_log2, 1U), 0),
                      grid_at);
}

void gvi_emit_column_totals(gvi_text *text, const gvi_pass *pass) {
    gvi_append(text, "    ColumnTotals<Part::width");
    for (unsigned i = 0; i < pass->reduction_count; i++)
        gvi_append(text, ", gvi_combiner(%u)", gvi_combiner_of(pass, i));
    gvi_append(text, "> totals;\n");
}

void gvi_emit_column_results(gvi_text *text, const gvi_pass_reduction *reduction, unsigned number,
                             const char *part) {
    for (int i = 0; i < 2; i++)
        if (reduction->targets[i] != GVI_NONE)
            gvi_append(text,
                       "    totals.store<%u, GVI_REDUCTION_%s, %s, Operand%u>(\n"
                       "        %s, parameters.operands[%u], parameters.scalars[%u].f64, &gvi_value::%s);\n",
                       number, gvi_reductions[reduction->op].name, gvi_token_of(reduction->type),
                       reduction->targets[i], part, reduction->targets[i], reduction->divisor,
                       gvi_token_of(reduction->result));
}
