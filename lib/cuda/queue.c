#include "cuda/queue.h"

#include "base/clock.h"
#include "cuda/capture.h"
#include "cuda/memory.h"
#include "cuda/retire.h"
#include "cuda/staging.h"

static gv_status adopt_stream(gvi_gpu_queue *queue, cudaStream_t stream) {
    if (stream == cudaStreamPerThread)
        return gvi_fail(GV_ERR_UNSUPPORTED,
                        "cuda_stream is cudaStreamPerThread, which is another stream on each thread; "
                        "wrap one from cudaStreamCreate");
    CUcontext context;
    GVI_TRY_CUDA(queue->gpu, gvi_driver.cuStreamGetCtx(stream, &context));
    if (context != queue->gpu->context)
        return gvi_fail(GV_ERR_INVALID,
                        "cuda_stream does not belong to GPU %d, or not to its primary context",
                        queue->gpu->number);
    queue->stream = stream ? stream : cudaStreamLegacy;
    queue->exposed = queue->is_wrapped = true;
    return GV_OK;
}

static gv_status create_stream(gvi_gpu_queue *queue, int priority) {
    return GVI_CUDA(queue->gpu,
                    cudaStreamCreateWithPriority(&queue->stream, cudaStreamNonBlocking, priority));
}

gv_status gvi_open_queue(gvi_gpu_queue *queue, gvi_queue_options options) {
    gvi_gpu *gpu = queue->gpu;
    GVI_TRY(options.wraps ? adopt_stream(queue, options.native) : create_stream(queue, options.priority));
    pthread_mutex_lock(&gpu->lock);
    queue->id = ++gpu->queues_opened;
    queue->next = gpu->queues;
    gpu->queues = queue;
    pthread_mutex_unlock(&gpu->lock);
    return GV_OK;
}

void gvi_unlist_queue(gvi_gpu_queue *queue, bool is_visited) {
    gvi_gpu *gpu = queue->gpu;
    pthread_mutex_lock(&gpu->lock);
    if (is_visited) gvi_log_if_failed(gvi_gather_queue(queue, &(bool){false})); /* its work outlives it */
    gvi_gpu_queue **link = &gpu->queues;
    while (*link != queue) link = &(*link)->next;
    *link = queue->next;
    if (queue->mailbox && !gvi_was_reset(gpu)) {
        queue->mailbox->next = gpu->spare_mailboxes;
        gpu->spare_mailboxes = queue->mailbox;
    }
    pthread_mutex_unlock(&gpu->lock);
}

void gvi_close_queue(gvi_gpu_queue *queue) {
    if (queue->scratch) gvi_release_on(queue, queue->scratch);
    if (queue->reached) GVI_CLEAN_UP(queue->gpu, cudaEventDestroy(queue->reached));
    if (!queue->is_wrapped) GVI_CLEAN_UP(queue->gpu, cudaStreamDestroy(queue->stream));
}

gv_status gvi_new_scratch(gvi_gpu *gpu, cudaStream_t stream, gvi_scratch **scratch) {
    gvi_scratch *made;
    GVI_TRY(gvi_gpu_allocate(gpu, stream, sizeof *made, (void **)&made));
    gv_status status = GVI_CUDA(gpu, cudaMemsetAsync(&made->partials.finished, 0, sizeof(gvi_u32), stream));
    if (status == GV_OK)
        *scratch = made;
    else
        gvi_gpu_release(gpu, stream, made);
    return status;
}

gv_status gvi_need_scratch(gvi_gpu_queue *queue) {
    return queue->scratch ? GV_OK : gvi_new_scratch(queue->gpu, queue->stream, &queue->scratch);
}

/* Mailboxes are handed on rather than freed, since freeing pinned memory waits for the whole device. */
gv_status gvi_need_mailbox(gvi_gpu_queue *queue) {
    if (queue->mailbox) return GV_OK;
    gvi_gpu *gpu = queue->gpu;
    pthread_mutex_lock(&gpu->lock);
    gvi_mailbox *mailbox = gpu->spare_mailboxes;
    if (mailbox) gpu->spare_mailboxes = mailbox->next;
    pthread_mutex_unlock(&gpu->lock);
    if (!mailbox) GVI_TRY(gvi_pin(gpu, sizeof *mailbox, (void **)&mailbox));
    mailbox->signal = queue->tickets;
    queue->mailbox = mailbox;
    return GV_OK;
}

/* Watching the mailbox is a few microseconds quicker than asking CUDA, which is left to notice failures. */
gv_status gvi_await_signal(gvi_gpu_queue *queue) {
    enum { SPIN_NANOSECONDS = 1000000 };
    for (int64_t until = gvi_nanoseconds() + SPIN_NANOSECONDS; gvi_nanoseconds() < until; gvi_pause())
        if (queue->mailbox->signal == queue->tickets) return GV_OK;
    return GVI_CUDA(queue->gpu, cudaStreamSynchronize(queue->stream));
}

static gv_status mark_end(gvi_gpu_queue *queue) {
    if (!queue->reached) {
        cudaEvent_t event;
        GVI_TRY_CUDA(queue->gpu, cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        queue->reached = event;
    }
    return GVI_CUDA(queue->gpu, cudaEventRecord(queue->reached, queue->stream));
}

/* A stream that waits for a captured one joins its capture. CUDA allows no other order across a capture's
 * edge. */
static gv_status wait_for_end(gvi_gpu *gpu, cudaStream_t stream, bool may_be_captured,
                              const gvi_gpu_queue *awaited, gvi_capture theirs) {
    gvi_capture own = {0};
    if (may_be_captured) GVI_TRY(gvi_capture_of_stream(gpu, stream, &own));
    if (own.id != theirs.id && (own.id || stream == cudaStreamLegacy))
        return gvi_fail(GV_ERR_UNSUPPORTED,
                        "one stream is being captured into a CUDA graph that the other is no part of, "
                        "so they cannot be ordered; do that before the capture");
    return GVI_CUDA(gpu, cudaStreamWaitEvent(stream, awaited->reached, 0));
}

gv_status gvi_stream_awaits(gvi_gpu *gpu, cudaStream_t stream, atomic_bool *exposed, gvi_gpu_queue *awaited) {
    gvi_visit outer, inner;
    gvi_capture theirs;
    GVI_TRY(gvi_enter_gpu(awaited->gpu, &outer));
    pthread_mutex_lock(&awaited->lock);
    gv_status status = gvi_capture_of(awaited, &theirs);
    if (status == GV_OK && theirs.id && !theirs.graph) status = gvi_refuse_captured("be waited for");
    if (status == GV_OK) status = mark_end(awaited);
    if (status == GV_OK) status = gvi_enter_gpu(gpu, &inner);
    if (status == GV_OK) {
        if (theirs.id) *exposed = true;
        status = wait_for_end(gpu, stream, *exposed, awaited, theirs);
        gvi_leave_gpu(&inner);
    }
    pthread_mutex_unlock(&awaited->lock);
    gvi_leave_gpu(&outer);
    return status;
}
