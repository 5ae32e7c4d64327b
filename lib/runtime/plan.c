/* Makes plans of recordings, and runs them. */
#include "backend/saved_call.h"
#include "runtime/ordering.h"
#include "runtime/recording.h"
#include "runtime/submit.h"

/* All that a plan on the CPU uses. It is locked for the whole run, as a graph is one item in its stream. */
typedef struct {
    gvi_ranges ranges;
    size_t group_count;
    gvi_lock_group *groups[];
} footprint;

struct gv_plan {
    gv_stream *stream;
    gvi_script script;
    gv_vec *temporaries;
    void *quick;     /* the backend's own form, or NULL */
    footprint *uses; /* NULL on a GPU */
};

static gv_status require_own_stream(const gv_stream *stream) {
    if (stream && !stream->is_default) return GV_OK;
    return gvi_fail(
        GV_ERR_INVALID,
        "stream is the default one, which the whole program shares; record on one from gv_stream_create");
}

gv_status gv_record_begin(gv_stream *stream) {
    gv_status status = require_own_stream(stream);
    return gvi_finish(__func__, status == GV_OK ? gvi_begin_recording(stream) : status);
}

void gv_plan_free(gv_plan *plan) {
    if (!plan) return;
    gvi_queue *queue = plan->stream->queue;
    if (plan->quick) queue->backend->destroy_plan(queue, plan->quick);
    gv_vec_free(plan->temporaries);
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
            gvi_place place = call->program->variables[j];
            gvi_operand operand = call->operands[j];
            gvi_add_view(&uses->ranges, &(gvi_view){operand, operand.stride ? call->length : 1, place.dtype},
                         place.written);
        }
    }
    return GV_OK;
}

static gv_status complete(gv_plan *plan) {
    gvi_call *calls = plan->script.calls.items;
    size_t count = plan->script.calls.count, most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t bytes = gvi_place_temporaries(&calls[i], NULL);
        if (bytes > most) most = bytes;
    }
    if (most > 0) GVI_TRY(gvi_vec_create(&plan->temporaries, plan->stream, GV_U8, most));
    for (size_t i = 0; i < count; i++) gvi_place_temporaries(&calls[i], gv_vec_data(plan->temporaries));
    if (gvi_is_cpu(plan->stream)) GVI_TRY(find_footprint(plan));
    gvi_queue *queue = plan->stream->queue;
    return queue->backend->create_plan ? queue->backend->create_plan(queue, calls, count, &plan->quick)
                                       : GV_OK;
}

static gv_status end_recording(gv_stream *stream, gv_plan **plan) {
    if (plan) *plan = NULL;
    GVI_TRY(require_own_stream(stream));
    bool discards = !plan && stream->recording;
    gvi_script script;
    gv_status status = gvi_end_recording(stream, &script);
    gv_plan *made = status == GV_OK && plan ? malloc(sizeof *made) : NULL;
    if (!made) {
        gvi_free_script(&script);
        return discards ? GV_OK : status != GV_OK ? status : gvi_out_of_host_memory(sizeof *made, "a plan");
    }
    gvi_stream_retain(stream);
    *made = (gv_plan){.stream = stream, .script = script};
    status = complete(made);
    if (status == GV_OK)
        *plan = made;
    else
        gv_plan_free(made);
    return status;
}

gv_status gv_record_end(gv_stream *stream, gv_plan **plan) {
    return GVI_TRACED(end_recording(stream, plan));
}

/* CUDA cannot capture the launch of a graph, so then the calls are made one by one, as on the CPU. */
static gv_status launch(const gv_plan *plan) {
    gvi_queue *queue = plan->stream->queue;
    uint64_t capture;
    GVI_TRY(gvi_find_capture(plan->stream, &capture));
    if (plan->quick && !capture) return queue->backend->run_plan(queue, plan->quick, gvi_new_report());
    return gvi_run_saved_calls(queue, plan->script.calls.items, plan->script.calls.count, gvi_new_report());
}

static gv_status launch_among_others(const gv_plan *plan) {
    GVI_TRY(gvi_wait_for_others(plan->stream, plan->script.others.items, plan->script.others.count));
    return gvi_let_others_follow(plan->stream, plan->script.others.items, plan->script.others.count,
                                 launch(plan));
}

static gv_status run(gv_plan *plan) {
    GVI_TRY(gvi_require(plan, "plan"));
    bool recorded = false;
    if (plan->stream->recording) GVI_TRY(gvi_record(plan->stream, &plan->script, &recorded));
    if (recorded) return GV_OK;
    const footprint *uses = plan->uses;
    gvi_range_lock *lock = uses ? gvi_lock_ranges(&uses->ranges, uses->groups, uses->group_count) : NULL;
    gv_status status = launch_among_others(plan);
    gvi_unlock_ranges(lock);
    return status;
}

gv_status gv_plan_run(gv_plan *plan) {
    return GVI_TRACED(run(plan));
}
