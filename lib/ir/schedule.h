/* Decides in which phase each value is computed, and which values are kept rather than computed again. A
 * phase is a place for a pass of one kind, and becomes one if it is given work. */
#ifndef GVI_IR_SCHEDULE_H
#define GVI_IR_SCHEDULE_H

#include "ir/program.h"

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

enum { GVI_PASS_KINDS = 2 };

typedef struct {
    uint8_t kind, reduction_count;
} gvi_phase;

typedef struct {
    unsigned phase_count;
    uint16_t store_phases[GVI_MAX_VARIABLES]; /* GVI_NONE if it is not stored, or a reduction writes it */
    gvi_timing nodes[GVI_MAX_INSTRUCTIONS];
    gvi_phase phases[GVI_PASS_KINDS * (GVI_MAX_INSTRUCTIONS + 2)];
} gvi_schedule;

/* `schedule` starts as zeros. */
void gvi_make_schedule(gvi_schedule *schedule, const gvi_graph *graph);

#endif
