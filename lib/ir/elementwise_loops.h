/* Loops that lie within one pass, as nodes of a graph. */
#ifndef GVI_IR_ELEMENTWISE_LOOPS_H
#define GVI_IR_ELEMENTWISE_LOOPS_H

#include "ir/carried.h"

typedef struct {
    gvi_node_id count;    /* one i64 */
    gvi_node_id expected; /* the host's guess at it, */
    bool is_limit;        /* which it never exceeds */
} gvi_rounds;

/* Gives the GVI_LOOP. */
gvi_node_id gvi_open_elementwise_loop(gvi_graph *graph, gvi_rounds rounds, gvi_carried *carried,
                                      unsigned count);

gvi_node_id gvi_round_of(gvi_graph *graph, gvi_node_id loop);
void gvi_while(gvi_graph *graph, gvi_node_id loop, gvi_node_id condition);

/* Sets a carried value before the end of the body. Nothing after this may read its old one. */
void gvi_set_carried(gvi_graph *graph, const gvi_carried *carried, gvi_node_id value);

/* Of one round so far, in the op table's units, but for inner loops. */
unsigned gvi_cost_of_body(const gvi_graph *graph, gvi_node_id loop);

/* `outside` is the graph's nesting before the loop. */
void gvi_close_elementwise_loop(gvi_graph *graph, gvi_node_id loop, gvi_nesting outside, gvi_carried *carried,
                                unsigned count);

#endif
