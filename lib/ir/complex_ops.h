/* Ops on complex values, made of ops on their parts. Special values follow C's Annex G. */
#ifndef GVI_IR_COMPLEX_OPS_H
#define GVI_IR_COMPLEX_OPS_H

#include "ir/graph.h"

/* The dtype that the op gives where it takes that complex one, or 0 if it takes none. */
gv_dtype gvi_complex_result(gvi_op op, gv_dtype dtype);

/* An argument may be real, of the others' parts' type. It then has no imaginary 0, which would make a NaN of
 * an infinity. */
gvi_node_id gvi_apply_complex(gvi_graph *graph, gvi_op op, const gvi_node_id *args);

#endif
