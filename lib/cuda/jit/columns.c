#include "cuda/jit/columns.h"

#include <math.h>
#include <string.h>

#include "cuda/jit/axis_order.h"
#include "cuda/jit/column_grid.h"
#include "cuda/jit/emit.h"
#include "cuda/jit/instructions.h"
#include "scalar/partial.h"

enum { MAX_WIDTH = 8, SHARED_WORDS = GVI_SHARED_BYTES / sizeof(gvi_u64) };

typedef struct {
    uint8_t width, rows; /* outputs for each thread, and the elements of each in a step */
    uint8_t depth;       /* of a tile's column: short rows don't get past the top */
    uint8_t threads_log2;
    uint8_t levels; /* of a thread's stack */
    uint8_t min_blocks;
} column_options;

typedef struct {
    gvi_configuration *configuration;
    gvi_traffic traffic; /* of the operands that vary both along and across rows */
    gvi_column_block block;
    column_options options;
} planner;

/* Over all pairs, no operand varies both along and across rows. Threads that have several outputs then load
 * least, unless a row kernel can go on to further passes. */
static bool suits_all_pairs(const gvi_configuration *configuration) {
    return configuration->domain->rows >= GVI_ALL_PAIRS_ROWS &&
           gvi_end_of_run(configuration->call->program, configuration->first) == configuration->first + 1;
}

/* Makes the fastest axis the last of the outer ones. False if it lies along the rows. */
static bool order_axes(planner *work) {
    gvi_configuration *configuration = work->configuration;
    unsigned outer_rank = configuration->variant.outer_rank,
             fastest = gvi_busiest_axis(configuration, &work->traffic);
    if (fastest == GVI_NO_AXIS) {
        work->traffic.widest = sizeof(gvi_f32);
        return suits_all_pairs(configuration);
    }
    if (fastest >= outer_rank) return false;
    gvi_move_axis(configuration, fastest, outer_rank - 1);
    return true;
}

static bool has_packs(const gvi_variant *variant) {
    unsigned row_axes = (1U << variant->rank) - (1U << variant->outer_rank);
    for (const gvi_operand_class *each = variant->operands; each < variant->operands + variant->operand_count;
         each++)
        if (each->is_aligned && each->unit_axis == variant->outer_rank - 1 &&
            (~each->constant_axes & row_axes))
            return true;
    return false;
}

/* Over all pairs a step's bookkeeping is a fifth of its instructions, so a light pass takes longer steps. */
static bool takes_long_steps(const planner *work) {
    const gvi_pass *pass = work->configuration->first;
    size_t bytes = 0;
    for (const gvi_place *each = pass->operands; each < pass->operands + pass->operand_count; each++)
        bytes += each->read && each->varies ? gvi_size_of(gvi_compute_type(each->dtype)) : 0;
    return work->traffic.bytes_read == 0 && work->configuration->domain->row_length > GVI_TILE &&
           bytes <= GVI_ALL_PAIRS_BYTES && pass->cost <= GVI_ALL_PAIRS_COST;
}

/* False if there are too many operands. */
static bool choose_options(planner *work) {
    gvi_configuration *configuration = work->configuration;
    const gvi_pass *pass = configuration->first;
    size_t row_length = configuration->domain->row_length, bytes_read = work->traffic.bytes_read;
    unsigned cost = pass->cost, width = GVI_WIDEST_ACCESS / (unsigned)work->traffic.widest,
             rows = GVI_COLUMN_ROWS;
    for (unsigned i = 0; i < pass->reduction_count; i++)
        if (gvi_has_extra(gvi_combiner_of(pass, i))) cost += GVI_COST_TRANSCENDENTAL;
    while (width > 1 && (gvi_count_partial_words(pass, width) > GVI_COLUMN_WORDS ||
                         GVI_TILE_ROWS * width * cost > GVI_TILED_PART_COST))
        width /= 2;
    if (!gvi_classify_operands(configuration, width)) return false;
    if (gvi_kernel_length(configuration, configuration->variant.outer_rank - 1U) % width != 0 ||
        (bytes_read > 0 && !has_packs(&configuration->variant)))
        gvi_classify_operands(configuration, width = 1);
    while (rows > GVI_TILE_ROWS &&
           (row_length <= GVI_TILE_ROWS || bytes_read * rows * width > GVI_COLUMN_BYTES ||
            rows * width * cost > GVI_TILED_PART_COST))
        rows /= 2;
    const bool is_long = rows == GVI_COLUMN_ROWS && takes_long_steps(work);
    if (is_long) rows *= 2;
    gvi_column_block *block = &work->block;
    *block = (gvi_column_block){gvi_count_partial_words(pass, width), gvi_log2_up(GVI_COLUMN_THREADS)};
    while (GVI_SHARED_LEVELS * block->words << block->threads_log2 > SHARED_WORDS) block->threads_log2--;
    work->options = (column_options){(uint8_t)width,
                                     (uint8_t)rows,
                                     .depth = row_length <= GVI_TILE_COLUMNS ? 1 : GVI_TILE_ROWS,
                                     (uint8_t)block->threads_log2,
                                     (uint8_t)gvi_count_column_levels(*block),
                                     is_long ? GVI_HIGH_REGISTER_BLOCKS : 0};
    return true;
}

