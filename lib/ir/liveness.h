/* Which nodes of a graph matter, and until which phase of its schedule. */
#ifndef GVI_IR_LIVENESS_H
#define GVI_IR_LIVENESS_H

#include "ir/timing.h"

/* Starts every node's timing, and links the stores to each variable and temporary. */
void gvi_mark_live(gvi_schedule *schedule, const gvi_graph *graph);

void gvi_find_output_ranks(gvi_schedule *schedule, const gvi_graph *graph);

/* These two go by what has been given a phase so far. */
void gvi_find_first_uses(gvi_schedule *schedule, const gvi_graph *graph);
void gvi_find_last_needs(gvi_schedule *schedule, const gvi_graph *graph);

/* The store that overwrites what a load or gather reads, or GVI_NONE. */
static inline gvi_node_id gvi_next_store(const gvi_schedule *schedule, const gvi_node *load) {
    return load->after != GVI_NONE ? schedule->nodes[load->after].next_store
                                   : schedule->first_stores[load->instruction.source];
}

#endif
