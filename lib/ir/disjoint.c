#include "ir/disjoint.h"

#include <string.h>

#include "ir/lengths.h"

enum { MAX_COMPARED = 32 };

static gvi_node_id size_of_step(gvi_graph *graph, const gvi_symbolic_layout *layout, int axis) {
    return GVI_APPLY_TO(graph, abs, layout->steps[axis]);
}

/* From the least element to the greatest, along the axes within `end`. */
static gvi_node_id reach_of(gvi_graph *graph, const gvi_symbolic_layout *layout, int end) {
    gvi_node_id reach = gvi_integer(graph, 0);
    for (int axis = 0; axis < end; axis++)
        if (layout->lengths[axis] != GVI_NONE)
            reach = gvi_plus(graph, reach,
                             gvi_times(graph, size_of_step(graph, layout, axis),
                                       gvi_plus(graph, layout->lengths[axis], gvi_integer(graph, -1))));
    return reach;
}

static gvi_node_id distance_between(gvi_graph *graph, const gvi_node *first, const gvi_node *second) {
    return GVI_APPLY_TO(graph, sub, graph->layouts[second->layout].offset,
                        graph->layouts[first->layout].offset);
}

static bool lies_beyond(gvi_graph *graph, const gvi_node *first, const gvi_node *second) {
    return gvi_is_sure(graph, GVI_APPLY_TO(graph, greater, distance_between(graph, first, second),
                                           reach_of(graph, &graph->layouts[first->layout], GV_MAX_RANK)));
}

/* Whether the second fits in the gaps that the first leaves between its steps along an axis. */
static bool lies_in_gaps(gvi_graph *graph, const gvi_node *first, const gvi_node *second, int axis) {
    const gvi_symbolic_layout *layout = &graph->layouts[first->layout];
    const gvi_node_id period = size_of_step(graph, layout, axis), reach = reach_of(graph, layout, axis),
                      place = GVI_APPLY_TO(graph, remainder, distance_between(graph, first, second), period);
    gvi_node_id fits = GVI_APPLY_TO(graph, logical_and, GVI_APPLY_TO(graph, greater, place, reach),
                                    GVI_APPLY_TO(graph, greater, period, gvi_plus(graph, place, reach)));
    for (int outer = axis + 1; outer < GV_MAX_RANK; outer++) {
        if (layout->lengths[outer] == GVI_NONE) continue;
        const gvi_node_id rest = GVI_APPLY_TO(graph, remainder, layout->steps[outer], period);
        fits =
            GVI_APPLY_TO(graph, logical_and, fits, GVI_APPLY_TO(graph, equal, rest, gvi_integer(graph, 0)));
    }
    return gvi_is_sure(graph, fits);
}

static bool are_disjoint(gvi_graph *graph, const gvi_node *first, const gvi_node *second) {
    if (lies_beyond(graph, first, second) || lies_beyond(graph, second, first)) return true;
    for (unsigned axes = gvi_axes_in(graph, first->layout); axes; axes &= axes - 1)
        if (lies_in_gaps(graph, first, second, __builtin_ctz(axes))) return true;
    return false;
}

/* Only stores of one shape can share a pass. An empty slice is disjoint from itself, but a pass stores each
 * operand once. */
static bool differ_only_in_offset(const gvi_graph *graph, const gvi_node *first, const gvi_node *second) {
    const gvi_symbolic_layout *a = &graph->layouts[first->layout], *b = &graph->layouts[second->layout];
    return first->instruction.kind == GVI_STORE && a->offset != GVI_NONE && b->offset != GVI_NONE &&
           a->offset != b->offset && memcmp(a->steps, b->steps, sizeof a->steps) == 0 &&
           gvi_known_same_shape(graph, first->layout, second->layout);
}

uint8_t gvi_count_disjoint_stores(gvi_graph *graph, const gvi_node *store) {
    const gvi_node *later = store;
    bool ascends = true; /* each lies beyond the one before, so neighbours' guards serve for all */
    uint8_t count = 0;
    if (store->instruction.source == GVI_NONE || graph->count > GVI_MAX_INSTRUCTIONS / 2) return 0;
    for (; later->after != GVI_NONE && count < MAX_COMPARED && !graph->full; count++) {
        const gvi_node *earlier = &graph->nodes[later->after];
        if (!differ_only_in_offset(graph, earlier, store)) break;
        ascends = ascends && lies_beyond(graph, earlier, later);
        if (!ascends && (count >= MAX_COMPARED / 4 || !are_disjoint(graph, earlier, store))) break;
        later = earlier;
    }
    return count;
}