/* Enough blocks to fill the card, but not so many splits that their partials take much memory. */
static gvi_column_division divide_elements(const planner *work, gvi_card card) {
    const gvi_domain *domain = work->configuration->domain;
    const column_options *options = &work->options;
    gvi_column_grid grid = {
        domain->rows / options->width, domain->row_length,
        .steps = gvi_divide_up(gvi_count_tile_columns(domain->row_length), options->rows / options->depth)};
    /* For a short pass a second launch costs more than narrow loads, so a whole block may share one pack. */
    const bool is_short =
        domain->length <= GVI_UNSPLIT_COLUMN_BYTES / GVI_MAX(work->traffic.bytes_read, (size_t)1);
    if (is_short && grid.steps <= (size_t)2 << work->block.threads_log2)
        return gvi_divide_columns(work->block, grid, grid.steps > (size_t)1 << work->block.threads_log2, 0);
    unsigned steps_log2 = work->traffic.bytes_read ? GVI_SHARED_LEVELS
                                                   : GVI_MIN(GVI_ALL_PAIRS_STEPS_LOG2, options->levels),
             across_log2 = gvi_log2_up(GVI_WARP);
    gvi_column_division found = gvi_divide_columns(work->block, grid, steps_log2, across_log2);
    while (steps_log2 > 0 &&
           found.blocks_across * found.splits < (size_t)card.sm_count * GVI_FEW_COLUMN_BLOCKS)
        found = gvi_divide_columns(work->block, grid, --steps_log2, across_log2);
    while (steps_log2 < options->levels && found.splits > 1 &&
           found.blocks_across * found.splits > (size_t)card.sm_count * GVI_MANY_COLUMN_BLOCKS)
        found = gvi_divide_columns(work->block, grid, ++steps_log2, across_log2);
    return found;
}

static bool configure(gvi_configuration *configuration, gvi_card card) {
    planner work = {configuration, .traffic.widest = GVI_WIDEST_ACCESS / MAX_WIDTH};
    if (configuration->first->kind != GVI_PASS_ROWS || !order_axes(&work) || !choose_options(&work))
        return false;
    memcpy(configuration->variant.options, &work.options, sizeof work.options);
    return gvi_set_column_launches(configuration, work.block, divide_elements(&work, card), 0);
}

static void emit(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    column_options options;
    memcpy(&options, variant->options, sizeof options);
    gvi_emit_preamble(text, pass, variant, "columns.cuh", "gvi_column_grid");
    gvi_append(text,
               "struct Shape {\n    static constexpr int rank = %u, outer_rank = %u, width = %u, rows = %u, "
               "depth = %u, threads = %u, levels = %u;\n};\n\n",
               variant->rank, variant->outer_rank, options.width, options.rows, options.depth,
               1U << options.threads_log2, options.levels);
    gvi_emit_head(text, pass, 1U << options.threads_log2, options.min_blocks);
    gvi_append(text, "    using Part = Shaped<ColumnPart<Shape>>;\n"
                     "    Part part(parameters.header, parameters.grid, parameters.axes);\n");
    gvi_emit_column_totals(text, pass);
    gvi_append(text, "    const bool has_results = reduce_columns(part, totals, "
                     "parameters.header.workspace, [&](auto whole) GVI_INLINE_LAMBDA {\n");
    gvi_emit_shaped_part(text, pass, variant, options.width);
    for (unsigned i = 0; i < pass->reduction_count; i++)
        gvi_append(text, "        totals.template reduce_step<%u, gvi_lift_%s_%s>(part, terms%u, whole);\n",
                   i, gvi_reductions[pass->reductions[i].op].name, gvi_token_of(pass->reductions[i].type), i);
    gvi_append(text, "    });\n    if (!has_results) return;\n");
    for (unsigned i = 0; i < pass->reduction_count; i++)
        gvi_emit_column_results(text, &pass->reductions[i], i, "part");
    gvi_append(text, "}\n");
}

const gvi_emitter gvi_columns = {configure, emit};
