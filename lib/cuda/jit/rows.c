#include "cuda/jit/rows.h"

#include <string.h>

#include "base/integers.h"
#include "cuda/jit/column_grid.h"
#include "cuda/jit/emit_rows.h"

enum { MAX_PACK = 8, MAX_WARPS = 32, MAX_CLUSTER = 8, SM_REGISTERS = 64 << 10, MAX_REGISTERS = 256 };

_Static_assert(sizeof(gvi_row_options) <= sizeof((gvi_variant *)0)->options, "a variant has room for them");
_Static_assert(sizeof(gvi_crossed_grid) <= sizeof((gvi_variant_launch *)0)->grid, "a launch has room for it");

/* What the passes ask of a kernel, and the kernel so far. */
typedef struct {
    gvi_configuration *configuration;
    unsigned cost, reduction_count;
    size_t widest;           /* element of an operand that varies along a row */
    size_t live_bytes;       /* for each element, in the pass that has most */
    bool has_shared_operand; /* that varies along a row, but not between rows */
    bool has_own_operand;    /* that varies along a row, and along every other axis */
    gvi_row_options options;
    gvi_row_grid grid;
} layout;

static size_t power_up(size_t n) {
    return (size_t)1 << gvi_log2_up(n);
}

static size_t clamp(size_t n, size_t least, size_t most) {
    return GVI_MAX(least, GVI_MIN(n, most));
}

static bool varies_along(const gvi_access *access, int first_axis, int end_axis) {
    for (int axis = first_axis; axis < end_axis; axis++)
        if (access->layout.steps[axis] != 0) return true;
    return false;
}

static bool varies_along_all(const gvi_access *access, int end_axis) {
    for (int axis = 0; axis < end_axis; axis++)
        if (access->layout.steps[axis] == 0) return false;
    return true;
}

/* For each element, of the expensive values that a pass shares with the one before, and so keeps. */
static size_t count_kept_bytes(const gvi_pass *pass) {
    size_t bytes = 0;
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        if (instruction->kind != GVI_APPLY || gvi_ops[instruction->op].cost == GVI_COST_CHEAP) continue;
        for (unsigned before = 0; before < pass[-1].length; before++)
            if (pass[-1].nodes[before] == pass->nodes[at]) bytes += gvi_size_of(instruction->result);
    }
    return bytes;
}

static void survey_pass(layout *work, const gvi_pass *pass, const gvi_domain *domain) {
    size_t bytes_read = 0;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_place place = pass->operands[i];
        const gvi_access *access = &domain->operands[i];
        if (place.role == GVI_NOWHERE || !varies_along(access, domain->outer_rank, domain->rank)) continue;
        work->widest = GVI_MAX(work->widest, gvi_size_of(place.dtype));
        /* What all rows share comes from the cache, just before it is wanted. */
        bool is_shared = domain->rows > 1 && !varies_along(access, 0, domain->outer_rank);
        if (place.read && !is_shared) bytes_read += gvi_size_of(place.dtype);
        work->has_shared_operand |= is_shared;
        work->has_own_operand |= varies_along_all(access, domain->outer_rank);
    }
    for (unsigned i = 0; i < pass->reduction_count; i++)
        if (gvi_combiner_of(pass, i) >= GVI_COMBINER_FIRST_GREATEST) work->options.slot_words = 2;
    work->cost += pass->cost;
    work->reduction_count += pass->reduction_count;
    work->live_bytes = GVI_MAX(work->live_bytes, bytes_read);
    if (pass > work->configuration->first)
        work->live_bytes = GVI_MAX(work->live_bytes, count_kept_bytes(pass));
}

static bool is_tile_and_half(const layout *work) {
    return work->grid.row_length > GVI_TILE && work->grid.row_length <= 3 * GVI_TILE / 2;
}

