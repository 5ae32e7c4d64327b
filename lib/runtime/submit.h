/* The road that every call takes once its vectors are known: one device, ordered streams, then the backend.
 */
#ifndef GVI_RUNTIME_SUBMIT_H
#define GVI_RUNTIME_SUBMIT_H

#include "runtime/handles.h"

/* A vector of a call, with the name that messages give it. */
typedef struct {
    const gv_vec *vec; /* NULL for a variable that is a result for the host */
    const char *name;
} gvi_bound;

static inline gv_status gvi_require_output(gvi_bound out) {
    GVI_TRY(gvi_require(out.vec, out.name));
    if (!out.vec->read_only) return GV_OK;
    return gvi_fail(GV_ERR_INVALID, "%s is read-only; write to another vector, or wrap it with gv_vec_wrap",
                    out.name);
}

gv_status gvi_check_one_device(const gvi_bound *bound, unsigned count, const gvi_bound *leader);

/* Before and after work on `stream` that uses memory of the others. They wait in their turn, so that their
 * later work, and freeing, cannot overtake it. The second passes the work's `status` on. */
gv_status gvi_wait_for_others(gv_stream *stream, gv_stream *const *others, size_t count);
gv_status gvi_let_others_follow(gv_stream *stream, gv_stream *const *others, size_t count, gv_status status);

/* Clears what gv_last_bodies and gv_last_launches give, for a new call to fill. */
gvi_report *gvi_new_report(void);

/* Fills in the call's operands from `bound`, and runs or records it on `stream`. `bound` has an entry for
 * each variable, and then the aliases, whose streams the call is ordered with too. */
gv_status gvi_submit_with_aliases(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                  unsigned alias_count);

static inline gv_status gvi_submit(gv_stream *stream, gvi_call *call, const gvi_bound *bound) {
    return gvi_submit_with_aliases(stream, call, bound, 0);
}

#endif
