#include "runtime/plan.h"
#include "api/checks.h"
#include "runtime/fusing.h"
#include "runtime/recording.h"

static gv_status require_own_stream(const gv_stream *stream) {
    if (stream && !stream->is_default) return GV_OK;
    return gvi_fail(
        GV_ERR_INVALID,
        "stream is the default one, which the whole program shares; record on one from gv_stream_create");
}

gv_status gv_record_begin(gv_stream *stream) {
    gv_status status = require_own_stream(stream);
    if (status == GV_OK) status = gvi_flush(stream);
    return gvi_finish(__func__, status == GV_OK ? gvi_begin_recording(stream) : status);
}

static gv_status end_recording(gv_stream *stream, gv_plan **plan) {
    if (plan) *plan = NULL;
    GVI_TRY(require_own_stream(stream));
    if (plan || !stream->recording) return gvi_make_plan(stream, plan);
    gvi_discard_recording(stream);
    return GV_OK;
}

gv_status gv_record_end(gv_stream *stream, gv_plan **plan) {
    return GVI_TRACED(end_recording(stream, plan));
}

gv_status gv_plan_run(gv_plan *plan) {
    return GVI_TRACED(plan ? gvi_run_plan(plan) : gvi_require(plan, "plan"));
}

static gv_status count(const gv_plan *plan, size_t *calls, size_t *launches) {
    GVI_TRY(gvi_require(plan, "plan"));
    GVI_TRY(gvi_require(calls, "calls"));
    GVI_TRY(gvi_require(launches, "launches"));
    gvi_count_planned(plan, calls, launches);
    return GV_OK;
}

gv_status gv_plan_counts(const gv_plan *plan, size_t *calls, size_t *launches) {
    return gvi_finish(__func__, count(plan, calls, launches));
}

void gv_plan_free(gv_plan *plan) {
    gvi_free_plan(plan);
}
