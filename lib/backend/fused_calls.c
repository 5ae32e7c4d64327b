#include "backend/fused_calls.h"

#include "backend/call.h"
#include "backend/saved_call.h"
#include "base/float_mode.h"

void gvi_free_fused_calls(gvi_fused_calls *fused) {
    for (size_t i = 0; i < fused->count; i++)
        if (fused->items[i].part_count > 1) gvi_free_saved_call(&fused->items[i].call);
    free(fused->items);
    *fused = (gvi_fused_calls){0};
}

static gv_status run_call(const gvi_fused_runner *run, gvi_call call) {
    call.report = run->report;
    call.loop_progress = run->loop_progress;
    call.lock = run->lock;
    return run->has_temporaries ? run->queue->backend->run(run->queue, &call) : gvi_run(run->queue, &call);
}

/* The results are in the same order in both programs. */
static gv_status run_as_one(const gvi_fused_runner *run, const gvi_fused_call *fused) {
    const gvi_call *last = &fused->parts[fused->part_count - 1];
    gvi_value results[GVI_MAX_VARIABLES];
    gvi_call call = fused->call;
    if (last->results) call.results = results;
    const gv_status status = run_call(run, call);
    for (unsigned to = 0, from = 0;
         last->results && gvi_has_run(status) && to < last->program->variable_count; to++) {
        if (last->program->variables[to].role != GVI_RESULT) continue;
        while (call.program->variables[from].role != GVI_RESULT) from++;
        last->results[to] = results[from++];
    }
    return status;
}

/* A bad index stops nothing, and is reported at the end. */
static bool goes_on(gv_status *status, gv_status latest) {
    if (latest != GV_OK) *status = latest;
    return gvi_has_run(latest);
}

static gv_status run_one_or_parts(gvi_fused_runner *run, const gvi_fused_call *fused) {
    const gvi_backend *backend = run->queue->backend;
    if (fused->part_count > 1 && (!backend->prefers_fused || backend->prefers_fused(run->queue, fused))) {
        const bool held_lock = run->lock && *run->lock;
        const gv_status status = run_as_one(run, fused);
        if (status != GV_ERR_NO_MEMORY || (held_lock && !*run->lock)) return status;
    }
    gv_status status = GV_OK;
    for (run->failed = fused->parts; run->failed < fused->parts + fused->part_count; run->failed++)
        if (!goes_on(&status, run_call(run, *run->failed))) break;
    return status;
}

static gv_status run_all(gvi_fused_runner *run, const gvi_fused_call *fused, size_t count) {
    const gvi_backend *backend = run->queue->backend;
    gv_status status = GV_OK;
    for (size_t at = 0; at < count;) {
        gvi_batch_outcome batch = {.count = 1};
        run->failed = fused[at].parts;
        if (backend->run_batch && count - at > 1 &&
            gvi_compute_alike(fused[at].call.program, fused[at + 1].call.program))
            GVI_TRY(backend->run_batch(run->queue, fused + at, count - at, run->report, &batch));
        run->has_batches |= batch.is_batch;
        for (const size_t end = at + batch.count; at < end; at++) {
            run->failed = fused[at].parts;
            if (!batch.has_run && !goes_on(&status, run_one_or_parts(run, &fused[at]))) return status;
        }
    }
    return status;
}

gv_status gvi_run_fused_calls(gvi_fused_runner *run, const gvi_fused_calls *fused) {
    gvi_float_mode callers = gvi_enter_float_mode();
    gv_status status = run_all(run, fused->items, fused->count);
    gvi_leave_float_mode(callers);
    return status;
}
