#include "ir/scatter.h"

#include <math.h>

#include "base/tuning.h"
#include "ir/convert.h"
#include "ir/lengths.h"
#include "ir/memory.h"

/* Temporaries that terms are combined in. */
typedef struct {
    gvi_layout_id shape;        /* of the terms */
    gvi_node_id count;          /* of totals */
    gvi_node_id offsets, mask;  /* each term's total */
    gvi_symbolic_layout layout; /* through which the totals are read */
} totals;

static gvi_symbolic_layout packed(gvi_graph *graph, gvi_layout_id shape) {
    return gvi_row_major(graph, shape, gvi_integer(graph, 1), gvi_integer(graph, 0));
}

static totals one_for_each_target(gvi_graph *graph, const gvi_indexing *indexing) {
    gvi_symbolic_layout layout = packed(graph, indexing->from);
    return (totals){indexing->others.shape, gvi_count_along(graph, indexing->from, ~0U),
                    gvi_offsets_in(graph, layout, indexing), indexing->mask, layout};
}

/* Targets that have the same position take the total of the last of them. The others stay unused. */
static totals one_for_each_term(gvi_graph *graph, const gvi_indexing *indexing, gvi_node_id last) {
    gvi_layout_id shape = indexing->others.shape, row = gvi_shape_along(graph, shape, ~indexing->new_axes);
    gvi_node_id row_length = gvi_count_along(graph, row, ~0U);
    gvi_symbolic_layout layout = gvi_row_major(graph, gvi_shape_along(graph, shape, indexing->new_axes),
                                               row_length, gvi_integer(graph, 0)),
                        within = packed(graph, row);
    for (int axis = 0; axis < GV_MAX_RANK; axis++) {
        if (within.lengths[axis] == GVI_NONE) continue;
        layout.lengths[axis] = within.lengths[axis];
        layout.steps[axis] = within.steps[axis];
    }
    return (totals){shape, gvi_count_along(graph, shape, ~0U),
                    gvi_plus(graph, gvi_index(graph, row), gvi_times(graph, last, row_length)),
                    indexing->mask, layout};
}

static gvi_node_id read_totals(gvi_graph *graph, gvi_node_id load, const totals *all, gvi_node_id offset) {
    gvi_symbolic_layout layout = all->layout;
    layout.offset = offset;
    return gvi_load_like(graph, load, gvi_add_layout(graph, &layout));
}

static gvi_node_id combine_into(gvi_graph *graph, gvi_node_id load, gvi_scatter_mode mode, const totals *all,
                                gvi_node_id terms) {
    const gvi_node *node = &graph->nodes[terms];
    if (mode == GVI_SCATTER_ADD && node->instruction.kind == GVI_CONSTANT && node->value.u64 == 1)
        mode = GVI_SCATTER_COUNT;
    return gvi_scatter(graph, load, mode, all->shape,
                       (gvi_node_id[]){all->offsets, all->mask, terms, all->count});
}

/* Each total starts as 0, in the terms' type. */
static gvi_node_id combine(gvi_graph *graph, gvi_scatter_mode mode, const totals *all, gvi_node_id terms) {
    gvi_node_id zeros = gvi_zeros(graph, gvi_flat_shape(graph, all->count), gvi_type_of(graph, terms));
    return read_totals(graph, combine_into(graph, zeros, mode, all, terms), all, gvi_integer(graph, 0));
}

static gvi_node_id gather(gvi_graph *graph, gvi_node_id load, gvi_node_id offsets, gvi_node_id mask) {
    return gvi_gather_like(graph, load, GVI_GATHER_LOAD, (gvi_node_id[]){offsets, mask}, 2);
}

static gvi_node_id bits_of(gvi_graph *graph, gvi_node_id x) {
    return GVI_APPLY_TO(graph, to_bits, gvi_cast(graph, x, GV_F64));
}

