/* Running sums and their kin, and compaction, which is made of one. */
#ifndef GVI_IR_SCANS_H
#define GVI_IR_SCANS_H

#include "ir/indices.h"

/* Of `value`, broadcast to `shape`. `result` is the value's own type, or for a sum or product of integers i64
 * or u64. */
gvi_node_id gvi_scan(gvi_graph *graph, gvi_scan_mode mode, gvi_node_id value, gvi_layout_id shape, int axis,
                     gv_dtype result);

/* A bool along a shape of one axis, and how many are true up to each element. */
typedef struct {
    gvi_layout_id shape;
    gvi_node_id mask, counts;
} gvi_counted_mask;

gvi_counted_mask gvi_count_mask(gvi_graph *graph, gvi_node_id mask, gvi_layout_id shape);

/* The last of its counts. */
gvi_node_id gvi_total_of(gvi_graph *graph, gvi_counted_mask counted);

/* Stores the values that the mask chooses at the front of what `load` reads, which `room` describes. It gives
 * a load of the same elements afterwards, and may change `chosen` for a copy. */
gvi_node_id gvi_compress(gvi_graph *graph, gvi_node_id load, gvi_indexed_axis room, gvi_counted_mask *chosen,
                         gvi_node_id values);

#endif
