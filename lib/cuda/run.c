#include "cuda/run.h"

#include "base/jit_mode.h"
#include "cuda/capture.h"
#include "cuda/copies.h"
#include "cuda/host_call.h"
#include "cuda/relaunch.h"
#include "program/run.h"

/* All that can fail for want of memory comes before the first launch, so that such a failure changes nothing.
 */
static gv_status launch_passes(gvi_gpu_queue *queue, const gvi_call *call, const gvi_bodies *bodies) {
    bool mails = call->results && gvi_need_mailbox(queue) == GV_OK;
    if (bodies->need_scratch || (call->results && !mails)) GVI_TRY(gvi_need_scratch(queue));
    const gvi_program *program = call->program;
    gvi_launch launch = {queue, call, .scratch = queue->scratch,
                         .signals = mails && program->passes[program->pass_count - 1].reduction_count > 0};
    queue->tickets += launch.signals;
    GVI_TRY(gvi_launch_or_relaunch(&launch, bodies));
    if (!call->results) return GV_OK;
    if (!mails)
        return gvi_copy_pageable(queue, (char *)queue->scratch->results, (char *)call->results,
                                 program->variable_count * sizeof(gvi_value), false);
    GVI_TRY(launch.signals ? gvi_await_signal(queue)
                           : GVI_CUDA(queue->gpu, cudaStreamSynchronize(queue->stream)));
    for (unsigned i = 0; i < program->variable_count; i++)
        if (program->variables[i].role == GVI_RESULT) call->results[i] = queue->mailbox->results[i];
    return GV_OK;
}

static gv_status capture_passes(gvi_gpu_queue *queue, const gvi_call *call, const gvi_bodies *bodies,
                                gvi_capture capture) {
    gvi_launch launch = {.queue = queue, .call = call};
    GVI_TRY(gvi_keep_for_graph(queue, capture, call->program, bodies->need_scratch ? &launch.scratch : NULL));
    return gvi_launch_each_pass(launch, bodies);
}

static gv_status run_with(gvi_bodies *bodies, gvi_gpu_queue *queue, const gvi_call *call, gvi_visit *visit) {
    gvi_capture capture;
    GVI_TRY(gvi_capture_of(queue, &capture));
    if (capture.id && (call->results || call->on_host)) return gvi_refuse_captured(gvi_reason_to_wait(call));
    GVI_TRY(gvi_choose_bodies(bodies, queue, call, capture.id ? GVI_CAPTURED : GVI_RUNS));
    GVI_TRY(gvi_reserve_bodies(bodies, queue));
    if (call->on_host) return gvi_run_host_call(queue, call, bodies, visit);
    pthread_mutex_lock(&queue->lock);
    gv_status status =
        capture.id ? capture_passes(queue, call, bodies, capture) : launch_passes(queue, call, bodies);
    if (status != GV_OK && call->results)
        gvi_drain(&queue->base); /* nothing may write to the mailbox later */
    pthread_mutex_unlock(&queue->lock);
    return status;
}

gv_status gvi_gpu_run(gvi_gpu_queue *queue, const gvi_call *call, gvi_visit *visit) {
    gvi_bodies bodies = {.mode = gvi_jit_mode()};
    gv_status status = run_with(&bodies, queue, call, visit);
    gvi_release_bodies(&bodies, queue);
    return status;
}
