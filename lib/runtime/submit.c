#include "runtime/submit.h"

#include <stdalign.h>
#include <stdlib.h>

#include "backend/call.h"
#include "backend/loops.h"
#include "backend/shapes.h"
#include "base/tuning.h"
#include "runtime/fusing.h"
#include "runtime/ordering.h"
#include "runtime/recording.h"
#include "runtime/reports.h"
#include "runtime/stream.h"
#include "runtime/sync.h"

/* A call that is on its way, with its vectors and their other streams. */
typedef struct {
    gv_stream *stream;
    gvi_call *call;
    const gvi_bound *bound;
    unsigned count, other_count;
    gv_stream **others;
    gvi_submission when;
} submission;

/* A recording or a fusing stream may take the call. */
__attribute__((noinline)) static gv_status offer(submission job, bool *is_taken) {
    gv_stream *stream = job.stream;
    gvi_storage *storages[GVI_MAX_VARIABLES];
    gvi_script one = {{job.call, 1}, {storages, 0}, .others = {job.others, job.other_count}};
    for (unsigned i = 0; i < job.count; i++)
        if (job.bound[i].vec) storages[one.storages.count++] = job.bound[i].vec->storage;
    if (stream->recording)
        GVI_TRY(job.call->results || job.call->on_host
                    ? gvi_refuse_recorded(stream, gvi_reason_to_wait(job.call))
                    : gvi_record(stream, &one, is_taken));
    if (*is_taken || job.when == GVI_AT_ONCE) return GV_OK;
    GVI_TRY(gvi_flush_each(job.others, job.other_count));
    GVI_TRY(gvi_offer_call(stream, &one, is_taken));
    if (!*is_taken) gvi_new_report();
    return GV_OK;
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

GVI_INLINE gv_status offer_or_run(submission job) {
    gv_stream *stream = job.stream;
    bool is_taken = false;
    if (stream->recording || stream->fusion || gvi_may_hold_calls(stream) || job.other_count)
        GVI_TRY(offer(job, &is_taken));
    return is_taken ? GV_OK
                    : run_in_order(stream, job.call, job.bound, job.count, job.others, job.other_count);
}

void gvi_list_layouts(gvi_layout *layouts, const gvi_bound *bound, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        layouts[i] = bound[i].vec ? bound[i].vec->view.layout : (gvi_layout){0};
}

/* Its layouts and domains would otherwise take room on the stack of every call. */
__attribute__((noinline)) static gv_status find_domains_and_run(submission job) {
    gvi_call *call = job.call;
    const gvi_bound *bound = job.bound;
    gvi_layout layouts[GVI_MAX_VARIABLES];
    const char *names[GVI_MAX_VARIABLES];
    gvi_queue *queue = job.stream->queue;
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
    gv_status status = offer_or_run(job);
    call->layouts = NULL;
    call->domains = NULL;
    call->names = NULL;
    if (domains != few) free(domains);
    return status;
}

gv_status gvi_submit_with_aliases(gv_stream *stream, gvi_call *call, const gvi_bound *bound,
                                  unsigned alias_count, gvi_submission when) {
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
    const submission job = {stream, call, bound, count, other_count, others, when};
    gv_status status = has_shapes ? find_domains_and_run(job) : offer_or_run(job);
    call->operands = NULL;
    return status;
}

gv_status gvi_submit_parts(gv_stream *stream, gvi_call *call, const gvi_bound *bound, gvi_submission when) {
    enum { MAX_PARTS = 2 * (1 + GVI_MAX_ARITY) };
    gvi_bound split[MAX_PARTS];
    gv_vec parts[MAX_PARTS];
    for (unsigned number = 0; number < call->program->variable_count; bound++) {
        const bool is_complex = call->program->variables[number].imaginary;
        for (unsigned part = 0; part <= is_complex; part++, number++) {
            split[number] = *bound;
            if (!is_complex) continue;
            parts[number] = gvi_complex_part(bound->vec, part);
            split[number].vec = &parts[number];
        }
    }
    return gvi_submit_with_aliases(stream, call, split, 0, when);
}
