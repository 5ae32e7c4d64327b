/* Finds where two integers of the device differ by one of the host, as k*n and (k + 1)*n do. */
#ifndef GVI_IR_LINEAR_H
#define GVI_IR_LINEAR_H

#include "ir/graph.h"

/* a - b, behind guards, or GVI_NONE. All three are i64. */
gvi_node_id gvi_host_difference(gvi_graph *graph, gvi_node_id a, gvi_node_id b);

#endif
