#include "cuda/jit/tiled_map.h"

#include <string.h>

#include "cuda/jit/axis_order.h"
#include "cuda/jit/emit.h"
#include "cuda/jit/flat_map.h"

enum { MAX_WIDTH = 8, SHIFTED_MARGIN = 4 };

/* All but `rows` are powers of two. */
typedef struct {
    uint8_t width, rows; /* of a thread's part; its columns lie along the last axis */
    uint8_t row_axis;    /* one of the two before that */
    uint8_t lanes;       /* of a warp along the last axis; the rest lie along the one before */
    uint8_t margin;      /* that load_shifted needs, if any operand uses it */
    bool packs_across, packs_down;
} tiled_options;

typedef struct {
    gvi_configuration *configuration;
    unsigned last, output;
    gvi_traffic traffic;
    bool transposes, is_stencil;
    bool is_contiguous; /* all is, but for broadcast operands */
    tiled_options options;
} tiler;

static bool is_read_twice(const gvi_pass *pass, unsigned operand) {
    for (unsigned i = 0; i < operand; i++)
        if (pass->operands[i].varies && gvi_same_memory(pass->operands[i], pass->operands[operand]))
            return true;
    return false;
}

/* The fastest axis of the operands that are transposed becomes the last but one. */
static void survey(tiler *work) {
    gvi_configuration *configuration = work->configuration;
    const gvi_pass *pass = configuration->first;
    size_t bytes[GV_MAX_RANK] = {0};
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_place place = pass->operands[i];
        work->is_contiguous &= place.layout != GVI_NONE;
        if (!place.varies || gvi_kernel_step(configuration, i, work->last) == 0) continue;
        gvi_add_traffic(&work->traffic, place);
        bytes[gvi_fastest_axis(configuration, i)] += gvi_size_of(place.dtype);
        if (gvi_is_broadcast(configuration, i)) continue;
        work->is_stencil |= is_read_twice(pass, i);
        work->is_contiguous &= gvi_is_contiguous(configuration, i, MAX_WIDTH);
    }
    unsigned second = work->last - 1;
    for (unsigned axis = second; axis-- > 0;)
        if (bytes[axis] > bytes[second]) second = axis;
    work->transposes = bytes[second] > 0;
    gvi_move_axis(configuration, second, work->last - 1);
}

static void choose_part(tiler *work) {
    const gvi_pass *pass = work->configuration->first;
    tiled_options *options = &work->options;
    gvi_tiling part = gvi_part_for(pass, work->traffic);
    bool is_deep = work->is_stencil && !work->transposes && work->last >= 2 &&
                   gvi_kernel_length(work->configuration, work->last - 2) >= GVI_LEAST_TILED_LENGTH;
    options->row_axis = (uint8_t)(work->last - 1 - is_deep);
    size_t length = gvi_kernel_length(work->configuration, options->row_axis),
           rows = work->transposes   ? GVI_MAX(part.width, 4U)
                  : work->is_stencil ? GVI_STENCIL_ROWS
                                     : 2;
    while (rows > 1 && (rows * part.width * pass->cost > GVI_TILED_PART_COST ||
                        rows * part.width * work->traffic.bytes_read > GVI_TILED_PART_BYTES))
        rows /= 2;
    if (length < rows && length <= 4) rows = length;
    if (length == 3 && rows == 2) rows = 3;
    options->width = (uint8_t)part.width;
    options->rows = (uint8_t)rows;
    options->packs_down = work->transposes && rows != 3;
    bool is_narrow = (work->transposes && length > 2 * rows) ||
                     gvi_kernel_length(work->configuration, work->last) <= (size_t)GVI_WARP / 2 * part.width;
    options->lanes = (uint8_t)(is_narrow ? GVI_NARROW_LANES : GVI_WARP);
}

/* Beside packs, each of these is loaded an element at a time, with lanes that are a pack apart. */
static unsigned count_unaligned(const tiler *work) {
    const gvi_pass *pass = work->configuration->first;
    unsigned count = 0;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        const gvi_operand_class class = work->configuration->variant.operands[i];
        count += pass->operands[i].varies && gvi_size_of(pass->operands[i].dtype) >= 4 && !class.is_aligned &&
                 class.unit_axis == work->last;
    }
    return count;
}

/* Packs line up with the output, if all its rows are aligned alike. False if there are too many operands. */
static bool choose_packs(tiler *work) {
    gvi_configuration *configuration = work->configuration;
    const gvi_pass *pass = configuration->first;
    const gvi_operand_class *classes = configuration->variant.operands;
    tiled_options *options = &work->options;
    size_t size = gvi_size_of(pass->operands[work->output].dtype),
           boundary = gvi_kernel_length(configuration, work->last) * size >= GVI_LINE_UP_FROM_BYTES
                          ? GVI_GPU_CACHE_LINE
                          : options->width * size;
    unsigned width = options->packs_down ? GVI_MAX(options->width, options->rows) : options->width;
    if (gvi_kernel_step(configuration, work->output, work->last) == 1)
        configuration->lead = (unsigned)(gvi_operand_address(configuration, work->output) % boundary / size);
    if (!gvi_classify_operands(configuration, width)) return false;
    options->packs_across = classes[work->output].is_aligned && count_unaligned(work) <= GVI_MAX_UNALIGNED;
    for (unsigned i = 0; i < pass->operand_count && options->packs_across; i++)
        if (pass->operands[i].varies && gvi_size_of(pass->operands[i].dtype) < 4 && !classes[i].is_aligned &&
            classes[i].unit_axis == work->last)
            options->margin = SHIFTED_MARGIN;
    return true;
}

