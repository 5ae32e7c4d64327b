/* A value that one round of a loop hands to the next. */
#ifndef GVI_IR_CARRIED_H
#define GVI_IR_CARRIED_H

#include "ir/graph.h"

typedef struct {
    /* Opening a loop takes the entering value and gives that at the top of a round. Closing it takes the
     * value at the end of a round, and gives that after the loop. `dtype` holds each exactly. */
    gvi_node_id value;
    gvi_layout_id shape;
    uint8_t dtype;
    uint16_t variable; /* whose value it is, or GVI_NONE */

    /* The rest is the loop's own. */
    gvi_node_id carry;  /* in an elementwise loop */
    gvi_node_id memory; /* in a loop over whole arrays: a load at the top of a round */
    gvi_node_id held;   /* for elements that have left the loop, */
    gvi_node_id seen;   /* and the value that this was last taken from */
} gvi_carried;

static inline void gvi_enter_loop(gvi_graph *graph, bool is_elementwise) {
    uint16_t bit = (uint16_t)(1U << ++graph->nesting.depth);
    graph->nesting.open |= bit;
    if (is_elementwise) graph->nesting.elementwise |= bit;
    graph->has_shapes = graph->has_loops = true;
}

#endif