/* How many a thread takes at once. It takes four columns while it can, so as to move whole packs. */
static size_t elements_for(const layout *work) {
    size_t elements = GVI_ROW_ELEMENTS;
    if (work->grid.row_length <= elements * GVI_WARP && !is_tile_and_half(work) &&
        elements * work->live_bytes >= GVI_ROW_BYTES && work->widest >= sizeof(gvi_f32))
        elements /= 2;
    while (elements > GVI_TILE_ROWS &&
           (elements * work->cost > GVI_ROW_WORK ||
            elements * work->live_bytes >
                (elements > 4 * (size_t)GVI_TILE_ROWS ? GVI_ROW_BYTES : GVI_MAX_ROW_BYTES)))
        elements /= 2;
    return elements;
}

/* Whether some operand can move packs, and none that differs between rows would move them piece by piece. */
static bool packs_pay(const gvi_variant *variant) {
    unsigned outer_axes = (1U << variant->outer_rank) - 1;
    bool some = false;
    for (unsigned i = 0; i < variant->operand_count; i++) {
        gvi_operand_class each = variant->operands[i];
        if (each.unit_axis != variant->rank - 1) continue;
        if (!each.is_aligned && (~each.constant_axes & outer_axes)) return false;
        some |= each.is_aligned;
    }
    return some;
}

/* Classifies the operands too. The last axis is whole packs. False if there are too many operands. */
static bool choose_pack(layout *work, size_t most) {
    gvi_configuration *configuration = work->configuration;
    size_t last_length = configuration->domain->shape[configuration->domain->rank - 1];
    for (size_t pack = clamp(GVI_WIDEST_ACCESS / work->widest, 1, GVI_MIN(most, (size_t)MAX_PACK));;
         pack /= 2) {
        if (last_length % pack != 0) continue;
        if (!gvi_classify_operands(configuration, (unsigned)pack)) return false;
        work->options.pack = (uint8_t)pack;
        if (pack == 1 || packs_pay(&configuration->variant)) return true;
    }
}

/* Fewer lanes for each row mean fewer shuffles and epilogues, but shorter pieces of memory. */
static void share_among_lanes(layout *work, size_t elements) {
    gvi_row_options *options = &work->options;
    size_t length = work->grid.row_length, pack = options->pack, columns = gvi_count_tile_columns(length),
           packs = power_up(columns) / pack, groups = elements / (pack * options->depth),
           fewest = pack > 1 ? GVI_MIN(packs,
                                       (size_t)(work->has_own_operand ? GVI_ROW_LANES : GVI_CACHED_ROW_LANES))
                             : clamp(packs / 4, 1, GVI_UNPACKED_ROW_LANES);
    options->lanes = (uint8_t)clamp(packs / groups, fewest, GVI_WARP);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a row has a pack, so `fewest` is at least 1 */
    options->groups = (uint8_t)clamp(packs / options->lanes, 1, groups);
    size_t step_columns = pack * options->lanes * options->groups;
    work->grid.steps = gvi_divide_up(columns, step_columns);
    options->is_whole = work->grid.steps * step_columns * options->depth == length;
}

static size_t elements_of_a_row(const gvi_row_options *options) {
    return (size_t)options->groups * options->depth * options->pack;
}

static bool survey_passes(layout *work, gvi_configuration *configuration, bool takes_run) {
    const gvi_pass *first = configuration->first;
    const gvi_domain *domain = configuration->domain;
    if (first->kind != GVI_PASS_ROWS) return false;
    size_t in_run = (size_t)(gvi_end_of_run(configuration->call->program, first) - first),
           count = takes_run ? in_run : 1,
           depth = power_up(gvi_divide_up(domain->row_length, GVI_TILE_COLUMNS));
    if (count > GVI_MAX_FUSED_PASSES) return false;
    configuration->variant.pass_count = (uint8_t)count;
    *work = (layout){configuration, .widest = 1, .live_bytes = 1,
                     .options = {.rows = 1,
                                 .depth = (uint8_t)GVI_MIN(depth, (size_t)GVI_TILE_ROWS),
                                 .max_warps = 1,
                                 .blocks = 1,
                                 .slot_words = 1,
                                 .ends_run = count == in_run},
                     .grid = {domain->rows, domain->row_length, .splits = 1}};
    for (size_t i = 0; i < count; i++) {
        if (first[i].uses_index) return false;
        survey_pass(work, &first[i], &domain[i]);
    }
    return true;
}

