/* What the host can tell of an integer of the device, by taking it as a sum of terms with factors of the
 * host. */
#ifndef GVI_IR_LINEAR_H
#define GVI_IR_LINEAR_H

#include "ir/graph.h"

/* a - b, behind guards, where the host can work it out, as for k*n and (k + 1)*n. Else GVI_NONE. All are i64.
 */
gvi_node_id gvi_host_difference(gvi_graph *graph, gvi_node_id a, gvi_node_id b);

/* Whether a guard can hold the i64 `index` from 0 to below `length`. It can for sums of aranges and of the
 * counters of elementwise loops, such as the starts of a filter's windows plus its tap. */
bool gvi_decide_in_range(gvi_graph *graph, gvi_node_id index, gvi_node_id length);

#endif
