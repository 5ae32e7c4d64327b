#include "ir/indices.h"

#include <string.h>

#include "base/error.h"
#include "base/labels.h"
#include "ir/convert.h"
#include "ir/lengths.h"

/* A tag holds a label, whether the index is a u64, and the length. Only a value with no memory can be longer
 * than fits. */
enum { IS_UNSIGNED = 1 << 16, LENGTH_SHIFT = 17 };
static const int64_t longest = ((int64_t)1 << (64 - LENGTH_SHIFT)) - 1;

/* Arrays of one length share a check, and so their offsets. Its report names the first. */
static gvi_node_id find_check(const gvi_graph *graph, gvi_node_id index, gvi_node_id length,
                              bool counts_from_end) {
    for (unsigned id = index; id < graph->count; id++) {
        const gvi_instruction *known = &graph->nodes[id].instruction;
        if (known->kind == GVI_CHECK_INDEX && known->op == counts_from_end && known->args[0] == index &&
            gvi_first_equal(graph, known->args[1]) == gvi_first_equal(graph, length))
            return (gvi_node_id)id;
    }
    return GVI_NONE;
}

static gvi_node_id add_check(gvi_graph *graph, gvi_node_id index, gvi_indexed_axis axis, bool is_u64,
                             bool only_reports) {
    gvi_node_id known = only_reports ? GVI_NONE : find_check(graph, index, axis.length, axis.counts_from_end);
    if (known != GVI_NONE) return known;
    gvi_node_id length = GVI_APPLY_TO(graph, minimum, axis.reported_length, gvi_integer(graph, longest)),
                high = GVI_APPLY_TO(graph, bitwise_left_shift, length, gvi_integer(graph, LENGTH_SHIFT)),
                low = gvi_integer(graph, gvi_label_for(axis.phrase) | (is_u64 ? IS_UNSIGNED : 0)),
                args[] = {index, axis.length, GVI_APPLY_TO(graph, bitwise_or, high, low)};
    gvi_node check = gvi_blank_node(GVI_CHECK_INDEX, GV_I64, 0);
    check.instruction.op = axis.counts_from_end;
    check.value.u64 = only_reports;
    return gvi_add_with_args(graph, check, args, 3);
}

static gvi_node_id zero_unless(gvi_graph *graph, gvi_node_id mask, gvi_node_id index) {
    return mask == GVI_NONE ? index : GVI_APPLY_TO(graph, where, mask, index, gvi_integer(graph, 0));
}

gvi_node_id gvi_from_end(gvi_graph *graph, gvi_node_id index, gvi_node_id length) {
    return GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, less, index, gvi_integer(graph, 0)),
                        gvi_plus(graph, index, length), index);
}

/* An element that has left its loop takes the index 0, so that it reports nothing. Where that would give the
 * position more axes, or make it change between rounds, a check of its own does the reporting. */
gvi_node_id gvi_check_index(gvi_graph *graph, gvi_node_id index, gvi_indexed_axis axis) {
    const bool is_u64 = gvi_type_of(graph, index) == GV_U64;
    const gvi_node_id active = graph->nesting.active;
    axis.counts_from_end &= !is_u64;
    index = gvi_cast(graph, index, GV_I64);
    const gvi_node *own = &graph->nodes[index], *mask = active == GVI_NONE ? NULL : &graph->nodes[active];
    if (mask && gvi_decide_lengths_agree(graph, own->shape, mask->shape)) {
        const unsigned axes = gvi_axes_in(graph, own->shape), mask_axes = gvi_axes_in(graph, mask->shape);
        if (!(mask_axes & ~axes) && (own->loop || !mask->loop))
            return add_check(graph, zero_unless(graph, active, index), axis, is_u64, false);
        if (mask->loop && (own->loop || !(axes & ~mask_axes))) {
            add_check(graph, zero_unless(graph, active, index), axis, is_u64, true);
            if (axis.counts_from_end) index = gvi_from_end(graph, index, axis.length);
            return gvi_position_in_range(graph, index, axis.length);
        }
    }
    return add_check(graph, zero_unless(graph, graph->nesting.running, index), axis, is_u64, false);
}

/* It is reported as the index 1 into an axis of length 1, with this phrase. */
static const char step_phrase[] = "a step of range";

gvi_node_id gvi_check_step(gvi_graph *graph, gvi_node_id step) {
    gvi_node_id one = gvi_integer(graph, 1),
                is_zero = GVI_APPLY_TO(graph, equal, step, gvi_integer(graph, 0));
    return gvi_check_index(graph, is_zero, (gvi_indexed_axis){one, one, false, step_phrase});
}

gvi_node_id gvi_position_in_range(gvi_graph *graph, gvi_node_id index, gvi_node_id length) {
    gvi_node_id position = gvi_cast(graph, index, GV_I64),
                is_inside = GVI_APPLY_TO(graph, less, gvi_cast(graph, position, GV_U64),
                                         gvi_cast(graph, length, GV_U64));
    return GVI_APPLY_TO(graph, where, is_inside, position, gvi_integer(graph, -1));
}

gv_status gvi_take_bad_index(gvi_bad_index *record) {
    if (!__atomic_load_n(&record->tag, __ATOMIC_ACQUIRE)) return GV_OK;
    long long index = __atomic_load_n(&record->index, __ATOMIC_RELAXED);
    unsigned long long tag = __atomic_exchange_n(&record->tag, 0, __ATOMIC_ACQ_REL),
                       length = tag >> LENGTH_SHIFT;
    if (!tag) return GV_OK; /* another thread has taken it */
    if (strcmp(gvi_phrase_of((uint16_t)tag), step_phrase) == 0)
        return gvi_fail(GV_ERR_INDEX,
                        "a step of range is 0; that loop ran no rounds, and all other work was done");
    bool is_negative = index < 0 && !(tag & IS_UNSIGNED);
    return gvi_fail(
        GV_ERR_INDEX,
        "the index %s%llu is outside %s, which has length %llu%s; such an index reads 0 and writes "
        "nothing, and all other work was done",
        is_negative ? "-" : "", is_negative ? 0 - (unsigned long long)index : (unsigned long long)index,
        gvi_phrase_of((uint16_t)tag), length, length == (unsigned long long)longest ? " or more" : "");
}