/* Settles what one warp does in one step. */
static bool choose_step(layout *work, size_t elements) {
    gvi_row_options *options = &work->options;
    /* With narrower packs every lane has a part of each tile, so all skip the same elements. */
    options->is_tile_and_half = is_tile_and_half(work) && elements * GVI_WARP == 2 * (size_t)GVI_TILE;
    if (!choose_pack(work, options->is_tile_and_half ? GVI_TREE_WIDTH : elements / options->depth))
        return false;
    share_among_lanes(work, elements);
    options->is_whole |= options->is_tile_and_half && work->grid.row_length == 3 * GVI_TILE / 2;
    return true;
}

static size_t held_bytes(const layout *work) {
    return work->options.rows * elements_of_a_row(&work->options) * work->live_bytes;
}

/* The most threads on an SM that leaves each the registers that it needs. */
static size_t resident_threads(const layout *work) {
    size_t registers = power_up(held_bytes(work) / 4 + GVI_ROW_SPARE_REGISTERS);
    return GVI_MIN(SM_REGISTERS / registers, (size_t)GVI_ROW_RESIDENT);
}

/* As kernels/row_reduce.cuh lays them out. */
static size_t count_shared_bytes(const layout *work) {
    const gvi_row_options *options = &work->options;
    size_t set = (size_t)options->max_warps * options->blocks * options->slot_words;
    if (options->max_warps == 1) return 0;
    return ((options->blocks > 1 ? GVI_MAX_REDUCTIONS : 0) + work->reduction_count * set) * sizeof(gvi_u64);
}

static size_t count_row_blocks(const layout *work) {
    const gvi_row_options *options = &work->options;
    size_t rows_each = options->max_warps > 1 ? 1 : (size_t)GVI_ROW_THREADS / options->lanes * options->rows;
    return gvi_divide_up(work->grid.rows, rows_each);
}

/* `warps` share each row in a block. False if that takes too many blocks, or too much shared memory. */
static bool set_launch(layout *work, unsigned number, size_t warps, size_t resident) {
    gvi_row_options *options = &work->options;
    gvi_variant_launch *launch = &work->configuration->launches[number];
    size_t row_blocks = count_row_blocks(work),
           each = (size_t)options->blocks * (work->grid.merges ? 1 : work->grid.splits);
    options->min_blocks = (uint8_t)GVI_MAX(resident / gvi_row_threads(options->max_warps), (size_t)1);
    *launch = (gvi_variant_launch){(unsigned)(row_blocks * each),
                                   options->max_warps > 1 ? (unsigned)warps * GVI_WARP : GVI_ROW_THREADS,
                                   .shared_bytes = (unsigned)count_shared_bytes(work)};
    memcpy(launch->grid, &work->grid, sizeof work->grid);
    memcpy(work->configuration->variant.options, options, sizeof *options);
    work->configuration->launch_count = number + 1;
    return row_blocks <= INT32_MAX / each && launch->shared_bytes <= GVI_SHARED_BYTES;
}

