/* Which passes a backend that cuts them up may run in an order of its own. */
#ifndef GVI_BACKEND_REORDERING_H
#define GVI_BACKEND_REORDERING_H

#include "backend/backend.h"

/* Whether the pass has rows or layouts, and no need of logical order. A cancelled map has new values up to
 * one index, so with a progress callback it does need that. */
static inline bool gvi_may_reorder(const gvi_call *call, const gvi_pass *pass) {
    const gvi_domain *domain = gvi_domain_of(call, pass);
    if (!domain) return false;
    return pass->kind == GVI_PASS_ROWS ||
           (domain->needs_layout && pass->reduction_count == 0 && !pass->uses_index && !call->progress);
}

/* The end of the passes, from this one, that some rows may go through by themselves. A call that can be
 * cancelled must leave its later passes untouched, so it takes one at a time. */
static inline const gvi_pass *gvi_end_of_fusion(const gvi_call *call, const gvi_pass *first) {
    const gvi_pass *end = first + 1, *end_of_run = gvi_end_of_run(call->program, first);
    while (end < end_of_run && first->kind == GVI_PASS_ROWS && !end->uses_index && !call->progress) end++;
    return end;
}

static inline ptrdiff_t gvi_offset_of(const gvi_layout *layout, const size_t *position) {
    ptrdiff_t offset = 0;
    for (int axis = 0; axis < layout->rank; axis++) offset += (ptrdiff_t)position[axis] * layout->steps[axis];
    return offset;
}

#endif
