/* Decides in which phase each value is computed, and which values are kept rather than computed again.
 * Even phases run over one element and odd phases over all of them; a phase with work becomes a pass. */
#ifndef GVI_IR_SCHEDULE_H
#define GVI_IR_SCHEDULE_H

#include "ir/graph.h"

typedef struct {
    bool live;
    bool cell_needed;     /* a reduction whose result something else reads */
    uint16_t ready;       /* the first phase that can use it */
    uint16_t first, last; /* the first and last phases in which something uses it for the first time */
    uint16_t needed;      /* the last phase that reads or computes it */
    uint16_t cost;        /* instructions to compute it again */
    uint16_t saved_in;    /* the phase that leaves it in memory for later ones, or GVI_NONE */
    uint16_t holder;      /* the variable whose store does that, or GVI_NONE for a cell or temporary */
    uint16_t folded;      /* the variable that a reduction writes by itself, or GVI_NONE */
} gvi_timing;

typedef struct {
    unsigned phase_count;
    uint16_t store_phases[GVI_MAX_VARIABLES]; /* GVI_NONE if it is not stored, or a reduction writes it */
    gvi_timing nodes[GVI_MAX_INSTRUCTIONS];
    uint8_t reductions_in_phase[2 * GVI_MAX_INSTRUCTIONS + 4];
} gvi_schedule;

/* `schedule` starts as zeros. */
void gvi_make_schedule(gvi_schedule *schedule, const gvi_graph *graph);

#endif
