/* A stencil in place takes two passes a round: one into a temporary, and a copy back. With a second buffer, a
 * round is one pass, from the vector to that buffer or the other way. */
#ifndef GVI_IR_DOUBLE_BUFFER_H
#define GVI_IR_DOUBLE_BUFFER_H

#include "ir/program.h"

/* Sets the loop's `pairs` if its last store to the vector, which that load follows, may be such a copy. */
void gvi_allow_double_buffer(gvi_graph *graph, gvi_array_loop *loop, gvi_node_id load);

/* Rewrites the program's loop, if that was allowed and has just those two passes. */
gv_status gvi_use_double_buffer(gvi_program *program);

#endif
