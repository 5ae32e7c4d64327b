/* Saved calls with their fused forms. Each form gives the bits of its parts, so either may be run. */
#ifndef GVI_BACKEND_FUSED_CALLS_H
#define GVI_BACKEND_FUSED_CALLS_H

#include "backend/backend.h"
#include "base/list.h"

typedef struct gvi_fused_call {
    gvi_call call; /* a saved call of its own, or with one part, a copy of that */
    const gvi_call *parts;
    size_t part_count;
} gvi_fused_call;

/* Calls that have no effect may be in none of them. */
typedef GVI_LIST_OF(gvi_fused_call) gvi_fused_calls;

void gvi_free_fused_calls(gvi_fused_calls *fused);

typedef struct {
    gvi_queue *queue;
    bool has_temporaries; /* each call has been given its own */
    gvi_progress *loop_progress;
    gvi_report *report;
    gvi_range_lock **lock;  /* see gvi_call */
    bool has_batches;       /* it has found some, though their kernels may not be ready */
    const gvi_call *failed; /* after a failure, the first part that is not done */
} gvi_fused_runner;

/* Only the last part may have results. A fused call that finds no memory gives way to its parts. */
gv_status gvi_run_fused_calls(gvi_fused_runner *run, const gvi_fused_calls *fused);

#endif
