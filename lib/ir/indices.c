#include "ir/indices.h"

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

gvi_node_id gvi_check_index(gvi_graph *graph, gvi_node_id index, gvi_indexed_axis axis) {
    bool is_u64 = gvi_type_of(graph, index) == GV_U64, counts_from_end = axis.counts_from_end && !is_u64;
    index = gvi_cast(graph, index, GV_I64);
    gvi_node_id known = find_check(graph, index, axis.length, counts_from_end);
    if (known != GVI_NONE) return known;
    gvi_node_id length = GVI_APPLY_TO(graph, minimum, axis.reported_length, gvi_integer(graph, longest)),
                high = GVI_APPLY_TO(graph, bitwise_left_shift, length, gvi_integer(graph, LENGTH_SHIFT)),
                low = gvi_integer(graph, gvi_label_for(axis.phrase) | (is_u64 ? IS_UNSIGNED : 0)),
                args[] = {index, axis.length, GVI_APPLY_TO(graph, bitwise_or, high, low)};
    gvi_node check = gvi_blank_node(GVI_CHECK_INDEX, GV_I64, 0);
    check.instruction.op = counts_from_end;
    return gvi_add_with_args(graph, check, args, 3);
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
    bool is_negative = index < 0 && !(tag & IS_UNSIGNED);
    return gvi_fail(
        GV_ERR_INDEX,
        "the index %s%llu is outside %s, which has length %llu%s; such an index reads 0 and writes "
        "nothing, and all other work was done",
        is_negative ? "-" : "", is_negative ? 0 - (unsigned long long)index : (unsigned long long)index,
        gvi_phrase_of((uint16_t)tag), length, length == (unsigned long long)longest ? " or more" : "");
}
