#include "cuda/jit/persistent_loop.h"

#include <string.h>

#include "base/integers.h"
#include "cuda/jit/column_grid.h"
#include "cuda/jit/flat_map.h"
#include "cuda/jit/instructions.h"
#include "cuda/jit/loop_memory.h"
#include "cuda/jit/scatter_map.h"

typedef struct {
    gvi_flat_part part;
    bool is_whole;     /* every thread has all its elements of this pass */
    bool ends_ordered; /* a barrier follows it */
    /* These are the same in each pass. */
    uint8_t pass_count, width;
    uint8_t flag; /* its registers, or 0 */
    bool is_one_block;
    bool is_half_block; /* at most, so that a thread can have twice the registers */
} loop_options;

static loop_options options_of(const gvi_variant *variant) {
    loop_options options;
    memcpy(&options, variant->options, sizeof options);
    return options;
}

static bool reads_what_it_stores(const gvi_pass *pass, const gvi_variant *variant) {
    for (unsigned stored = 0; stored < pass->operand_count; stored++)
        for (unsigned i = 0;
             i < pass->operand_count && variant->operands[stored].storing == GVI_STORED_EACH_ROUND; i++)
            if (pass->operands[i].read && !variant->operands[i].held &&
                gvi_same_memory(pass->operands[i], pass->operands[stored]))
                return true;
    return false;
}

/* Of a load or store between an operand and its registers. */
static void emit_move(gvi_text *text, gvi_loop_passes loop, gvi_operand_id id, const char *way) {
    const unsigned pass = id.pass, number = id.number, held = loop.variants[pass].operands[number].held;
    if (loop.first[pass].operands[number].varies)
        gvi_append(text,
                   "    held.at%u.%s<pass%u::Operand%u>(parameters.of%u.operands[%u], "
                   "pass%u::part_of(parameters.of%u, grid));\n",
                   held, way, pass, number, pass, number, pass, pass);
    else
        gvi_append(text, "    held.at%u.%s_one(parameters.of%u.operands[%u]);\n", held, way, pass, number);
}

static void emit_stores(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    if (gvi_is_uniform(pass) && reads_what_it_stores(pass, variant))
        gvi_append(text, "        grid.sync();\n");
    for (const gvi_instruction *store = pass->code; store < pass->code + pass->length; store++) {
        if (store->kind != GVI_STORE) continue;
        const unsigned number = store->source;
        const gvi_operand_class class = variant->operands[number];
        if (class.held) gvi_append(text, "        held.at%u = out%u;\n", class.held, number);
        if (class.storing != GVI_STORED_EACH_ROUND) continue;
        if (pass->operands[number].varies)
            gvi_append(text, "        out%u.store<Operand%u>(parameters.operands[%u], part);\n", number,
                       number, number);
        else
            gvi_append(text, "        out%u.store_one(parameters.operands[%u]);\n", number, number);
    }
}

static void emit_results(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    gvi_append(text, "    gvi_partial totals[] = {");
    for (unsigned i = 0; i < pass->reduction_count; i++) gvi_append(text, "columns%u.total(part), ", i);
    gvi_append(text, "};\n    grid.reduce<%d", options_of(variant).ends_ordered);
    for (unsigned i = 0; i < pass->reduction_count; i++)
        gvi_append(text, ", gvi_combiner(%u)", gvi_combiner_of(pass, i));
    gvi_append(text, ">(totals);\n");
    for (unsigned i = 0; i < 2 * pass->reduction_count; i++) {
        const gvi_pass_reduction *reduction = &pass->reductions[i / 2];
        if (reduction->targets[i % 2] == GVI_NONE) continue;
        gvi_append(text,
                   "    held.at%u.put(0, 0, result_of<GVI_REDUCTION_%s, gvi_combiner(%u), %s>(totals[%u], "
                   "parameters.epilogues[%u]).%s);\n",
                   variant->operands[reduction->targets[i % 2]].held, gvi_reductions[reduction->op].name,
                   gvi_combiner_of(pass, i / 2), gvi_token_of(reduction->type), i / 2, i / 2,
                   gvi_token_of(reduction->result));
    }
}

