/* Loops that repeat passes, and carry their values in memory. */
#ifndef GVI_IR_ARRAY_LOOPS_H
#define GVI_IR_ARRAY_LOOPS_H

#include "ir/carried.h"

/* Gives the loop, whose `rounds` and `total` the caller sets. The graph has room for another. The last of the
 * carried values counts the rounds, so it changes in no other loop. */
gvi_array_loop *gvi_open_array_loop(gvi_graph *graph, gvi_carried *carried, unsigned count);

/* Puts `value` in the carried value's memory, and gives a load of that. */
gvi_node_id gvi_store_carried(gvi_graph *graph, const gvi_carried *carried, gvi_node_id value);

/* `outside` is the graph's nesting before the loop. `flag` is one of the carried values, or NULL. */
void gvi_close_array_loop(gvi_graph *graph, gvi_array_loop *loop, gvi_nesting outside, gvi_carried *carried,
                          unsigned count, const gvi_carried *flag);

#endif
