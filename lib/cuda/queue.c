#include "cuda/queue.h"

gv_status gvi_open_queue(gvi_gpu_queue *queue) {
    return GVI_CUDA(queue->gpu, cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking));
}

void gvi_close_queue(gvi_gpu_queue *queue) {
    if (queue->reached) gvi_log_if_failed(GVI_CUDA(queue->gpu, cudaEventDestroy(queue->reached)));
    gvi_log_if_failed(GVI_CUDA(queue->gpu, cudaStreamDestroy(queue->stream)));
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
