/* What many public functions check, and how they end. */
#ifndef GVI_API_CHECKS_H
#define GVI_API_CHECKS_H

#include "base/trace.h"
#include "runtime/submit.h"

/* gvi_finish for a public function that does work, which a profiler then shows under its name. */
#define GVI_TRACED(work) GVI_TRACED_AS(__func__, work)
#define GVI_TRACED_AS(name, work) (gvi_begin_range(name), gvi_end_range(gvi_finish(__func__, work)))

static inline gv_status gvi_require_output(gvi_bound out) {
    GVI_TRY(gvi_require(out.vec, out.name));
    if (!out.vec->read_only) return GV_OK;
    return gvi_fail(GV_ERR_INVALID, "%s is read-only; write to another vector, or wrap it with gv_vec_wrap",
                    out.name);
}

gv_status gvi_check_one_device(const gvi_bound *bound, unsigned count, const gvi_bound *leader);

#endif
