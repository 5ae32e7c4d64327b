#include "cuda/run.h"

#include "backend/call.h"
#include "cuda/driver/errors.h"
#include "cuda/driver/graph_resources.h"
#include "cuda/graph/loops.h"
#include "cuda/graph/relaunch.h"
#include "cuda/transfer/copies.h"
#include "cuda/transfer/host_call.h"

typedef struct {
    gvi_gpu_queue *queue;
    gvi_capture capture;
    gvi_dispatch dispatch;
    gvi_choice choice;
    gvi_launch launch;
    gvi_context_guard *guard;
} job;

/* All that can fail for want of memory comes before the first launch, so that such a failure changes nothing.
 */
static gv_status launch_passes(job *work) {
    gvi_gpu_queue *queue = work->queue;
    gvi_launch launch = work->launch;
    if (launch.call->program->loop_count && !gvi_may_relaunch_loops(queue->gpu, launch.call, &work->dispatch))
        return gvi_run_loops(queue, launch, &work->choice, &work->dispatch, work->capture.id, work->guard);
    gvi_launch_list list;
    gvi_start_launches(launch.list = &list, queue);
    gv_status status = gvi_list_call(launch, &work->choice, &work->dispatch);
    if (status == GV_OK) {
        launch.call->report->launches += list.count;
        pthread_mutex_lock(&queue->lock);
        status = work->capture.id
                     ? gvi_launch_on_stream(&list, queue, true)
                     : gvi_launch_or_relaunch(&list, queue, launch.call, &work->choice, launch.signalled);
        pthread_mutex_unlock(&queue->lock);
    }
    gvi_free_launches(&list);
    return status;
}

/* So that other threads can go on queueing while this one waits. */
static gv_status launch_and_unlock(job *work) {
    gvi_range_lock **lock = work->launch.call->lock;
    GVI_TRY(launch_passes(work));
    if (!lock) return GV_OK;
    gvi_unlock_ranges(*lock);
    *lock = NULL;
    return GV_OK;
}

static gv_status results_through_mailbox(job *work, gvi_mailbox *mailbox) {
    gvi_gpu_queue *queue = work->queue;
    const gvi_call *call = work->launch.call;
    const gvi_program *program = call->program;
    /* The signal comes just before the kernel ends, which is too soon for a caller to touch managed memory on
     * some systems. */
    const gvi_pass *last = &program->passes[program->pass_count - 1];
    bool signals = last->reduction_count > 0 && last->kind != GVI_PASS_ROWS && !program->loop_count &&
                   queue->gpu->has_concurrent_managed_access;
    work->launch.results = mailbox->results;
    work->launch.signalled = signals ? mailbox : NULL;
    gv_status status = launch_and_unlock(work);
    if (status == GV_OK)
        status = signals ? gvi_await_signal(queue, mailbox)
                         : GVI_CUDA(queue->gpu, cudaStreamSynchronize(queue->stream));
    if (status != GV_OK) gvi_drain(&queue->base); /* nothing may write to the mailbox later */
    for (unsigned i = 0; i < program->variable_count && status == GV_OK; i++)
        if (program->variables[i].role == GVI_RESULT) call->results[i] = mailbox->results[i];
    gvi_give_back_mailbox(queue, mailbox);
    return status;
}

static gv_status results_through_copy(job *work) {
    const gvi_call *call = work->launch.call;
    size_t bytes = call->program->variable_count * sizeof(gvi_value);
    GVI_TRY(gvi_allocate_on(work->queue, bytes, (void **)&work->launch.results));
    gv_status status = launch_and_unlock(work);
    if (status == GV_OK)
        status =
            gvi_copy_pageable(work->queue, (char *)work->launch.results, (char *)call->results, bytes, false);
    gvi_release_on(work->queue, work->launch.results, bytes);
    return status;
}

static gv_status run_chosen(job *work) {
    gvi_gpu_queue *queue = work->queue;
    const gvi_call *call = work->launch.call;
    _Atomic(gvi_scratch *) *scratch_list = &queue->scratch;
    if (work->capture.id) GVI_TRY(gvi_keep_for_graph(queue, work->capture, call->program, &scratch_list));
    if (work->capture.id && call->program->checks_indices) queue->has_captured_checks = true;
    if (work->dispatch.need_scratch)
        GVI_TRY(gvi_need_scratch(scratch_list, queue, work->capture.id, work->dispatch.scratch_size,
                                 &work->launch.scratch));
    call->report->kernel_kinds |= work->choice.kernel_kinds;
    if (call->on_host)
        return gvi_run_host_call(queue, work->launch, &work->choice, &work->dispatch, work->guard);
    if (!call->results) return launch_passes(work);
    gvi_mailbox *mailbox = gvi_take_mailbox(queue);
    return mailbox ? results_through_mailbox(work, mailbox) : results_through_copy(work);
}

/* It is to be released even if this fails. */
static gv_status choose(job *work, bool is_short_of_memory) {
    gvi_start_dispatch(&work->dispatch, work->queue, work->capture.id ? GVI_CAPTURED : GVI_RUNS);
    work->dispatch.is_short_of_memory = is_short_of_memory;
    GVI_TRY(gvi_choose_kernels(&work->choice, &work->dispatch, work->launch.call));
    return gvi_reserve_overflow(&work->dispatch);
}

static void release_choice(job *work) {
    gvi_release_overflow(&work->dispatch);
    gvi_free_choice(&work->choice);
}

gv_status gvi_gpu_run(gvi_gpu_queue *queue, const gvi_call *call, gvi_context_guard *guard) {
    job work; /* no initialiser, since each part is filled in turn */
    work.queue = queue;
    work.guard = guard;
    work.launch = (gvi_launch){.gpu = queue->gpu, .call = call};
    GVI_TRY(gvi_capture_of(queue, &work.capture));
    if (work.capture.id && (call->results || call->on_host))
        return gvi_refuse_captured(gvi_reason_to_wait(call));
    gv_status status = choose(&work, false);
    if (status == GV_ERR_NO_MEMORY && call->program->loop_count && work.dispatch.workspace_bytes) {
        release_choice(&work);
        status = choose(&work, true);
    }
    if (status == GV_OK) status = run_chosen(&work);
    release_choice(&work);
    return status;
}
