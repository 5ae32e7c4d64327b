/* The reductions of a pass that runs in chunks. Every chunk but the last is the same 2^k tiles, so each is a
 * branch of the one tree. */
#ifndef GVI_BACKEND_TOTALS_H
#define GVI_BACKEND_TOTALS_H

#include <math.h>

#include "ir/program.h"
#include "scalar/partial.h"

typedef struct {
    const gvi_pass *pass;
    size_t chunks;
    gvi_partial stacks[GVI_MAX_PASS_REDUCTIONS][56];
} gvi_totals;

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