/* See scalar/index_ops.h. `key` gets each total's, as an i64. */
static gvi_node_id sum_floats(gvi_graph *graph, const totals *all, gvi_node_id terms, gvi_node_id *key) {
    gvi_node_id bits = bits_of(graph, terms),
                keys = combine(graph, GVI_SCATTER_MAX, all, GVI_APPLY_TO(graph, exponent_key, bits)),
                own = gvi_cast(graph, gather(graph, keys, all->offsets, all->mask), GV_I64),
                words =
                    gvi_zeros(graph, gvi_flat_shape(graph, gvi_plus(graph, all->count, all->count)), GV_I64);
    words =
        combine_into(graph, words, GVI_SCATTER_ADD_WIDE, all, GVI_APPLY_TO(graph, to_fixed_point, bits, own));
    gvi_node_id low = read_totals(graph, words, all, gvi_integer(graph, 0)),
                high = read_totals(graph, words, all, all->count);
    *key = gvi_cast(graph, keys, GV_I64);
    return GVI_APPLY_TO(graph, from_fixed_point, low, high, *key);
}

static gvi_node_id count_positions(gvi_graph *graph, const gvi_indexing *indexing) {
    return gvi_count_along(graph, indexing->others.shape, indexing->new_axes);
}

static bool has_few_terms(gvi_graph *graph, const gvi_indexing *indexing) {
    gvi_node_id most =
        GVI_APPLY_TO(graph, floor_divide, gvi_count_along(graph, indexing->from, indexing->axes),
                     gvi_integer(graph, GVI_SPARSE_RATIO));
    return GVI_DECIDE(graph, greater, gvi_count_along(graph, indexing->from, ~0U),
                      gvi_integer(graph, GVI_FEW_TARGETS)) &&
           GVI_DECIDE(graph, less_equal, count_positions(graph, indexing),
                      GVI_APPLY_TO(graph, minimum, most, gvi_integer(graph, INT32_MAX)));
}

static gvi_node_id u64_constant(gvi_graph *graph, uint64_t value) {
    return gvi_constant(graph, GV_U64, (gvi_value){.u64 = value});
}

/* Spreads keys over fewer than 2^32 slots, whatever their spacing. */
static gvi_node_id hash(gvi_graph *graph, gvi_node_id key, gvi_node_id slots) {
    gvi_node_id golden = u64_constant(graph, 0x9e3779b97f4a7c15), half = u64_constant(graph, 32),
                mixed = GVI_APPLY_TO(graph, mul, gvi_cast(graph, key, GV_U64), golden);
    mixed = GVI_APPLY_TO(graph, bitwise_xor, mixed, GVI_APPLY_TO(graph, bitwise_right_shift, mixed, half));
    mixed = GVI_APPLY_TO(graph, bitwise_right_shift, GVI_APPLY_TO(graph, mul, mixed, golden), half);
    mixed = GVI_APPLY_TO(graph, mul, mixed, gvi_cast(graph, slots, GV_U64));
    return gvi_cast(graph, GVI_APPLY_TO(graph, bitwise_right_shift, mixed, half), GV_I64);
}

/* For each position, the logical index of the last one that equals it. `mask` gets one that leaves only
 * those. */
static gvi_node_id find_last(gvi_graph *graph, const gvi_indexing *indexing, gvi_node_id *mask) {
    gvi_layout_id indexed = gvi_shape_along(graph, indexing->from, indexing->axes);
    totals slots = {gvi_shape_along(graph, indexing->others.shape, indexing->new_axes),
                    gvi_count_along(graph, indexed, ~0U),
                    gvi_offsets_in(graph, packed(graph, indexed), indexing), indexing->mask,
                    gvi_blank_layout()};
    bool hashes = has_few_terms(graph, indexing);
    if (hashes) {
        gvi_node_id key = gvi_plus(graph, slots.offsets, gvi_integer(graph, 1));
        slots.count = gvi_times(graph, count_positions(graph, indexing), gvi_integer(graph, 2));
        slots.offsets = hash(graph, key, slots.count);
        gvi_node_id table = combine(graph, GVI_SCATTER_INSERT, &slots, key);
        slots.offsets = gvi_gather_like(graph, table, GVI_GATHER_FIND,
                                        (gvi_node_id[]){slots.offsets, slots.mask, key, slots.count}, 4);
    }
    gvi_node_id own = gvi_index(graph, slots.shape),
                table = combine(graph, GVI_SCATTER_MAX, &slots, gvi_cast(graph, own, GV_U64)),
                last = gvi_cast(graph, gather(graph, table, slots.offsets, slots.mask), GV_I64);
    if (hashes) last = gvi_keep(graph, last, slots.shape, GV_I64);
    *mask =
        GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, equal, last, own), slots.mask, gvi_integer(graph, -1));
    return last;
}

