#include "ir/lengths.h"

gvi_node_id gvi_integer(gvi_graph *graph, int64_t value) {
    return gvi_constant(graph, GV_I64, (gvi_value){.i64 = value});
}

static bool is_constant(const gvi_graph *graph, gvi_node_id node, int64_t value) {
    return graph->nodes[node].instruction.kind == GVI_CONSTANT && gvi_integer_in(graph, node) == value;
}

gvi_node_id gvi_plus(gvi_graph *graph, gvi_node_id a, gvi_node_id b) {
    return is_constant(graph, a, 0) ? b : is_constant(graph, b, 0) ? a : GVI_APPLY_TO(graph, add, a, b);
}

gvi_node_id gvi_times(gvi_graph *graph, gvi_node_id a, gvi_node_id b) {
    if (is_constant(graph, a, 0) || is_constant(graph, b, 1)) return a;
    return is_constant(graph, b, 0) || is_constant(graph, a, 1) ? b : GVI_APPLY_TO(graph, mul, a, b);
}

bool gvi_decide(gvi_graph *graph, gvi_node_id condition) {
    bool holds = graph->nodes[condition].value.i32 != 0;
    if (graph->nodes[condition].instruction.kind == GVI_CONSTANT) return holds;
    gvi_node guard = gvi_blank_node(GVI_GUARD, GV_I32, holds);
    guard.instruction.arity = 1;
    guard.instruction.args[0] = condition;
    gvi_add_node(graph, guard);
    graph->has_shapes = true;
    return holds;
}

gvi_node_id gvi_first_equal(const gvi_graph *graph, gvi_node_id length) {
    while (length != GVI_NONE && graph->nodes[length].equal_to != GVI_NONE)
        length = graph->nodes[length].equal_to;
    return length;
}

bool gvi_decide_equal(gvi_graph *graph, gvi_node_id a, gvi_node_id b) {
    a = gvi_first_equal(graph, a);
    b = gvi_first_equal(graph, b);
    if (a == b) return true;
    if (!GVI_DECIDE(graph, equal, a, b)) return false;
    graph->nodes[GVI_MAX(a, b)].equal_to = GVI_MIN(a, b);
    return true;
}

bool gvi_decide_lengths_agree(gvi_graph *graph, gvi_layout_id a, gvi_layout_id b) {
    for (unsigned both = a == b ? 0 : gvi_axes_in(graph, a) & gvi_axes_in(graph, b); both; both &= both - 1) {
        int axis = __builtin_ctz(both);
        if (!gvi_decide_equal(graph, graph->layouts[a].lengths[axis], graph->layouts[b].lengths[axis]))
            return false;
    }
    return true;
}

bool gvi_decide_same_shape(gvi_graph *graph, gvi_layout_id a, gvi_layout_id b) {
    return gvi_axes_in(graph, a) == gvi_axes_in(graph, b) && gvi_decide_lengths_agree(graph, a, b);
}

bool gvi_known_same_shape(const gvi_graph *graph, gvi_layout_id a, gvi_layout_id b) {
    for (int axis = 0; axis < GV_MAX_RANK && a != b; axis++)
        if (gvi_first_equal(graph, graph->layouts[a].lengths[axis]) !=
            gvi_first_equal(graph, graph->layouts[b].lengths[axis]))
            return false;
    return true;
}

gvi_node_id gvi_as_length(gvi_graph *graph, gvi_node_id length) {
    return GVI_DECIDE(graph, equal, length, gvi_integer(graph, 1)) ? GVI_NONE : length;
}

gvi_node_id gvi_length_along(gvi_graph *graph, gvi_layout_id layout, int axis) {
    gvi_node_id length = graph->layouts[layout].lengths[axis];
    return length == GVI_NONE ? gvi_integer(graph, 1) : length;
}

gvi_node_id gvi_count_along(gvi_graph *graph, gvi_layout_id layout, unsigned axes) {
    gvi_node_id count = gvi_integer(graph, 1);
    for (int axis = 0; axis < GV_MAX_RANK; axis++)
        if (axes >> axis & 1) count = gvi_times(graph, count, gvi_length_along(graph, layout, axis));
    return count;
}

gvi_layout_id gvi_flat_shape(gvi_graph *graph, gvi_node_id length) {
    gvi_symbolic_layout shape = gvi_blank_layout();
    shape.lengths[0] = gvi_as_length(graph, length);
    return gvi_add_layout(graph, &shape);
}

gvi_node_id gvi_measure(gvi_graph *graph, gvi_kind kind, unsigned variable, int axis) {
    gvi_node node = gvi_blank_node(kind, GV_I64, variable);
    node.instruction.op = (uint8_t)axis;
    node.value = gvi_measure_axis(&node.instruction, graph->variables[variable].given);
    graph->has_shapes = true;
    return gvi_add_node(graph, node);
}

gvi_symbolic_layout gvi_row_major(gvi_graph *graph, gvi_layout_id shape, gvi_node_id stride,
                                  gvi_node_id offset) {
    gvi_symbolic_layout layout = graph->layouts[shape];
    layout.offset = offset;
    for (int axis = 0; axis < GV_MAX_RANK; axis++)
        if (layout.lengths[axis] != GVI_NONE)
            layout.steps[axis] = gvi_times(graph, stride, gvi_count_along(graph, shape, (1U << axis) - 1));
    return layout;
}

gvi_shape_text gvi_describe_shape(const gvi_graph *graph, gvi_layout_id shape, int rank) {
    gvi_layout layout = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        gvi_node_id length = graph->layouts[shape].lengths[axis];
        layout.shape[rank - 1 - axis] = length == GVI_NONE ? 1 : graph->nodes[length].value.u64;
    }
    return gvi_format_shape(&layout);
}
