/* Takes a backend through a call's passes, with those of its loops over whole arrays repeated. */
#ifndef GVI_BACKEND_LOOPS_H
#define GVI_BACKEND_LOOPS_H

#include "backend/backend.h"

typedef struct {
    void *context;
    gv_status (*run)(void *context, const gvi_pass *first, const gvi_pass *end, uint64_t times);
    /* The rounds to run before the next pause, at least 1. If it is NULL they are 1. */
    uint64_t (*count_batch)(void *context, const gvi_pass_loop *loop, uint64_t done);
    /* After a batch, unless it was the last and nobody awaits a report. It clears `goes_on` if the loop's
     * flag is 0, and may be NULL if there are no flags. */
    gv_status (*pause)(void *context, const gvi_pass_loop *loop, uint64_t done, bool *goes_on);
    /* If it is NULL, gvi_note_progress is called. */
    gv_status (*report)(void *context, gvi_progress *progress, size_t rounds);
} gvi_runner;

gv_status gvi_run_passes(const gvi_call *call, const gvi_runner *runner);

static inline uint64_t gvi_rounds_of(const gvi_call *call, const gvi_pass_loop *loop) {
    return call->scalars[loop->rounds].u64;
}

static inline bool gvi_is_innermost(const gvi_program *program, const gvi_pass_loop *loop) {
    return program->loops + loop->end == loop + 1;
}

/* Adds the rounds of the call's outermost loops to the total. */
void gvi_add_rounds(gvi_progress *progress, const gvi_call *call);

/* How often the loops from `first` on are expected to run the pass. */
double gvi_expected_runs(const gvi_call *call, const gvi_pass *pass, const gvi_pass_loop *first);

/* For each element, with the rounds that its elementwise loops are expected to run. */
double gvi_expected_cost(const gvi_call *call, const gvi_pass *pass);

#endif
