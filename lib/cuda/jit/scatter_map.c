#include "cuda/jit/scatter_map.h"

#include <string.h>

#include "cuda/jit/axis_order.h"
#include "cuda/jit/emit.h"
#include "cuda/jit/flat_map.h"
#include "cuda/jit/instructions.h"

_Static_assert((int)GVI_MAX_SCATTERS == (int)GVI_MAX_PASS_SCATTERS, "the kernels have room for any pass");
_Static_assert(sizeof(gvi_scatter_grid) <= sizeof((gvi_variant_launch *)0)->grid, "a launch has room for it");

typedef struct {
    gvi_flat_part part;
    uint8_t blocks;            /* on an SM */
    uint8_t has_slot_for_each; /* a bit for each scatter that has slots */
    uint8_t has_lane_copies;   /* likewise: each lane has its own copy of them */
} scatter_options;

static bool has_slots(const gvi_instruction *instruction) {
    return instruction->kind == GVI_SCATTER && instruction->op != GVI_SCATTER_STORE &&
           instruction->op != GVI_SCATTER_INSERT;
}

static unsigned count_with_slots(const gvi_pass *pass) {
    unsigned count = 0;
    for (unsigned at = 0; at < pass->length; at++) count += has_slots(&pass->code[at]);
    return count;
}

static unsigned bytes_for_each(const gvi_pass *pass) {
    return GVI_SCATTER_SHARED_BYTES / GVI_MAX(count_with_slots(pass), 1U) / sizeof(gvi_u64) * sizeof(gvi_u64);
}

/* As kernels/scatter_map.cuh lays them out. */
static unsigned slots_log2_of(const gvi_pass *pass, const gvi_instruction *scatter, bool has_slot_for_each) {
    size_t bytes = scatter->op == GVI_SCATTER_COUNT      ? sizeof(gvi_u32)
                   : scatter->op == GVI_SCATTER_ADD_WIDE ? 3 * sizeof(gvi_u32)
                                                         : gvi_size_of(scatter->type);
    size_t slots = bytes_for_each(pass) / (bytes + (has_slot_for_each ? 0 : sizeof(gvi_u64)));
    return GVI_MAX(gvi_log2_up(slots + 1), 1U) - 1;
}

/* The scatter's offsets are below this. It is SIZE_MAX for a view with gaps. */
static size_t count_targets(const gvi_call *call, const gvi_pass *pass, const gvi_instruction *scatter) {
    gvi_place place = pass->operands[scatter->source];
    if (place.role == GVI_TEMPORARY)
        return call->temporary_lengths[place.number] >> (scatter->op == GVI_SCATTER_ADD_WIDE);
    if (place.role != GVI_VECTOR) return 1;
    const gvi_layout *layout = &call->layouts[place.number];
    size_t count = gvi_count_elements(layout);
    return count > 0 && gvi_collapsed(*layout).rank == 1 && gvi_collapsed(*layout).steps[0] == 1 ? count
                                                                                                 : SIZE_MAX;
}

static void choose_slots(scatter_options *options, gvi_scatter_grid *grid,
                         const gvi_configuration *configuration) {
    const gvi_pass *pass = configuration->first;
    unsigned number = 0;
    for (const gvi_instruction *scatter = pass->code; scatter < pass->code + pass->length; scatter++) {
        if (!has_slots(scatter)) continue;
        size_t targets = count_targets(configuration->call, pass, scatter);
        unsigned slots_log2 = slots_log2_of(pass, scatter, true);
        if (targets <= 1U << slots_log2) {
            options->has_slot_for_each |= (uint8_t)(1U << number);
            grid->targets[number] = (gvi_u16)targets;
            grid->copies_log2[number] =
                (gvi_u8)GVI_MIN(slots_log2 - gvi_log2_up(targets), gvi_log2_up(GVI_WARP));
            options->has_lane_copies |= (uint8_t)((1U << grid->copies_log2[number] == GVI_WARP) << number);
        }
        number++;
    }
}

/* Where neighbouring elements have neighbouring targets, so should neighbouring lanes. Counts in slots of
 * their own hold no terms in registers, so a thread can load more for them. */
static gvi_tiling choose_tiling(const gvi_configuration *configuration, const scatter_options *options,
                                gvi_card card) {
    const gvi_pass *pass = configuration->first;
    gvi_traffic traffic = {.widest = 1};
    bool has_coordinate = false,
         only_counts = options->has_slot_for_each + 1U == 1U << count_with_slots(pass);
    for (unsigned i = 0; i < pass->operand_count; i++) {
        has_coordinate |= pass->operands[i].role == GVI_NOWHERE;
        if (pass->operands[i].varies) gvi_add_traffic(&traffic, pass->operands[i]);
    }
    for (unsigned at = 0; at < pass->length; at++)
        only_counts &= pass->code[at].kind != GVI_SCATTER || pass->code[at].op == GVI_SCATTER_COUNT;
    unsigned elements = pass->cost > GVI_LONG_PASS_COST ? GVI_LONG_PASS_WIDTH : GVI_SCATTER_ELEMENTS;
    if (only_counts && pass->cost <= GVI_FOUR_ROWS_COST && traffic.bytes_read <= 2)
        elements = GVI_COUNTED_ELEMENTS;
    while (!only_counts && elements * count_with_slots(pass) > GVI_SCATTER_TERMS) elements /= 2;
    /* A short pass is quickest with a block on each SM, however little its threads then do. */
    if (configuration->domain->length > GVI_SINGLE_BLOCK_LENGTH &&
        configuration->domain->length <= (size_t)card.sm_count * GVI_SCATTER_THREADS * GVI_SCATTER_BLOCKS)
        elements = 2;
    unsigned width = has_coordinate ? 1 : GVI_MIN(GVI_WIDEST_ACCESS / (unsigned)traffic.widest, elements);
    return (gvi_tiling){width, elements / width};
}