static void emit_pass(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    const loop_options options = options_of(variant);
    gvi_append(
        text,
        "using namespace gv;\nusing Flat = Tile<%u, %u, GVI_TILE_COLUMNS>;\nusing Part = "
        "Shaped<FlatPart<Flat, %u, %d>>;\n\n"
        "GVI_DEVICE Part part_of(const Parameters &parameters, const Grid &grid) {\n"
        "    return {grid.tile<Flat, %d>(parameters.grid), parameters.axes};\n}\n\n"
        "GVI_DEVICE void run(const Parameters &parameters, [[maybe_unused]] Registers &held, Grid &grid) {\n"
        "    const Part part = part_of(parameters, grid);\n",
        options.part.width, options.part.rows, variant->rank, options.part.straddles, options.is_whole);
    gvi_emit_index_checker(text, pass, 1);
    gvi_declare_targets(text, pass);
    if (pass->reduction_count) gvi_append(text, "    constexpr int first_row = 0;\n");
    for (unsigned i = 0; i < pass->reduction_count; i++)
        gvi_append(text, "    Columns<gvi_combiner(%u), Part::width> columns%u;\n", gvi_combiner_of(pass, i),
                   i);
    gvi_append(text, "    %s{\n", pass->reduction_count ? "" : "if (part.has_row(0)) ");
    gvi_declare_held(text, pass, variant);
    for (unsigned i = 0; i < pass->operand_count; i++)
        if (variant->operands[i].storing == GVI_STORED_EACH_ROUND && !variant->operands[i].held)
            gvi_append(text, "        Held<%s, 1, 1> out%u;\n", gvi_token_of(pass->operands[i].dtype), i);
    gvi_emit_shaped_part(text, pass, variant, options.part.width);
    emit_stores(text, pass, variant);
    gvi_append(text, "    }\n");
    if (pass->reduction_count)
        emit_results(text, pass, variant);
    else if (options.ends_ordered)
        gvi_append(text, "    grid.sync();\n");
    gvi_append(text, "}\n");
}

static void emit(gvi_text *text, const gvi_pass *first, const gvi_variant *variants) {
    const loop_options options = options_of(variants);
    const gvi_loop_passes loop = {first, variants, options.pass_count};
    const unsigned held_count = gvi_count_held(loop),
                   threads = (unsigned)GVI_PERSISTENT_THREADS >> options.is_half_block;
    unsigned reductions = 1;
    for (unsigned i = 0; i < loop.count; i++) reductions = GVI_MAX(reductions, first[i].reduction_count);
    gvi_emit_loop_preamble(text, loop, "persistent_loop.cuh", "gvi_i64",
                           (gvi_tiling){options.width, GVI_TILE_ROWS});
    gvi_append(text, "using Grid = gv::PersistentGrid<%d, %u, %u, %u>;\n\n", options.is_one_block, threads,
               options.width, reductions);
    for (unsigned i = 0; i < loop.count; i++) {
        gvi_append(text, "namespace pass%u {\n", i);
        emit_pass(text, first + i, variants + i);
        gvi_append(text, "}\n\n");
    }
    gvi_append(text,
               "GVI_KERNEL(%s, Parameters, %u, 1) {\n    Grid grid(parameters.loop);\n"
               "    Registers held;\n    gv::wait_for_previous_kernel();\n",
               gvi_name_kernel((gvi_passes){first, .end = first + loop.count}).text, threads);
    for (unsigned held = 1; held <= held_count; held++)
        if (gvi_is_read_first(loop, held))
            emit_move(text, loop, gvi_first_to_hold(loop, held, false), "load");
    gvi_append(text, "    grid.start();\n    GVI_ROLLED\n    do {\n");
    for (unsigned i = 0; i < loop.count; i++)
        gvi_append(text, "        pass%u::run(parameters.of%u, held, grid);\n", i, i);
    gvi_append(text, "    } while (grid.has_next_round()");
    if (options.flag) gvi_append(text, " && held.at%u.get(0, 0)", options.flag);
    gvi_append(text, ");\n");
    for (unsigned held = 1; held <= held_count; held++) {
        const gvi_operand_id id = gvi_first_to_hold(loop, held, true);
        if (id.pass < loop.count && variants[id.pass].operands[id.number].storing == GVI_STORED_AT_END)
            emit_move(text, loop, id, "store");
    }
    gvi_append(text, "    grid.finish();\n}\n");
}

static bool suits(gvi_configuration *configuration, gvi_card card) {
    (void)card;
    const gvi_pass *pass = configuration->first;
    return (pass->kind <= GVI_PASS_MAP || (pass->kind == GVI_PASS_SCATTER && !gvi_keeps_totals(pass))) &&
           !pass->has_loops && gvi_classify_operands(configuration, 1);
}

static const gvi_emitter emitter = {suits, emit};

