/* Slices, transposes and other rearrangements of any value. Each is pushed down to the value's loads, so it
 * takes no memory, unless the value is too costly to compute again or its loads have no such view. */
#ifndef GVI_IR_VIEWS_H
#define GVI_IR_VIEWS_H

#include "ir/graph.h"

/* For each axis of a value, from the last. */
typedef struct {
    int to[GV_MAX_RANK];                                 /* the axis that it becomes, or -1 */
    gvi_node_id starts[GV_MAX_RANK], steps[GV_MAX_RANK]; /* GVI_NONE where all of it is taken */
    gvi_layout_id shape;                                 /* of the result */
} gvi_slicing;

/* It takes all of each axis, and leaves it where it is. */
gvi_slicing gvi_whole_slicing(gvi_layout_id shape);

gvi_node_id gvi_slice(gvi_graph *graph, gvi_node_id value, const gvi_slicing *slicing);

/* `value`, broadcast to `from`, in the same logical order. The shapes have as many elements. */
gvi_node_id gvi_change_shape(gvi_graph *graph, gvi_node_id value, gvi_layout_id from, gvi_layout_id to);

/* The value at the i64 coordinates `positions` along one axis. They are in range, and vary along no other. */
gvi_node_id gvi_take(gvi_graph *graph, gvi_node_id value, int axis, gvi_node_id positions);

#endif