static gvi_node_id store(gvi_graph *graph, gvi_node_id load, const totals *places, gvi_node_id values) {
    return combine_into(graph, load, GVI_SCATTER_STORE, places,
                        gvi_ready_to_narrow(graph, values, graph->nodes[load].instruction.type));
}

static totals targets_in(gvi_graph *graph, gvi_node_id load, const gvi_indexing *indexing) {
    return (totals){indexing->others.shape,
                    .offsets = gvi_offsets_in(graph, gvi_layout_with_steps(graph, load), indexing),
                    indexing->mask};
}

/* There is only one position, or an arange is among the indices, as in logits[arange(n), target]. */
static bool never_repeats(const gvi_graph *graph, const gvi_indexing *indexing) {
    const unsigned varying = gvi_axes_in(graph, indexing->others.shape) & indexing->new_axes;
    for (unsigned axes = indexing->axes; axes; axes &= axes - 1) {
        const gvi_instruction *check = &graph->nodes[indexing->positions[__builtin_ctz(axes)]].instruction;
        const gvi_node *index = &graph->nodes[check->args[0]];
        if (check->kind == GVI_CHECK_INDEX && index->instruction.kind == GVI_INDEX &&
            graph->layouts[index->layout].offset == GVI_NONE && gvi_axes_in(graph, index->shape) == varying)
            return true;
    }
    return varying == 0 || indexing->never_repeats;
}

gvi_node_id gvi_store_at(gvi_graph *graph, gvi_node_id load, const gvi_indexing *indexing,
                         gvi_node_id values) {
    totals targets = targets_in(graph, load, indexing);
    if (gvi_axes_in(graph, graph->nodes[values].shape) & indexing->new_axes &&
        !never_repeats(graph, indexing))
        find_last(graph, indexing, &targets.mask);
    return store(graph, load, &targets, values);
}

/* `old` plus its total of the terms. `key` gets what is 0 where there were none, or GVI_NONE for integers. */
static gvi_node_id add_totals(gvi_graph *graph, gvi_node_id old, const totals *all, gvi_node_id terms,
                              gvi_node_id *key) {
    *key = GVI_NONE;
    gvi_node_id sum = gvi_is_float(gvi_type_of(graph, terms))
                          ? sum_floats(graph, all, terms, key)
                          : combine(graph, GVI_SCATTER_ADD, all, gvi_cast(graph, terms, GV_I64));
    return GVI_APPLY_TO(graph, add, gvi_cast(graph, old, gvi_type_of(graph, sum)), sum);
}

static gvi_node_id add_to_all(gvi_graph *graph, gvi_node_id load, const gvi_indexing *indexing,
                              gvi_node_id terms) {
    gv_dtype dtype = graph->nodes[load].instruction.type;
    totals all = one_for_each_target(graph, indexing);
    gvi_node_id key, sum = add_totals(graph, load, &all, terms, &key);
    if (gvi_is_narrow_float(
            dtype)) { /* widening may change a NaN, so targets with no terms are not written */
        gvi_symbolic_layout layout = gvi_layout_with_steps(graph, load);
        totals touched = {indexing->from, .offsets = gvi_index(graph, gvi_add_layout(graph, &layout)),
                          gvi_plus(graph, key, gvi_integer(graph, -1))};
        return store(graph, load, &touched, sum);
    }
    if (key != GVI_NONE)
        sum = GVI_APPLY_TO(graph, where, gvi_cast(graph, key, GV_BOOL), gvi_convert(graph, sum, dtype), load);
    return gvi_store_part(graph, load, sum, graph->nodes[load].layout);
}

