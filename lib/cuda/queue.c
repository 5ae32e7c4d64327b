#include "cuda/queue.h"

#include "base/clock.h"
#include "cuda/memory.h"

gv_status gvi_open_queue(gvi_gpu_queue *queue) {
    return GVI_CUDA(queue->gpu, cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking));
}

void gvi_close_queue(gvi_gpu_queue *queue) {
    if (queue->scratch) gvi_gpu_release(queue->gpu, queue->stream, queue->scratch);
    if (queue->mailbox) gvi_log_if_failed(GVI_CUDA(queue->gpu, cudaFreeHost(queue->mailbox)));
    if (queue->reached) gvi_log_if_failed(GVI_CUDA(queue->gpu, cudaEventDestroy(queue->reached)));
    gvi_log_if_failed(GVI_CUDA(queue->gpu, cudaStreamDestroy(queue->stream)));
}

gv_status gvi_need_scratch(gvi_gpu_queue *queue) {
    if (queue->scratch) return GV_OK;
    gvi_scratch *scratch;
    GVI_TRY(gvi_gpu_allocate(queue->gpu, queue->stream, sizeof *scratch, (void **)&scratch));
    gv_status status =
        GVI_CUDA(queue->gpu, cudaMemsetAsync(&scratch->partials.finished, 0, sizeof(gvi_u32), queue->stream));
    if (status == GV_OK)
        queue->scratch = scratch;
    else
        gvi_gpu_release(queue->gpu, queue->stream, scratch);
    return status;
}

gv_status gvi_need_mailbox(gvi_gpu_queue *queue) {
    if (queue->mailbox) return GV_OK;
    void *mailbox;
    GVI_TRY_CUDA(queue->gpu, cudaHostAlloc(&mailbox, sizeof(gvi_mailbox), cudaHostAllocMapped));
    queue->mailbox = mailbox;
    queue->mailbox->signal = queue->tickets;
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

gv_status gvi_queue_wait(gvi_queue *queue, gvi_queue *other) {
    gvi_gpu_queue *waiting = gvi_gpu_queue_of(queue), *awaited = gvi_gpu_queue_of(other);
    gvi_visit outer, inner;
    GVI_TRY(gvi_enter_gpu(awaited->gpu, &outer));
    pthread_mutex_lock(&awaited->lock);
    gv_status status = mark_end(awaited);
    if (status == GV_OK) status = gvi_enter_gpu(waiting->gpu, &inner);
    if (status == GV_OK) {
        status = GVI_CUDA(waiting->gpu, cudaStreamWaitEvent(waiting->stream, awaited->reached, 0));
        gvi_leave_gpu(&inner);
    }
    pthread_mutex_unlock(&awaited->lock);
    gvi_leave_gpu(&outer);
    return status;
}
