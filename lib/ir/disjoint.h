/* Finds the stores to one vector that write different elements, and so may share a pass. */
#ifndef GVI_IR_DISJOINT_H
#define GVI_IR_DISJOINT_H

#include "ir/graph.h"

/* Its `disjoint_stores`, behind guards. */
uint8_t gvi_count_disjoint_stores(gvi_graph *graph, const gvi_node *store);

#endif
