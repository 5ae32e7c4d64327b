/* The road that every call takes once its vectors are known: one device, ordered streams, then the backend.
 */
#ifndef GVI_RUNTIME_SUBMIT_H
#define GVI_RUNTIME_SUBMIT_H

#include "runtime/handles.h"

/* Clears what gv_last_bodies and gv_last_launches give, for a new call to fill. */
gvi_report *gvi_new_report(void);
gvi_report gvi_last_report(void);

/* A result for the host has rank 0. */
void gvi_list_layouts(gvi_layout *layouts, const gvi_bound *bound, unsigned count);

/* Fills in the call's operands from `bound`, and runs or records it on `stream`. `bound` has an entry for
 * each variable, and then the aliases, whose streams the call is ordered with too. */
gv_status gvi_submit_with_aliases(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                  unsigned alias_count);

static inline gv_status gvi_submit(gv_stream *stream, gvi_call *call, const gvi_bound *bound) {
    return gvi_submit_with_aliases(stream, call, bound, 0);
}

#endif
