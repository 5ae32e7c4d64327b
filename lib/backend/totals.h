/* The reductions of a pass that runs in chunks: tiles, a CPU's tasks, or chunks of host data. Every chunk but
 * the last is the same 2^k tiles, so each is a branch of the one tree. */
#ifndef GVI_BACKEND_TOTALS_H
#define GVI_BACKEND_TOTALS_H

#include <math.h>

#include "ir/program.h"
#include "scalar/partial.h"

/* One for each bit of a count of tiles. */
enum { GVI_STACK_LEVELS = 55 };
_Static_assert(SIZE_MAX / GVI_TILE >> GVI_STACK_LEVELS == 0, "a stack serves any length");
typedef gvi_partial gvi_partial_stack[GVI_STACK_LEVELS];

typedef struct {
    const gvi_pass *pass;
    size_t chunks;
    gvi_partial_stack stacks[GVI_MAX_PASS_REDUCTIONS];
} gvi_totals;

/* An initialiser would clear every stack. */
static inline void gvi_start_totals(gvi_totals *totals, const gvi_pass *pass) {
    totals->pass = pass;
    totals->chunks = 0;
}

static inline void gvi_add_chunk(gvi_totals *totals, const gvi_partial *partials) {
    for (unsigned i = 0; i < totals->pass->reduction_count; i++)
        gvi_push_partial(gvi_combiner_of(totals->pass, i), totals->stacks[i], totals->chunks, partials[i]);
    totals->chunks++;
}

static inline gvi_partial gvi_total(const gvi_totals *totals, unsigned reduction) {
    return gvi_collapse_stack(gvi_combiner_of(totals->pass, reduction), totals->stacks[reduction],
                              totals->chunks);
}

#endif
