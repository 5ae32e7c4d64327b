/* Conversions between dtypes, as nodes of a graph. */
#ifndef GVI_IR_CONVERT_H
#define GVI_IR_CONVERT_H

#include "ir/graph.h"

/* `value` as a plain C cast would give it in a compute type, or in bool. So a real type drops an imaginary
 * part, here and below. */
gvi_node_id gvi_cast(gvi_graph *graph, gvi_node_id value, gv_dtype type);

/* Bool looks at both parts. */
static inline bool gvi_drops_imaginary_part(gv_dtype from, gv_dtype to) {
    return gvi_is_complex(from) && !gvi_is_complex(to) && to != GV_BOOL;
}

/* What a store into `dtype` and a load would make of `value`. */
gvi_node_id gvi_convert(gvi_graph *graph, gvi_node_id value, gv_dtype dtype);

/* A value that a store's own narrowing takes the rest of the way. */
gvi_node_id gvi_ready_to_narrow(gvi_graph *graph, gvi_node_id value, gv_dtype dtype);

/* Converts `value` to the variable's dtype and stores it. */
void gvi_store(gvi_graph *graph, unsigned variable, gvi_node_id value);

/* The same, together with any imaginary part of the variable. */
void gvi_store_all_parts(gvi_graph *graph, unsigned variable, gvi_node_id value);

/* What each part of the memory that `load` reads gets of `value`. */
gvi_parts gvi_parts_for(gvi_graph *graph, gvi_node_id load, gvi_node_id value);

/* Stores a value that is ready to narrow. Later reads give what a load would. */
void gvi_store_narrowing(gvi_graph *graph, unsigned variable, gvi_node_id stored);

/* Converts `value` and stores it where `load` reads. It gives a load of that memory with `shape`. */
gvi_node_id gvi_store_part(gvi_graph *graph, gvi_node_id load, gvi_node_id value, gvi_layout_id shape);

/* Makes a GVI_RESULT variable receive `value` in its own compute type. The host does any conversion. */
void gvi_store_result(gvi_graph *graph, unsigned variable, gvi_node_id value);

/* Fails unless `dtype` holds `value`, which is an i64 or a u64. */
gv_status gvi_require_fit(gvi_value value, gv_dtype type, gv_dtype dtype);

#endif
