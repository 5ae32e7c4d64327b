/* Assignments at computed positions, and sums by segment. Each is made of scatters whose order cannot matter.
 * Values have the shape of the indexing's result, or broadcast to it. */
#ifndef GVI_IR_SCATTER_H
#define GVI_IR_SCATTER_H

#include "ir/views.h"

/* These two change what `load` reads, and give a load of the same elements afterwards. */
gvi_node_id gvi_store_at(gvi_graph *graph, gvi_node_id load, const gvi_indexing *indexing,
                         gvi_node_id values);
gvi_node_id gvi_add_at(gvi_graph *graph, gvi_node_id load, const gvi_indexing *indexing, gvi_node_id terms);

/* These two give a value of the shape that is indexed. It is an f64 for floats, else an i64 or u64 as they
 * are.
 */
gvi_node_id gvi_sum_segments(gvi_graph *graph, const gvi_indexing *indexing, gvi_node_id terms);
gvi_node_id gvi_max_segments(gvi_graph *graph, const gvi_indexing *indexing, gvi_node_id terms,
                             bool takes_least);

#endif
