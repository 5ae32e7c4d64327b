/* Lengths, steps and offsets are i64 values of the host, so one program serves many sizes. Where typing
 * depends on one, it takes the value in its own call, and leaves a guard that later calls must pass. */
#ifndef GVI_IR_LENGTHS_H
#define GVI_IR_LENGTHS_H

#include "ir/graph.h"

gvi_node_id gvi_integer(gvi_graph *graph, int64_t value);

static inline int64_t gvi_integer_in(const gvi_graph *graph, gvi_node_id node) {
    return graph->nodes[node].value.i64;
}

/* These two leave out what adds 0 or multiplies by 1. */
gvi_node_id gvi_plus(gvi_graph *graph, gvi_node_id a, gvi_node_id b);
gvi_node_id gvi_times(gvi_graph *graph, gvi_node_id a, gvi_node_id b);

/* The value of a bool of the host, behind a guard. */
bool gvi_decide(gvi_graph *graph, gvi_node_id condition);
#define GVI_DECIDE(graph, comparison, a, b) gvi_decide(graph, GVI_APPLY_TO(graph, comparison, a, b))

/* The same, where a no only gives up a shortcut, and so needs no guard. */
static inline bool gvi_is_sure(gvi_graph *graph, gvi_node_id condition) {
    return graph->nodes[condition].value.i32 && gvi_decide(graph, condition);
}

/* As gvi_decide, for a == b. Passes over lengths that were found equal can then be one. */
bool gvi_decide_equal(gvi_graph *graph, gvi_node_id a, gvi_node_id b);

/* And for each of the axes that both shapes have. */
bool gvi_decide_lengths_agree(gvi_graph *graph, gvi_layout_id a, gvi_layout_id b);

/* The first of the lengths that were found equal to this one, which may be GVI_NONE. */
gvi_node_id gvi_first_equal(const gvi_graph *graph, gvi_node_id length);

bool gvi_decide_same_shape(gvi_graph *graph, gvi_layout_id a, gvi_layout_id b);
bool gvi_known_same_shape(const gvi_graph *graph, gvi_layout_id a, gvi_layout_id b);

/* As a layout holds it: GVI_NONE if it is 1. */
gvi_node_id gvi_as_length(gvi_graph *graph, gvi_node_id length);

/* The other way. */
gvi_node_id gvi_length_along(gvi_graph *graph, gvi_layout_id layout, int axis);

/* The product of the lengths along those axes. */
gvi_node_id gvi_count_along(gvi_graph *graph, gvi_layout_id layout, unsigned axes);

/* The shape with one axis of that length. */
gvi_layout_id gvi_flat_shape(gvi_graph *graph, gvi_node_id length);

/* A GVI_AXIS_LENGTH or GVI_AXIS_STEP. */
gvi_node_id gvi_measure(gvi_graph *graph, gvi_kind kind, unsigned variable, int axis);

/* The shape with row-major steps, `stride` apart along its last axis. */
gvi_symbolic_layout gvi_row_major(gvi_graph *graph, gvi_layout_id shape, gvi_node_id stride,
                                  gvi_node_id offset);

/* The last `rank` lengths in the call that is being typed. */
gvi_shape_text gvi_describe_shape(const gvi_graph *graph, gvi_layout_id shape, int rank);

#endif