/* Gives the columns of a tile that each thread takes, or 0 if the loop is too large. */
static unsigned share_out(gvi_variant_launch *launch, const gvi_loop_kernel *kernel, gvi_card card) {
    const unsigned count = gvi_count_passes(kernel->passes);
    size_t length = 1, work = 0, cost = 0, reductions = 0;
    for (const gvi_configuration *each = kernel->configurations; each < kernel->configurations + count;
         each++) {
        length = GVI_MAX(length, each->domain->length);
        work += GVI_MIN(each->domain->length, (size_t)GVI_SINGLE_BLOCK_LENGTH) * each->first->cost;
        cost += each->first->cost;
        reductions = GVI_MAX(reductions, each->first->reduction_count);
    }
    const bool fits_one = length <= GVI_SINGLE_BLOCK_LENGTH && work <= (size_t)count * GVI_SINGLE_BLOCK_WORK;
    if (!fits_one && !card.has_cooperative_launch) return 0;
    const size_t columns = gvi_count_tile_columns(length),
                 most_blocks = fits_one ? 1 : GVI_MIN(card.sm_count, (unsigned)GVI_PERSISTENT_BLOCKS),
                 in_block = (size_t)1 << gvi_log2_up(gvi_divide_up(columns, most_blocks)),
                 /* A warp's share of a reduction costs the same however many elements it has. */
        width = fits_one && in_block < (size_t)GVI_PERSISTENT_THREADS * GVI_TREE_WIDTH
                    ? gvi_divide_up(in_block, GVI_PERSISTENT_THREADS / 2)
                    : gvi_divide_up(in_block, GVI_PERSISTENT_THREADS),
                 threads = GVI_MAX(in_block / width, (size_t)(fits_one ? GVI_WARP : GVI_PERSISTENT_BLOCKS));
    if (width > GVI_TREE_WIDTH || width * GVI_TILE_ROWS * cost > GVI_PERSISTENT_COST) return 0;
    *launch = (gvi_variant_launch){
        (unsigned)gvi_divide_up(columns, threads * width), (unsigned)threads,
        .shared_bytes = (unsigned)(2 * reductions * GVI_PERSISTENT_THREADS / GVI_WARP * 2 * sizeof(gvi_u64))};
    return (unsigned)width;
}

/* Its registers, or 0 if it has none. */
static uint8_t find_flag(const gvi_loop_kernel *kernel) {
    for (const gvi_loop_operand *each = kernel->operands; each < kernel->operands_end; each++)
        if (each->place.role == GVI_TEMPORARY && each->place.number == kernel->loop->flag)
            return each->class->held;
    return 0;
}

/* A barrier across the grid takes longer than a launch in a graph. A reduction or a break would cost those
 * more. */
static bool is_quicker_in_launches(const gvi_loop_kernel *kernel, unsigned barriers) {
    for (const gvi_pass *pass = kernel->passes.first; pass < kernel->passes.end; pass++)
        if (pass->reduction_count) return false;
    return kernel->loop->flag == GVI_NONE && barriers + 1 == 1U << gvi_count_passes(kernel->passes);
}

bool gvi_configure_persistent_loop(gvi_loop_kernel *kernel, const gvi_call *call, const gvi_pass_loop *loop,
                                   gvi_card card) {
    gvi_variant_launch launch;
    const unsigned width =
        gvi_start_loop_kernel(kernel, &emitter, call, loop) ? share_out(&launch, kernel, card) : 0;
    if (width == 0) return false;
    const unsigned count = gvi_count_passes(kernel->passes), elements = width * GVI_TILE_ROWS;
    gvi_flat_part parts[GVI_MAX_LOOP_PASSES];
    for (unsigned i = 0; i < count; i++)
        gvi_choose_flat_part(&kernel->configurations[i],
                             gvi_is_uniform(kernel->passes.first + i) ? (gvi_tiling){1, 1}
                                                                      : (gvi_tiling){width, GVI_TILE_ROWS},
                             &parts[i]);
    if (!gvi_hold_operands(kernel, GVI_PERSISTENT_BYTES / elements)) return false;
    const uint8_t flag = find_flag(kernel);
    if (loop->flag != GVI_NONE && !flag) return false;
    const unsigned barriers = gvi_place_barriers(kernel);
    if (launch.blocks > 1 && is_quicker_in_launches(kernel, barriers)) return false;
    for (unsigned i = 0; i < count; i++) {
        gvi_configuration *each = &kernel->configurations[i];
        const loop_options options = {parts[i],
                                      .is_whole = each->domain->length ==
                                                  (size_t)launch.blocks * launch.threads * elements,
                                      .ends_ordered = barriers >> i & 1,
                                      (uint8_t)count,
                                      (uint8_t)width,
                                      flag,
                                      .is_one_block = launch.blocks == 1,
                                      .is_half_block = launch.threads < GVI_PERSISTENT_THREADS};
        memcpy(each->variant.options, &options, sizeof options);
        each->launches[0] = launch;
        each->launches->grid[0] = each->domain->length;
    }
    kernel->passes.is_cooperative = launch.blocks > 1;
    kernel->max_rounds = GVI_PERSISTENT_ROUNDS;
    gvi_finish_loop_kernel(kernel);
    return true;
}
