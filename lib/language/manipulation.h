/* The functions that rearrange elements, and change none. */
#ifndef GVI_LANGUAGE_MANIPULATION_H
#define GVI_LANGUAGE_MANIPULATION_H

#include "language/arguments.h"

gv_status gvi_call_transpose(gvi_function_call *call);
gv_status gvi_call_reshape(gvi_function_call *call);
gv_status gvi_call_roll(gvi_function_call *call); /* and shift */
gv_status gvi_call_stack(gvi_function_call *call);
gv_status gvi_call_concat(gvi_function_call *call);

/* Puts the call's fill= in its result wherever a bool is false. */
gv_status gvi_fill_outside(gvi_function_call *call, gvi_node_id is_inside);

#endif
