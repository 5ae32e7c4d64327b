/* The road that every call takes once its vectors are known: one device, ordered streams, then the backend.
 */
#ifndef GVI_RUNTIME_SUBMIT_H
#define GVI_RUNTIME_SUBMIT_H

#include "runtime/handles.h"

/* A result for the host has rank 0. */
void gvi_list_layouts(gvi_layout *layouts, const gvi_bound *bound, unsigned count);

/* A step of some larger work, whose public function has flushed its streams, is never held back. */
typedef enum { GVI_MAY_BE_HELD, GVI_AT_ONCE } gvi_submission;

/* Fills in the call's operands from `bound`, and runs, holds or records it on `stream`. `bound` has an entry
 * for each variable, and then the aliases, whose streams the call is ordered with too. */
gv_status gvi_submit_with_aliases(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                  unsigned alias_count, gvi_submission when);

GVI_RARE gv_status gvi_submit_parts(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                    gvi_submission when);

/* For a named op's program. A complex vector is one entry of `bound`. */
static inline gv_status gvi_submit(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                   gvi_submission when) {
    return call->program->has_complex ? gvi_submit_parts(stream, call, bound, when)
                                      : gvi_submit_with_aliases(stream, call, bound, 0, when);
}

#endif