static bool configure(gvi_configuration *configuration, gvi_card card) {
    const gvi_pass *pass = configuration->first;
    if (pass->kind != GVI_PASS_SCATTER) return false;
    const size_t length = configuration->domain->length;
    const bool keeps_totals = count_with_slots(pass) > 0;
    scatter_options options = {.blocks = (uint8_t)(GVI_SCATTER_BLOCKS >> (pass->cost > GVI_SCATTER_COST))};
    gvi_scatter_grid grid = {.length = (gvi_i64)length};
    choose_slots(&options, &grid, configuration);
    const gvi_tiling tiling = choose_tiling(configuration, &options, card);
    if (!gvi_choose_flat_part(configuration, tiling, &options.part)) return false;
    memcpy(configuration->variant.options, &options, sizeof options);

    /* A block counts in 32 bits. */
    size_t most =
               keeps_totals ? GVI_MAX((size_t)card.sm_count * options.blocks, (length >> 31) + 1) : INT32_MAX,
           blocks = gvi_divide_up(length, (size_t)GVI_SCATTER_THREADS * tiling.width * tiling.rows);
    gvi_variant_launch *launch = &configuration->launches[0];
    *launch = (gvi_variant_launch){(unsigned)GVI_MIN(blocks, most), GVI_SCATTER_THREADS,
                                   .shared_bytes = keeps_totals ? GVI_SCATTER_SHARED_BYTES : 0};
    memcpy(launch->grid, &grid, sizeof grid);
    return most <= INT32_MAX;
}

static void declare_targets(gvi_text *text, const gvi_pass *pass, const scatter_options *options) {
    static const char *const kinds[] = {
        [GVI_SCATTER_ADD] = "Adding", [GVI_SCATTER_COUNT] = "Counting", [GVI_SCATTER_MAX] = "Raising"};
    unsigned number = 0;
    for (const gvi_instruction *scatter = pass->code; scatter < pass->code + pass->length; scatter++) {
        if (scatter->kind != GVI_SCATTER) continue;
        unsigned source = scatter->source;
        if (!has_slots(scatter)) {
            gvi_append(text, scatter->op == GVI_SCATTER_STORE ? "    Storing<%s>" : "    Inserting",
                       gvi_token_of(scatter->type));
            gvi_append(text, " targets%u{parameters.operands[%u].data};\n", source, source);
            continue;
        }
        if (scatter->op == GVI_SCATTER_ADD_WIDE)
            gvi_append(text, "    SharedTotals<AddingWide");
        else
            gvi_append(text, "    SharedTotals<%s<gvi_u%zu>", kinds[scatter->op],
                       8 * gvi_size_of(scatter->type));
        const bool has_slot_for_each = options->has_slot_for_each >> number & 1,
                   has_lane_copies = options->has_lane_copies >> number & 1;
        gvi_append(text, ", %u, %u, %u, %d, %d> targets%u(parameters.grid, parameters.operands[%u].data);\n",
                   number++, bytes_for_each(pass), slots_log2_of(pass, scatter, has_slot_for_each),
                   has_slot_for_each, has_lane_copies, source, source);
    }
}

void gvi_declare_targets(gvi_text *text, const gvi_pass *pass) {
    declare_targets(text, pass, &(scatter_options){0});
}

bool gvi_keeps_totals(const gvi_pass *pass) {
    return count_with_slots(pass) > 0;
}

static void emit_flushes(gvi_text *text, const gvi_pass *pass) {
    gvi_append(text, "    __syncthreads();\n");
    for (const gvi_instruction *scatter = pass->code; scatter < pass->code + pass->length; scatter++) {
        if (has_slots(scatter) && scatter->op == GVI_SCATTER_ADD_WIDE)
            gvi_append(text, "    targets%u.flush(parameters.scalars[%u].i64);\n", scatter->source,
                       pass->code[scatter->args[3]].source);
        else if (has_slots(scatter))
            gvi_append(text, "    targets%u.flush(0);\n", scatter->source);
    }
}

static void emit(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    scatter_options options;
    memcpy(&options, variant->options, sizeof options);
    gvi_emit_preamble(text, pass, variant, "scatter_map.cuh", "gvi_scatter_grid");
    gvi_emit_head(text, pass, GVI_SCATTER_THREADS, options.blocks);
    gvi_emit_flat_part(text, variant, options.part);
    declare_targets(text, pass, &options);
    gvi_append(text,
               "%s    for_each_tile_in_turn<Flat>(parameters.grid.length, [&](const Flat &tile) "
               "GVI_INLINE_LAMBDA {\n"
               "        const Part part{tile, parameters.axes};\n",
               count_with_slots(pass) ? "    __syncthreads();\n" : "");
    gvi_emit_shaped_part(text, pass, variant, options.part.width);
    gvi_append(text, "    });\n");
    if (count_with_slots(pass)) emit_flushes(text, pass);
    gvi_append(text, "}\n");
}

const gvi_emitter gvi_scatter_map = {configure, emit};
