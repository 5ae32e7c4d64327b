#include "runtime/submit.h"

#include <stdalign.h>
#include <stdlib.h>

#include "backend/call.h"
#include "backend/loops.h"
#include "backend/shapes.h"
#include "base/tuning.h"
#include "runtime/ordering.h"
#include "runtime/recording.h"
#include "runtime/stream.h"
#include "runtime/sync.h"

GVI_RARE static gv_status record(gv_stream *stream, gvi_call *call, const gvi_bound *bound, unsigned count,
                                 gvi_script script, bool *recorded) {
    if (call->results || call->on_host) return gvi_refuse_recorded(stream, gvi_reason_to_wait(call));
    gvi_storage *storages[GVI_MAX_VARIABLES];
    script.storages.items = storages;
    for (unsigned i = 0; i < count; i++)
        if (bound[i].vec) storages[script.storages.count++] = bound[i].vec->storage;
    return gvi_record(stream, &script, recorded);
}

/* Whether it reports its progress. */
static bool is_long(const gvi_call *call) {
    return call->on_host || call->program->loop_count;
}

GVI_RARE static gv_status start_progress(gv_stream *stream, gvi_call *call, gvi_reporter *reporter) {
    if (!gvi_progress_of(stream, reporter)) return GV_OK;
    gvi_progress *progress = &reporter->progress;
    if (call->program->loop_count) {
        gvi_add_rounds(call->loop_progress = progress, call);
        return gvi_note_progress(progress, 0);
    }
    for (unsigned i = 0; i < call->program->pass_count; i++)
        if (call->program->passes[i].kind != GVI_PASS_SINGLE)
            progress->total += gvi_pass_length(call, &call->program->passes[i]);
    call->progress = progress;
    return gvi_note_progress(progress, 0);
}

GVI_RARE static gv_status run_among(gv_stream *stream, gvi_call *call, gv_stream *const *others,
                                    unsigned count) {
    GVI_TRY(gvi_wait_for_others(stream, others, count));
    gvi_reporter reporter;
    gvi_report own = {0}, *last = call->report; /* which a callback's calls would overwrite */
    call->report = &own;
    gv_status status = is_long(call) ? start_progress(stream, call, &reporter) : GV_OK;
    if (status == GV_OK) status = gvi_run(stream->queue, call);
    call->progress = call->loop_progress = NULL;
    call->report = last;
    *last = own;
    return gvi_let_others_follow(stream, others, count, status);
}

static gv_status run(gv_stream *stream, gvi_call *call, gv_stream *const *others, unsigned other_count) {
    return other_count || is_long(call) ? run_among(stream, call, others, other_count)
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
    if (other_count || is_long(call) || call->length > GVI_BRIEF_LENGTH || call->program->has_loops ||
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

gvi_report gvi_last_report(void) {
    return last_report;
}

GVI_INLINE gv_status record_or_run(gv_stream *stream, gvi_call *call, const gvi_bound *bound, unsigned count,
                                   gv_stream **others, unsigned other_count) {
    bool recorded = false;
    if (stream->recording)
        GVI_TRY(record(stream, call, bound, count,
                       (gvi_script){.calls = {call, 1}, .others = {others, other_count}}, &recorded));
    return recorded ? GV_OK : run_in_order(stream, call, bound, count, others, other_count);
}

void gvi_list_layouts(gvi_layout *layouts, const gvi_bound *bound, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        layouts[i] = bound[i].vec ? bound[i].vec->view.layout : (gvi_layout){0};
}

/* Its layouts and domains would otherwise take room on the stack of every call. */
__attribute__((noinline)) static gv_status find_domains_and_run(gv_stream *stream, gvi_call *call,
                                                                const gvi_bound *bound, unsigned count,
                                                                gv_stream **others, unsigned other_count) {
    gvi_layout layouts[GVI_MAX_VARIABLES];
    const char *names[GVI_MAX_VARIABLES];
    gvi_queue *queue = stream->queue;
    if (call->program->checks_indices && !queue->bad_index && queue->backend->watch_indices)
        GVI_TRY(queue->backend->watch_indices(queue));
    call->bad_index = queue->bad_index;
    alignas(gvi_domain) char few[4096];
    size_t bytes = gvi_domain_bytes(call->program);
    char *domains = bytes <= sizeof few ? few : malloc(bytes);
    if (!domains) return gvi_out_of_host_memory(bytes, "a call's shapes");
    gvi_list_layouts(layouts, bound, call->program->variable_count);
    for (unsigned i = 0; i < call->program->variable_count; i++) names[i] = bound[i].name;
    call->names = names;
    call->layouts = layouts;
    gvi_find_domains(call, domains);
    gv_status status = record_or_run(stream, call, bound, count, others, other_count);
    call->layouts = NULL;
    call->domains = NULL;
    call->names = NULL;
    if (domains != few) free(domains);
    return status;
}

gv_status gvi_submit_with_aliases(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                  unsigned alias_count) {
    gvi_operand operands[GVI_MAX_VARIABLES];
    gv_stream *others[GVI_MAX_VARIABLES];
    unsigned other_count = 0, count = call->program->variable_count + alias_count;
    bool has_shapes = call->program->has_shapes;
    for (unsigned i = 0; i < count; i++) {
        const gv_vec *vec = bound[i].vec;
        if (!vec) continue;
        operands[i] = vec->view.operand;
        has_shapes |= vec->view.layout.rank > 1;
        call->on_host |= (uint64_t)vec->on_host << i;
        if (vec->stream == stream) continue;
        bool known = false;
        for (unsigned j = 0; j < other_count; j++) known |= others[j] == vec->stream;
        if (!known) others[other_count++] = vec->stream;
    }
    call->operands = operands;
    call->report = gvi_new_report();
    gv_status status = has_shapes ? find_domains_and_run(stream, call, bound, count, others, other_count)
                                  : record_or_run(stream, call, bound, count, others, other_count);
    call->operands = NULL;
    return status;
}
