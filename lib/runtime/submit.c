#include "runtime/submit.h"

#include "backend/call.h"
#include "runtime/ordering.h"
#include "runtime/recording.h"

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

/* A graph runs when its owner likes, so nothing outside it could be ordered with the call. */
gv_status gvi_wait_for_others(gv_stream *stream, gv_stream *const *others, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t own, theirs;
        GVI_TRY(gvi_find_capture(stream, &own));
        GVI_TRY(gvi_find_capture(others[i], &theirs));
        if (own != theirs)
            return gvi_fail(
                GV_ERR_UNSUPPORTED,
                "the call mixes a stream that is being captured into a CUDA graph with one that is not "
                "in that capture; use vectors of one stream, or bring the other in with gv_stream_wait");
        GVI_TRY(gvi_stream_wait(stream, others[i]));
    }
    return GV_OK;
}

gv_status gvi_let_others_follow(gv_stream *stream, gv_stream *const *others, size_t count, gv_status status) {
    for (size_t i = 0; i < count; i++) {
        gv_status ordered = gvi_stream_follow(others[i], stream);
        if (status == GV_OK) status = ordered;
    }
    return status;
}

GVI_RARE static gv_status record(gv_stream *stream, gvi_call *call, const gvi_bound *bound, unsigned count,
                                 gvi_script script, bool *recorded) {
    if (call->results || call->on_host) return gvi_refuse_recorded(stream, gvi_reason_to_wait(call));
    gvi_storage *storages[GVI_MAX_VARIABLES];
    script.storages.items = storages;
    for (unsigned i = 0; i < count; i++)
        if (bound[i].vec) storages[script.storages.count++] = bound[i].vec->storage;
    return gvi_record(stream, &script, recorded);
}

GVI_RARE static gv_status start_progress(gv_stream *stream, gvi_call *call, gvi_reporter *reporter) {
    if (!gvi_progress_of(stream, reporter)) return GV_OK;
    gvi_progress *progress = &reporter->progress;
    for (unsigned i = 0; i < call->program->pass_count; i++)
        if (call->program->passes[i].kind != GVI_PASS_SINGLE) progress->total += call->length;
    call->progress = progress;
    return gvi_note_progress(progress, 0);
}

GVI_RARE static gv_status run_among(gv_stream *stream, gvi_call *call, gv_stream *const *others,
                                    unsigned count) {
    GVI_TRY(gvi_wait_for_others(stream, others, count));
    gvi_reporter reporter;
    gvi_report own = {0}, *last = call->report; /* which a callback's calls would overwrite */
    call->report = &own;
    gv_status status = call->on_host ? start_progress(stream, call, &reporter) : GV_OK;
    if (status == GV_OK) status = gvi_run(stream->queue, call);
    call->progress = NULL;
    call->report = last;
    *last = own;
    return gvi_let_others_follow(stream, others, count, status);
}

static gv_status run(gv_stream *stream, gvi_call *call, gv_stream *const *others, unsigned other_count) {
    return other_count || call->on_host ? run_among(stream, call, others, other_count)
                                        : gvi_run(stream->queue, call);
}

/* An alias is the same view as a variable, so it adds only its stream. */
__attribute__((noinline)) static gv_status lock_vectors_and_run(gv_stream *stream, gvi_call *call,
                                                                const gvi_bound *bound, unsigned count,
                                                                gv_stream *const *others,
                                                                unsigned other_count) {
    gvi_footprint footprint;
    gvi_clear_footprint(&footprint);
    footprint.groups[footprint.group_count++] = gvi_add_stream(&footprint.ranges, stream);
    for (unsigned i = 0; i < count; i++)
        if (bound[i].vec)
            gvi_add_vector(&footprint, bound[i].vec,
                           i < call->program->variable_count && call->program->variables[i].written);
    gvi_range_lock *lock = gvi_lock_footprint(&footprint);
    gv_status status = run(stream, call, others, other_count);
    gvi_unlock_ranges(lock);
    return status;
}

static gv_status run_in_order(gv_stream *stream, gvi_call *call, const gvi_bound *bound, unsigned count,
                              gv_stream *const *others, unsigned other_count) {
    if (!gvi_is_cpu(stream)) return run(stream, call, others, other_count);
    gvi_range_lock *lock;
    if (other_count || call->on_host || call->length > GVI_BRIEF_LENGTH ||
        !gvi_try_lock_group(&lock, &stream->callers))
        return lock_vectors_and_run(stream, call, bound, count, others, other_count);
    gv_status status = gvi_run(stream->queue, call);
    gvi_unlock_ranges(lock);
    return status;
}

static _Thread_local gvi_report last_report;

gvi_report *gvi_new_report(void) {
    last_report = (gvi_report){0};
    return &last_report;
}

unsigned gv_last_bodies(void) {
    return last_report.kernel_kinds;
}

size_t gv_last_launches(void) {
    return last_report.launches;
}

gv_status gvi_submit_with_aliases(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                  unsigned alias_count) {
    gvi_operand operands[GVI_MAX_VARIABLES];
    gv_stream *others[GVI_MAX_VARIABLES];
    unsigned other_count = 0, count = call->program->variable_count + alias_count;
    for (unsigned i = 0; i < count; i++) {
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
    call->report = gvi_new_report();
    bool recorded = false;
    gv_status status = GV_OK;
    if (stream->recording)
        status = record(stream, call, bound, count,
                        (gvi_script){.calls = {call, 1}, .others = {others, other_count}}, &recorded);
    if (status == GV_OK && !recorded) status = run_in_order(stream, call, bound, count, others, other_count);
    call->operands = NULL;
    return status;
}
