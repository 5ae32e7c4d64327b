#include "api/submit.h"

#include "program/run.h"

GVI_RARE static gv_status compare_devices(const gvi_bound *bound, unsigned count, const gvi_bound *leader) {
    int device = leader->vec->stream->queue->device;
    for (unsigned i = 0; i < count; i++) {
        if (!bound[i].vec || bound[i].vec->stream->queue->device == device) continue;
        return gvi_fail(GV_ERR_INVALID, "%s is on %s, but %s is on %s; move one with gv_copy", bound[i].name,
                        gvi_name_device(bound[i].vec->stream->queue->device).text, leader->name,
                        gvi_name_device(device).text);
    }
    return GV_OK;
}

gv_status gvi_check_one_device(const gvi_bound *bound, unsigned count, const gvi_bound *leader) {
    for (unsigned i = 0; i < count; i++)
        if (bound[i].vec && bound[i].vec->stream != leader->vec->stream)
            return compare_devices(bound, count, leader);
    return GV_OK;
}

/* The other streams wait in their turn, so that their later work, and freeing, cannot overtake the call. */
GVI_RARE static gv_status run_among(gv_stream *stream, gvi_call *call, gv_stream *const *others,
                                    unsigned count) {
    for (unsigned i = 0; i < count; i++) GVI_TRY(gvi_stream_wait(stream, others[i]));
    gv_status status = gvi_run(stream->queue, call);
    for (unsigned i = 0; i < count; i++) {
        gv_status ordered = gvi_stream_follow(others[i], stream);
        if (status == GV_OK) status = ordered;
    }
    return status;
}

GVI_RARE static gv_status start_progress(gv_stream *stream, gvi_call *call, gvi_progress *progress) {
    if (!gvi_progress_of(stream, progress)) return GV_OK;
    for (unsigned i = 0; i < call->program->pass_count; i++)
        if (!call->program->passes[i].single) progress->total += call->length;
    call->progress = progress;
    return gvi_note_progress(progress, 0);
}

static _Thread_local gvi_report last_report;

unsigned gv_last_bodies(void) {
    return last_report.bodies;
}

size_t gv_last_launches(void) {
    return last_report.launches;
}

gv_status gvi_submit(gv_stream *stream, gvi_call *call, const gvi_bound *bound) {
    gvi_operand operands[GVI_MAX_VARIABLES];
    gv_stream *others[GVI_MAX_VARIABLES];
    unsigned other_count = 0;
    for (unsigned i = 0; i < call->program->variable_count; i++) {
        const gv_vec *vec = bound[i].vec;
        if (!vec) continue;
        operands[i] = vec->view.operand;
        call->on_host |= (uint64_t)vec->on_host << i;
        if (vec->stream == stream) continue;
        bool known = false;
        for (unsigned j = 0; j < other_count; j++) known |= others[j] == vec->stream;
        if (!known) others[other_count++] = vec->stream;
    }
    call->operands = operands;
    call->report = &last_report;
    *call->report = (gvi_report){0};
    gvi_progress progress;
    gv_status status = call->on_host ? start_progress(stream, call, &progress) : GV_OK;
    if (status == GV_OK)
        status = other_count ? run_among(stream, call, others, other_count) : gvi_run(stream->queue, call);
    call->operands = NULL;
    call->progress = NULL;
    return status;
}
