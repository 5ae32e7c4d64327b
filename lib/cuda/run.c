#include "cuda/run.h"

#include "cuda/copies.h"
#include "cuda/host_call.h"

/* All that can fail for want of memory comes before the first launch, so that such a failure changes nothing.
 */
static gv_status launch_passes(gvi_gpu_queue *queue, const gvi_call *call, const gvi_bodies *bodies) {
    bool mails = call->results && gvi_need_mailbox(queue) == GV_OK;
    if (bodies->need_scratch || (call->results && !mails)) GVI_TRY(gvi_need_scratch(queue));
    const gvi_program *program = call->program;
    gvi_launch launch = {.queue = queue, .call = call, .scratch = queue->scratch};
    for (unsigned i = 0; i < program->pass_count; i++) {
        launch.pass = &program->passes[i];
        launch.signals = mails && i + 1 == program->pass_count && launch.pass->reduction_count > 0;
        queue->tickets += launch.signals;
        GVI_TRY(gvi_launch_pass(&launch, bodies));
    }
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

gv_status gvi_gpu_run(gvi_gpu_queue *queue, const gvi_call *call) {
    gvi_bodies bodies;
    gv_status status = gvi_choose_bodies(&bodies, queue, call);
    if (status == GV_OK && call->on_host) {
        status = gvi_run_host_call(queue, call, &bodies);
    } else if (status == GV_OK) {
        pthread_mutex_lock(&queue->lock);
        status = launch_passes(queue, call, &bodies);
        pthread_mutex_unlock(&queue->lock);
    }
    gvi_release_bodies(&bodies, queue);
    return status;
}