gvi_node_id gvi_add_at(gvi_graph *graph, gvi_node_id load, const gvi_indexing *indexing, gvi_node_id terms) {
    gv_dtype dtype = graph->nodes[load].instruction.type;
    totals targets = targets_in(graph, load, indexing);
    if (GVI_DECIDE(graph, equal, gvi_count_along(graph, indexing->from, ~0U), gvi_integer(graph, 0)))
        return store(graph, load, &targets, terms); /* which only checks the indices */
    if (!gvi_is_float(gvi_type_of(graph, terms)) && gvi_size_of(dtype) >= 4)
        return combine_into(graph, load, GVI_SCATTER_ADD, &targets, gvi_cast(graph, terms, dtype));
    if (never_repeats(graph, indexing)) {
        gv_dtype wide = gvi_is_float(gvi_type_of(graph, terms)) ? GV_F64 : GV_I64;
        gvi_node_id old = gvi_cast(graph, gather(graph, load, targets.offsets, targets.mask), wide);
        return store(graph, load, &targets, GVI_APPLY_TO(graph, add, old, gvi_cast(graph, terms, wide)));
    }
    if (!has_few_terms(graph, indexing)) return add_to_all(graph, load, indexing, terms);
    totals all = one_for_each_term(graph, indexing, find_last(graph, indexing, &targets.mask));
    gvi_node_id key, old = gather(graph, load, targets.offsets, targets.mask);
    return store(graph, load, &targets, add_totals(graph, old, &all, terms, &key));
}

gvi_node_id gvi_sum_segments(gvi_graph *graph, const gvi_indexing *indexing, gvi_node_id terms) {
    totals all = one_for_each_target(graph, indexing);
    if (!gvi_is_float(gvi_type_of(graph, terms))) return combine(graph, GVI_SCATTER_ADD, &all, terms);
    gvi_node_id key;
    return add_totals(graph, gvi_constant(graph, GV_F64, (gvi_value){0}), &all, terms, &key);
}

/* The bits of a negative f64 grow as it falls. This mends that, and undoes itself. */
static gvi_node_id flip_negatives(gvi_graph *graph, gvi_node_id bits) {
    gvi_node_id sign = GVI_APPLY_TO(graph, bitwise_right_shift, bits, gvi_integer(graph, 63));
    return GVI_APPLY_TO(graph, bitwise_xor, bits,
                        GVI_APPLY_TO(graph, bitwise_and, sign, gvi_integer(graph, INT64_MAX)));
}

/* Terms become u64 keys in the same order or the reverse, where a NaN is the greatest and 0 is no term. */
gvi_node_id gvi_max_segments(gvi_graph *graph, const gvi_indexing *indexing, gvi_node_id terms,
                             bool takes_least) {
    totals all = one_for_each_target(graph, indexing);
    gv_dtype type = gvi_type_of(graph, terms);
    bool is_float = gvi_is_float(type);
    gvi_node_id flip = u64_constant(graph, (type == GV_U64 ? 0 : (uint64_t)INT64_MIN) ^
                                               (takes_least ? UINT64_MAX : 0)),
                ordered = is_float ? flip_negatives(graph, bits_of(graph, terms)) : terms,
                keys = GVI_APPLY_TO(graph, bitwise_xor, gvi_cast(graph, ordered, GV_U64), flip);
    if (is_float)
        keys = GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, isnan, terms), u64_constant(graph, UINT64_MAX),
                            keys);
    keys = combine(graph, GVI_SCATTER_MAX, &all, keys);
    ordered = gvi_cast(graph, GVI_APPLY_TO(graph, bitwise_xor, keys, flip), is_float ? GV_I64 : type);
    if (!is_float) return ordered;
    gvi_node_id found = GVI_APPLY_TO(graph, from_bits, flip_negatives(graph, ordered)),
                identity =
                    gvi_constant(graph, GV_F64, (gvi_value){.f64 = takes_least ? HUGE_VAL : -HUGE_VAL});
    return GVI_APPLY_TO(graph, where, gvi_cast(graph, keys, GV_BOOL), found, identity);
}
