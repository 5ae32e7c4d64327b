/* Broadcasts the vectors of a call together, and collapses their axes. */
#ifndef GVI_RUNTIME_BROADCAST_H
#define GVI_RUNTIME_BROADCAST_H

#include "runtime/handles.h"

/* Fills an operand for each of the call's vectors, and a layout for each that no one stride describes. Their
 * shapes are known to broadcast. */
void gvi_broadcast_call(gvi_call *call, const gvi_bound *bound, gvi_operand *operands, gvi_layout *layouts);

#endif
