/* Makes plans of recordings, and runs them. */
#ifndef GVI_RUNTIME_PLAN_H
#define GVI_RUNTIME_PLAN_H

#include "gpuvec.h"

/* Ends the stream's recording. If `plan` is NULL, it only reports how that went. */
gv_status gvi_make_plan(gv_stream *stream, gv_plan **plan);

gv_status gvi_run_plan(gv_plan *plan);
void gvi_free_plan(gv_plan *plan); /* it accepts NULL */

void gvi_count_planned(const gv_plan *plan, size_t *calls, size_t *launches);

#endif
