/* Indices that come from values, and so may be out of range. */
#ifndef GVI_IR_INDICES_H
#define GVI_IR_INDICES_H

#include <math.h>

#include "ir/graph.h"
#include "scalar/index_ops.h"

/* An axis that is indexed, and what a message about it says. */
typedef struct {
    gvi_node_id length, reported_length;
    bool counts_from_end; /* for a negative index */
    const char *phrase;   /* it completes "the index 7 is outside ..." */
} gvi_indexed_axis;

/* The position that an integer stands for, as an i64. One out of range gives -1, and is reported. */
gvi_node_id gvi_check_index(gvi_graph *graph, gvi_node_id index, gvi_indexed_axis axis);

/* 0 for an i64 that is not 0. Else -1, which is reported as a loop's step. */
gvi_node_id gvi_check_step(gvi_graph *graph, gvi_node_id step);

/* An i64, with the length added if it is negative. */
gvi_node_id gvi_from_end(gvi_graph *graph, gvi_node_id index, gvi_node_id length);

/* As gvi_check_index, with no report, and no counting from the end. */
gvi_node_id gvi_position_in_range(gvi_graph *graph, gvi_node_id index, gvi_node_id length);

/* Fails with GV_ERR_INDEX and clears the record, if a pass has written it. */
gv_status gvi_take_bad_index(gvi_bad_index *record);

#endif