static bool configure_held(gvi_configuration *configuration, gvi_card card) {
    layout work;
    gvi_row_options *options = &work.options;
    if (!survey_passes(&work, configuration, true) || !choose_step(&work, elements_for(&work))) return false;
    size_t steps = work.grid.steps;
    if (steps == 1)
        options->rows =
            (uint8_t)clamp(elements_for(&work) / elements_of_a_row(options), 1, GVI_ROWS_A_THREAD);
    /* Several small blocks on an SM load while others compute. A lone pass does as well with a loop. */
    if (card.has_clusters && configuration->variant.pass_count > 1 &&
        work.reduction_count <= GVI_MAX_CLUSTER_REDUCTIONS && steps > GVI_CLUSTER_FROM)
        options->blocks =
            (uint8_t)GVI_MIN(power_up(gvi_divide_up(steps, GVI_CLUSTER_WARPS)), (size_t)MAX_CLUSTER);
    size_t warps = gvi_divide_up(steps, options->blocks), resident = resident_threads(&work);
    if (warps > GVI_MIN(resident / GVI_WARP, (size_t)MAX_WARPS) || resident < SM_REGISTERS / MAX_REGISTERS)
        return false;
    if (steps > 1) options->max_warps = (uint8_t)GVI_MAX(power_up(warps), (size_t)GVI_ROW_WARPS);
    /* A cluster needs more blocks on an SM to hide its waits, even at the cost of a few spills. */
    if (options->blocks == 1 && held_bytes(&work) >= GVI_ROW_BYTES && (steps > 1 || work.has_shared_operand))
        resident = GVI_MIN(resident, (size_t)(steps > 1 ? GVI_WIDE_BLOCK_RESIDENT : GVI_WIDE_WARP_RESIDENT));
    options->is_whole &= warps * options->blocks == steps;
    return set_launch(&work, 0, warps, resident);
}

/* Long blocks leave fewer partials, but their last wave must fill most of the card. It is 0 if even the
 * shortest cannot. */
static unsigned choose_crossed_steps_log2(size_t steps, size_t wave, unsigned levels) {
    for (unsigned steps_log2 = levels; steps_log2 >= GVI_SHARED_LEVELS; steps_log2--) {
        size_t room = gvi_divide_up(steps, wave << steps_log2) * wave << steps_log2;
        if (room - steps <= room / (steps_log2 > GVI_SHARED_LEVELS ? 16 : 4)) return steps_log2;
    }
    return 0;
}

/* The pass that crosses the run's rows, if each of their domains has just the two axes. */
static const gvi_pass *find_crossing(const gvi_configuration *configuration) {
    const gvi_program *program = configuration->call->program;
    const gvi_pass *pass = gvi_end_of_run(program, configuration->first);
    return pass < program->passes + program->pass_count && pass->crosses_rows &&
                   !configuration->first->continues_rows && configuration->domain->rank == 2 &&
                   gvi_domain_of(configuration->call, pass)->rank == 2
               ? pass
               : NULL;
}

static bool configure_crossed(gvi_configuration *configuration, gvi_card card) {
    layout work;
    gvi_row_options *options = &work.options;
    const gvi_pass *crossing = find_crossing(configuration);
    if (!crossing || configuration->domain->row_length <= (size_t)GVI_TILE_COLUMNS * 2 ||
        !survey_passes(&work, configuration, true))
        return false;
    configuration->variant.pass_count++;
    work.cost += crossing->cost;
    const unsigned elements = (unsigned)GVI_CROSSED_ELEMENTS << (work.widest < sizeof(gvi_f32)),
                   most_threads = GVI_CROSSED_LENGTH / elements;
    if (elements_for(&work) < elements || !choose_step(&work, elements)) return false;
    const gvi_column_block block = {gvi_count_partial_words(crossing, elements),
                                    gvi_log2_up(work.grid.steps * GVI_WARP)};
    const size_t threads = (size_t)1 << block.threads_log2;
    if (work.grid.steps < 2 || threads > most_threads ||
        block.words * threads > 2 * (size_t)GVI_CROSSED_LENGTH)
        return false;
    options->max_warps = (uint8_t)(threads / GVI_WARP);
    options->is_whole &= options->max_warps == work.grid.steps;
    options->levels = (uint8_t)gvi_count_column_levels(block);

    const size_t reserved = 2 * count_shared_bytes(&work),
                 shared_bytes = reserved + sizeof(gvi_u64) * GVI_SHARED_LEVELS * block.words * threads,
                 resident = GVI_MIN(most_threads / threads, card.max_shared_bytes / shared_bytes);
    gvi_column_grid grid = {threads, work.grid.rows, .steps = gvi_count_tile_columns(work.grid.rows)};
    unsigned steps_log2 =
        resident ? choose_crossed_steps_log2(grid.steps, card.sm_count * resident, options->levels) : 0;
    if (steps_log2 == 0 ||
        !gvi_set_column_launches(configuration, block,
                                 gvi_divide_columns(block, grid, steps_log2, block.threads_log2),
                                 offsetof(gvi_crossed_grid, columns)))
        return false;
    for (unsigned i = 0; i < configuration->launch_count; i++) {
        configuration->launches[i].shared_bytes += (unsigned)reserved;
        memcpy(configuration->launches[i].grid, &work.grid, sizeof work.grid);
    }
    options->min_blocks = (uint8_t)(most_threads / threads);
    memcpy(configuration->variant.options, options, sizeof *options);
    return true;
}

