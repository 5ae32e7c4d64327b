#include "runtime/plan.h"

#include "backend/loops.h"
#include "backend/saved_call.h"
#include "fusion/fuse.h"
#include "runtime/fusing.h"
#include "runtime/ordering.h"
#include "runtime/recording.h"
#include "runtime/reports.h"
#include "runtime/stream.h"
#include "runtime/sync.h"
#include "runtime/vector.h"

/* All that a plan on the CPU uses. It is locked for the whole run, as a graph is one item in its stream. */
typedef struct {
    gvi_ranges ranges;
    size_t group_count;
    gvi_lock_group *groups[];
} footprint;

struct gv_plan {
    gv_stream *stream;
    gvi_script script;
    gvi_fused_calls fused;
    gv_vec *temporaries;
    void *quick;     /* the backend's own form, or NULL */
    footprint *uses; /* NULL on a GPU */
};

void gvi_free_plan(gv_plan *plan) {
    if (!plan) return;
    gvi_queue *queue = plan->stream->queue;
    if (plan->quick) queue->backend->destroy_plan(queue, plan->quick);
    gvi_vec_free(plan->temporaries);
    gvi_free_fused_calls(&plan->fused);
    gvi_free_script(&plan->script);
    gvi_stream_release(plan->stream);
    free(plan->uses);
    free(plan);
}

static gv_status find_footprint(gv_plan *plan) {
    const gvi_script *script = &plan->script;
    size_t bytes = sizeof(footprint) + (1 + script->others.count) * sizeof(gvi_lock_group *);
    footprint *uses = plan->uses = calloc(1, bytes);
    if (!uses) return gvi_out_of_host_memory(bytes, "a plan");
    uses->groups[uses->group_count++] = gvi_add_stream(&uses->ranges, plan->stream);
    for (size_t i = 0; i < script->others.count; i++)
        if (gvi_is_cpu(script->others.items[i]))
            uses->groups[uses->group_count++] = gvi_add_stream(&uses->ranges, script->others.items[i]);
    if (plan->temporaries) gvi_add_view(&uses->ranges, &plan->temporaries->view, true);
    for (size_t i = 0; i < script->calls.count; i++) {
        const gvi_call *call = &script->calls.items[i];
        for (unsigned j = 0; j < call->program->variable_count; j++) {
            gvi_view view = gvi_view_of(call, j);
            gvi_add_view(&uses->ranges, &view, call->program->variables[j].written);
        }
    }
    return GV_OK;
}

/* Gives the most bytes that any one call needs. A fused call may give way to its parts. */
static size_t place_temporaries(const gv_plan *plan, char *memory) {
    size_t most = 0;
    for (size_t i = 0; i < plan->fused.count; i++)
        most = GVI_MAX(most, gvi_place_temporaries(&plan->fused.items[i].call, memory));
    for (size_t i = 0; i < plan->script.calls.count; i++)
        most = GVI_MAX(most, gvi_place_temporaries(&plan->script.calls.items[i], memory));
    return most;
}

static gv_status make_temporaries(gv_plan *plan) {
    const size_t bytes = place_temporaries(plan, NULL);
    if (bytes == 0) return GV_OK;
    GVI_TRY(gvi_vec_create(&plan->temporaries, plan->stream, GV_U8, bytes));
    place_temporaries(plan, plan->temporaries->view.operand.data);
    return GV_OK;
}

static gv_status complete(gv_plan *plan) {
    GVI_TRY(gvi_fuse_script(&plan->fused, &plan->script, plan->stream, true));
    if (make_temporaries(plan) != GV_OK) { /* fused calls may keep more between their passes */
        gvi_free_fused_calls(&plan->fused);
        GVI_TRY(gvi_list_unfused(&plan->fused, plan->script.calls.items, plan->script.calls.count));
        GVI_TRY(make_temporaries(plan));
    }
    if (gvi_is_cpu(plan->stream)) GVI_TRY(find_footprint(plan));
    gvi_queue *queue = plan->stream->queue;
    return queue->backend->create_plan
               ? queue->backend->create_plan(queue, plan->fused.items, plan->fused.count, &plan->quick)
               : GV_OK;
}

gv_status gvi_make_plan(gv_stream *stream, gv_plan **plan) {
    gvi_script script;
    gv_status status = gvi_end_recording(stream, &script);
    gv_plan *made = status == GV_OK && plan ? malloc(sizeof *made) : NULL;
    if (!made) {
        gvi_free_script(&script);
        return status != GV_OK || !plan ? status : gvi_out_of_host_memory(sizeof *made, "a plan");
    }
    gvi_stream_retain(stream);
    *made = (gv_plan){.stream = stream, .script = script};
    status = complete(made);
    if (status == GV_OK)
        *plan = made;
    else
        gvi_free_plan(made);
    return status;
}

static gv_status run_calls(const gv_plan *plan) {
    const gvi_call *calls = plan->script.calls.items;
    gvi_reporter reporter;
    gvi_progress *progress = gvi_progress_of(plan->stream, &reporter) ? &reporter.progress : NULL;
    for (size_t i = 0; i < plan->script.calls.count && progress; i++) gvi_add_rounds(progress, &calls[i]);
    if (progress && progress->total > 0) GVI_TRY(gvi_note_progress(progress, 0));
    gvi_report own = {0}; /* a callback's calls would overwrite the thread's */
    gv_status status = gvi_run_fused_calls(
        &(gvi_fused_runner){plan->stream->queue, true, progress, .report = &own}, &plan->fused);
    *gvi_new_report() = own;
    return status;
}

/* CUDA cannot capture the launch of a graph, so then the calls are made one by one, as on the CPU. */
static gv_status launch(const gv_plan *plan) {
    gvi_queue *queue = plan->stream->queue;
    uint64_t capture;
    GVI_TRY(gvi_find_capture(plan->stream, &capture));
    if (plan->quick && !capture) return queue->backend->run_plan(queue, plan->quick, gvi_new_report());
    return run_calls(plan);
}

static gv_status launch_among_others(const gv_plan *plan) {
    GVI_TRY(gvi_wait_for_others(plan->stream, plan->script.others.items, plan->script.others.count));
    return gvi_let_others_follow(plan->stream, plan->script.others.items, plan->script.others.count,
                                 launch(plan));
}

gv_status gvi_run_plan(gv_plan *plan) {
    bool recorded = false;
    if (plan->stream->recording) GVI_TRY(gvi_record(plan->stream, &plan->script, &recorded));
    if (recorded) return GV_OK;
    GVI_TRY(gvi_flush(plan->stream));
    GVI_TRY(gvi_flush_each(plan->script.others.items, plan->script.others.count));
    const footprint *uses = plan->uses;
    gvi_range_lock *lock = uses ? gvi_lock_ranges(&uses->ranges, uses->groups, uses->group_count) : NULL;
    gv_status status = launch_among_others(plan);
    gvi_unlock_ranges(lock);
    return status;
}

void gvi_count_planned(const gv_plan *plan, size_t *calls, size_t *launches) {
    *calls = plan->script.calls.count;
    *launches = plan->quick ? plan->stream->queue->backend->count_launches(plan->quick) : 0;
    for (size_t i = 0; i < plan->fused.count && !plan->quick; i++)
        *launches += plan->fused.items[i].call.program->pass_count;
}
