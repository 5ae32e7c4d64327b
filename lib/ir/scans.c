#include "ir/scans.h"

#include "ir/convert.h"
#include "ir/lengths.h"
#include "ir/memory.h"
#include "ir/views.h"

gvi_node_id gvi_scan(gvi_graph *graph, gvi_scan_mode mode, gvi_node_id value, gvi_layout_id shape, int axis,
                     gv_dtype result) {
    if (!(gvi_axes_in(graph, shape) >> axis & 1)) return gvi_cast(graph, value, result);
    gvi_node node = gvi_blank_node(GVI_SCAN, gvi_type_of(graph, value), (unsigned)axis);
    node.instruction.op = (uint8_t)mode;
    node.instruction.result = (uint8_t)result;
    node.instruction.arity = 1;
    node.instruction.args[0] = value;
    node.shape = shape;
    node.on_host = false;
    graph->has_shapes = true;
    return gvi_add_node(graph, node);
}

gvi_counted_mask gvi_count_mask(gvi_graph *graph, gvi_node_id mask, gvi_layout_id shape) {
    return (gvi_counted_mask){shape, mask, gvi_scan(graph, GVI_SCAN_COUNT, mask, shape, 0, GV_I64)};
}

/* The last element stores it, so that the others' counts need no memory. */
gvi_node_id gvi_total_of(gvi_graph *graph, gvi_counted_mask counted) {
    gvi_node_id last = gvi_plus(graph, gvi_count_along(graph, counted.shape, ~0U), gvi_integer(graph, -1)),
                before_last = GVI_APPLY_TO(graph, sub, gvi_index(graph, counted.shape), last);
    return gvi_scatter(graph, gvi_zeros(graph, GVI_NO_AXES, GV_I64), GVI_SCATTER_STORE, counted.shape,
                       (gvi_node_id[GVI_MAX_ARITY]){gvi_integer(graph, 0), before_last, counted.counts});
}

static bool reads_variable_of(gvi_graph *graph, gvi_node_id value, gvi_node_id load) {
    const unsigned count = gvi_list_inputs(graph, value), variable = graph->nodes[load].instruction.source;
    for (unsigned i = 0; i < count && variable != GVI_NONE; i++) {
        const gvi_node *node = &graph->nodes[graph->listed[i]];
        if (gvi_reads_memory(node) && node->instruction.source == variable) return true;
    }
    return false;
}

/* In place, copies of the mask and the values take less memory than the schedule's copy of the counts. */
static void copy_if_in_place(gvi_graph *graph, gvi_node_id load, gvi_counted_mask *counted,
                             gvi_node_id *stored) {
    if (reads_variable_of(graph, counted->mask, load))
        *counted =
            gvi_count_mask(graph, gvi_keep(graph, counted->mask, counted->shape, GV_BOOL), counted->shape);
    if (reads_variable_of(graph, *stored, load))
        *stored = gvi_keep(graph, *stored, counted->shape, graph->nodes[load].instruction.type);
}

gvi_node_id gvi_compress(gvi_graph *graph, gvi_node_id load, gvi_indexed_axis room, gvi_counted_mask *chosen,
                         gvi_node_id values) {
    gvi_node_id stored = gvi_ready_to_narrow(graph, values, graph->nodes[load].instruction.type);
    copy_if_in_place(graph, load, chosen, &stored);
    const gvi_counted_mask counted = *chosen;
    gvi_node_id zero = gvi_integer(graph, 0), minus_one = gvi_integer(graph, -1),
                position = gvi_plus(graph, counted.counts, minus_one);
    if (GVI_DECIDE(graph, less, room.length, gvi_count_along(graph, counted.shape, ~0U))) {
        /* Elements that are not chosen must pass the check, so where there is no room they are given some. */
        if (GVI_DECIDE(graph, equal, room.length, zero)) {
            room.length = gvi_integer(graph, 1);
            position = counted.counts;
        }
        position = gvi_check_index(graph, GVI_APPLY_TO(graph, where, counted.mask, position, zero), room);
    }
    gvi_node_id mask = GVI_APPLY_TO(graph, where, counted.mask, position, minus_one),
                offset = gvi_offset_of_element(graph, load, position);
    return gvi_scatter(graph, load, GVI_SCATTER_STORE, counted.shape,
                       (gvi_node_id[GVI_MAX_ARITY]){offset, mask, stored});
}