static bool start_loop(layout *work, gvi_configuration *configuration, bool takes_run) {
    if (!survey_passes(work, configuration, takes_run) || !choose_step(work, elements_for(work)))
        return false;
    work->options.loops = true;
    if (work->grid.steps > GVI_LEAST_ROW_STEPS) work->options.max_warps = GVI_ROW_WARPS;
    work->grid.steps_log2 = gvi_log2_up(gvi_divide_up(work->grid.steps, work->options.max_warps));
    return true;
}

static bool set_looping_launch(layout *work, unsigned number) {
    size_t warps = gvi_divide_up(work->grid.steps, (size_t)1 << work->grid.steps_log2);
    return work->grid.steps_log2 < GVI_ROW_STACK_DEPTH &&
           set_launch(work, number, GVI_MIN(warps, (size_t)work->options.max_warps),
                      GVI_MIN(resident_threads(work), (size_t)GVI_LOOP_RESIDENT));
}

static bool configure_looped(gvi_configuration *configuration, gvi_card card) {
    layout work;
    return start_loop(&work, configuration, true) && configuration->variant.pass_count > 1 &&
           (work.grid.steps_log2 <= GVI_UNSPLIT_STEPS_LOG2 || work.grid.rows >= card.sm_count) &&
           set_looping_launch(&work, 0);
}

/* It has a step for as many splits as a warp has lanes. */
static bool add_merging_launch(layout *work) {
    gvi_row_grid *grid = &work->grid;
    size_t bytes = (size_t)grid->splits * work->reduction_count * work->options.slot_words * sizeof(gvi_u64);
    grid->merges = true;
    grid->steps = gvi_divide_up(grid->splits, GVI_WARP);
    grid->steps_log2 = gvi_log2_up(gvi_divide_up(grid->steps, work->options.max_warps));
    work->configuration->workspace_bytes = bytes * grid->rows;
    return set_looping_launch(work, 1);
}

static bool configure_split(gvi_configuration *configuration, gvi_card card) {
    layout work;
    gvi_row_grid *grid = &work.grid;
    if (!start_loop(&work, configuration, false)) return false;
    size_t splits = 1, wanted = gvi_divide_up((size_t)card.sm_count * GVI_ENOUGH_ROW_BLOCKS, grid->rows);
    work.options.can_split = work.options.max_warps > 1;
    if (grid->steps_log2 <= GVI_UNSPLIT_STEPS_LOG2) wanted = 1;
    while (grid->steps_log2 >= GVI_ROW_STACK_DEPTH || (splits < wanted && grid->steps_log2 > 0))
        splits = gvi_divide_up(grid->steps, (size_t)GVI_ROW_WARPS << --grid->steps_log2);
    grid->splits = (gvi_u32)splits;
    return splits <= INT32_MAX && set_looping_launch(&work, 0) && (splits == 1 || add_merging_launch(&work));
}

const gvi_emitter gvi_crossed_rows = {configure_crossed, gvi_emit_rows};
const gvi_emitter gvi_held_rows = {configure_held, gvi_emit_rows};
const gvi_emitter gvi_looped_rows = {configure_looped, gvi_emit_rows};
const gvi_emitter gvi_split_rows = {configure_split, gvi_emit_rows};
