/* When each node of a graph is computed and needed. A phase is a place for a pass, and becomes one if it is
 * given work. */
#ifndef GVI_IR_TIMING_H
#define GVI_IR_TIMING_H

#include "ir/program.h"

typedef struct {
    bool live;
    uint8_t output_rank;  /* the most axes of any output that depends on it */
    bool is_needed;       /* some pass reads or computes it; for a write, reads or overwrites what it wrote */
    bool is_read_back;    /* a write that some load or gather comes right after */
    bool is_broadcast;    /* it is larger than anything that it is computed from */
    uint16_t ready;       /* the first phase that can use it. A scan's or loop's own can, for stores */
    uint16_t first, last; /* the first and last phases in which something uses it for the first time */
    uint16_t needed;      /* the last phase that needs it */
    uint16_t cost;        /* instructions to compute it again */
    uint16_t saved_in;    /* the phase that leaves it in memory for later ones, or GVI_NONE */
    uint16_t holder;      /* the variable whose store does that, or GVI_NONE for a cell or temporary */
    /* These are nodes, or GVI_NONE. */
    uint16_t folded;     /* a store and the reduction that does it as it finishes name each other */
    uint16_t next_store; /* that overwrites what a store wrote */
    uint16_t old;        /* the load of the very elements that a store overwrites */
} gvi_timing;

/* Phases come in fours: one to save values, one over a single element, another to save values, and one over a
 * shape. So work of any kind can later be put between two passes. */
enum { GVI_PHASES_IN_TURN = 4, GVI_MAX_REGIONS = 2 * GVI_MAX_ARRAY_LOOPS + 1 };

typedef struct {
    gvi_layout_id shape; /* where values are saved, each has its own instead */
    uint8_t kind, row_axes, reduction_count, scatter_count;
    bool is_used;
    uint16_t loop; /* the GVI_END_LOOP of its elementwise loop, or 0 */
} gvi_phase;

static inline bool gvi_only_saves(unsigned phase) {
    return phase % 2 == 0;
}

typedef struct {
    bool has_rows;                            /* to reduce or scan, or else scatters: their order is free */
    unsigned last_phase;                      /* that is used */
    uint16_t first_stores[GVI_MAX_VARIABLES]; /* or GVI_NONE */
    unsigned region;                          /* the latest that has been given phases */
    uint16_t region_starts[GVI_MAX_REGIONS];
    gvi_timing nodes[GVI_MAX_INSTRUCTIONS];
    gvi_phase phases[GVI_PHASES_IN_TURN * (GVI_MAX_INSTRUCTIONS + 2 * GVI_MAX_REGIONS)];
} gvi_schedule;

static inline bool gvi_is_in_loop(const gvi_schedule *schedule, const gvi_array_loop *loop, unsigned phase) {
    return phase >= schedule->region_starts[loop->first_region] &&
           phase < schedule->region_starts[loop->end_region];
}

#endif