/* The method of Granlund and Montgomery, for dividends of 31 bits. */
static gvi_tile_count tile_count_of(size_t count) {
    unsigned shift = gvi_log2_up(count);
    return (gvi_tile_count){(gvi_u32)count, (gvi_u32)((((1ULL << shift) - count) << 32) / count + 1), shift};
}

/* False if it takes too many blocks. */
static bool lay_out_blocks(const tiler *work) {
    gvi_configuration *configuration = work->configuration;
    const tiled_options *options = &work->options;
    size_t needed[GV_MAX_RANK], blocks = 1; /* threads along each axis */
    for (unsigned axis = 0; axis <= work->last; axis++) needed[axis] = gvi_kernel_length(configuration, axis);
    needed[work->last] = gvi_divide_up(needed[work->last] + configuration->lead, options->width);
    needed[options->row_axis] = gvi_divide_up(needed[options->row_axis], options->rows);

    bool is_box = work->transposes || work->is_stencil;
    unsigned lanes_log2 = gvi_log2_up(options->lanes), lanes_down_log2 = gvi_log2_up(GVI_WARP) - lanes_log2,
             warps_log2 = gvi_log2_up((is_box ? GVI_BOX_THREADS : GVI_ELEMENTWISE_THREADS) / GVI_WARP),
             most_across = gvi_log2_up(gvi_divide_up(needed[work->last], options->lanes)),
             most_down = gvi_log2_up(gvi_divide_up(needed[work->last - 1], 1U << lanes_down_log2)),
             wanted_across = is_box ? (unsigned)work->transposes : warps_log2,
             down = GVI_MIN(most_down, warps_log2 - GVI_MIN(wanted_across, most_across)),
             across = GVI_MIN(most_across, warps_log2 - down);
    gvi_tiled_grid grid = {.lead = configuration->lead, across, down + lanes_down_log2};
    needed[work->last] = gvi_divide_up(needed[work->last], (size_t)options->lanes << across);
    needed[work->last - 1] = gvi_divide_up(needed[work->last - 1], 1U << grid.threads_down_log2);
    for (unsigned axis = 0; axis <= work->last; axis++) blocks *= needed[axis];
    if (blocks > INT32_MAX) return false;
    for (unsigned axis = options->row_axis; axis <= work->last; axis++)
        grid.tiles[work->last - axis] = tile_count_of(needed[axis]);

    gvi_variant_launch *launch = &configuration->launches[0];
    *launch = (gvi_variant_launch){(unsigned)blocks, .threads = (unsigned)GVI_WARP << across << down};
    _Static_assert(sizeof grid <= sizeof launch->grid, "the parameters have room for it");
    memcpy(launch->grid, &grid, sizeof grid);
    return true;
}

static bool configure(gvi_configuration *configuration, gvi_card card) {
    (void)card;
    const gvi_pass *pass = configuration->first;
    if (pass->kind > GVI_PASS_MAP || pass->uses_index || pass->reduction_count || pass->has_loops ||
        gvi_takes_single_elements(configuration) || configuration->variant.rank < 2)
        return false;
    configuration->variant.outer_rank = 0;
    tiler work = {configuration, configuration->variant.rank - 1U, gvi_order_as_stored(configuration),
                  .traffic.widest = GVI_WIDEST_ACCESS / MAX_WIDTH, .is_contiguous = true};
    size_t across = gvi_kernel_length(configuration, work.last);
    if (across < GVI_LEAST_TILED_LENGTH) return false;
    survey(&work);
    size_t down = gvi_kernel_length(configuration, work.last - 1);
    if ((work.is_contiguous && !work.transposes) || down < 2 || across * down < GVI_LEAST_TILED_AREA)
        return false;
    choose_part(&work);
    if (!choose_packs(&work)) return false;
    memcpy(configuration->variant.options, &work.options, sizeof work.options);
    return lay_out_blocks(&work);
}

static void emit(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    tiled_options options;
    memcpy(&options, variant->options, sizeof options);
    gvi_emit_preamble(text, pass, variant, "tiled_map.cuh", "gvi_tiled_grid");
    gvi_append(
        text,
        "struct Shape {\n"
        "    static constexpr int rank = %u, width = %u, rows = %u, row_axis = %u, lanes = %u, margin = %u;\n"
        "    static constexpr bool packs_across = %d, packs_down = %d;\n};\n\n",
        variant->rank, options.width, options.rows, options.row_axis, options.lanes, options.margin,
        options.packs_across, options.packs_down);
    gvi_emit_head(text, pass, GVI_BOX_THREADS, 0);
    gvi_append(text, "    using Part = Shaped<TiledPart<Shape>>;\n"
                     "    const Part part(parameters.header, parameters.grid, parameters.axes);\n"
                     "    wait_for_previous_kernel();\n    if (!part.is_empty()) {\n");
    gvi_emit_shaped_part(text, pass, variant, options.width);
    gvi_append(text, "    }\n}\n");
}

const gvi_emitter gvi_tiled_map = {configure, emit};
