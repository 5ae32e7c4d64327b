/* What many public functions check, and how they end. */
#ifndef GVI_API_CHECKS_H
#define GVI_API_CHECKS_H

#include "base/trace.h"
#include "runtime/submit.h"

/* gvi_finish for a public function that does work, which a profiler then shows under its name. */
#define GVI_TRACED(work) GVI_TRACED_AS(__func__, work)
#define GVI_TRACED_AS(name, work) (gvi_begin_range(name), gvi_end_range(gvi_finish(__func__, work)))

GVI_RARE gv_status gvi_refuse_read_only(gvi_bound out);

static inline gv_status gvi_require_output(gvi_bound out) {
    GVI_TRY(gvi_require(out.vec, out.name));
    return out.vec->read_only ? gvi_refuse_read_only(out) : GV_OK;
}

gv_status gvi_check_one_device(const gvi_bound *bound, unsigned count, const gvi_bound *leader);

/* Checks a shape of the user's, and gives it contiguous steps. */
gv_status gvi_read_shape(gvi_layout *layout, gv_dtype dtype, int rank, const size_t *shape);

#endif
