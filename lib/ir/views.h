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

/* Coordinates along some axes of a value, which may be out of range. */
typedef struct {
    gvi_layout_id from;                 /* the value's shape */
    unsigned axes;                      /* those that have positions */
    gvi_slicing others;                 /* takes the others whole, and has the shape of the result */
    unsigned new_axes;                  /* those of the result along which positions may vary */
    gvi_node_id positions[GV_MAX_RANK]; /* i64, and -1 where out of range */
    gvi_node_id mask;                   /* negative where any is */
    bool never_repeats;                 /* its maker knows that no two positions are equal */
} gvi_indexing;

/* It gives 0 where the mask is negative. */
gvi_node_id gvi_take_indexed(gvi_graph *graph, gvi_node_id value, const gvi_indexing *indexing);

/* That of a load or an index, with all its steps and its offset. */
gvi_symbolic_layout gvi_layout_with_steps(gvi_graph *graph, gvi_node_id leaf);

/* Where the indexed elements are in such a layout. */
gvi_node_id gvi_offsets_in(gvi_graph *graph, gvi_symbolic_layout layout, const gvi_indexing *indexing);

/* Where a load has the element with that logical index. */
gvi_node_id gvi_offset_of_element(gvi_graph *graph, gvi_node_id load, gvi_node_id index);

#endif
