#include "cuda/driver/queue.h"

#include "base/log.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/capture.h"
#include "cuda/driver/context.h"
#include "cuda/driver/graph_resources.h"
#include "cuda/driver/index_records.h"
#include "cuda/driver/join.h"
#include "cuda/driver/mailbox.h"
#include "cuda/driver/spare_memory.h"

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
    return GVI_CUDA_RETRYING(queue->gpu,
                             cudaStreamCreateWithPriority(&queue->stream, cudaStreamNonBlocking, priority));
}

gv_status gvi_open_queue(gvi_gpu_queue *queue, gvi_queue_options options) {
    gvi_gpu *gpu = queue->gpu;
    GVI_TRY(options.wraps ? adopt_stream(queue, options.native) : create_stream(queue, options.priority));
    pthread_mutex_lock(&gpu->lock);
    queue->id = ++gpu->queues_opened;
    queue->uses_pool = gpu->pool_queue_count < GVI_POOL_QUEUES || !gpu->pool;
    gpu->pool_queue_count += queue->uses_pool;
    queue->next = gpu->queues;
    queue->link = &gpu->queues;
    if (queue->next) queue->next->link = &queue->next;
    gpu->queues = queue;
    pthread_mutex_unlock(&gpu->lock);
    return GV_OK;
}

/* A queue's work outlives it. This gives whether all of that now comes before the auxiliary stream's. */
static bool join_before_closing(gvi_gpu_queue *queue) {
    gvi_gpu *gpu = queue->gpu;
    bool is_captured = false;
    pthread_mutex_lock(&gpu->lock);
    gv_status status = gvi_join_stream(queue, &is_captured);
    pthread_mutex_unlock(&gpu->lock);
    gvi_log_if_failed(status);
    if (status == GV_OK || !queue->base.bad_index) return !is_captured;
    gvi_capture capture; /* the host waits instead, or the record of bad indices would be lost */
    return gvi_capture_of(queue, &capture) == GV_OK && !capture.id &&
           GVI_CUDA(gpu, cudaStreamSynchronize(queue->stream)) == GV_OK;
}

static void unlist(gvi_gpu_queue *queue, bool is_guarded) {
    gvi_gpu *gpu = queue->gpu;
    bool is_joined = is_guarded && join_before_closing(queue);
    pthread_mutex_lock(&gpu->lock);
    if (is_joined) gvi_pass_on_index_record(queue);
    *queue->link = queue->next;
    if (queue->next) queue->next->link = queue->link;
    gpu->pool_queue_count -= queue->uses_pool;
    pthread_mutex_unlock(&gpu->lock);
}

void gvi_close_queue(gvi_gpu_queue *queue, bool is_guarded) {
    for (gvi_scratch *scratch = queue->scratch; scratch; scratch = gvi_forget_scratch(scratch))
        if (is_guarded) gvi_release_on(queue, scratch->partials, scratch->bytes);
    if (is_guarded) gvi_release_spare_memory(queue);
    unlist(queue, is_guarded);
    gvi_pass_on_mailbox(queue);
    if (!is_guarded) return;
    if (queue->reached) GVI_CLEAN_UP(queue->gpu, cudaEventDestroy(queue->reached));
    if (!queue->is_wrapped) GVI_CLEAN_UP(queue->gpu, cudaStreamDestroy(queue->stream));
}

static gv_status record_end(gvi_gpu_queue *queue) {
    if (!queue->reached) {
        cudaEvent_t event;
        GVI_TRY(GVI_CUDA_RETRYING(queue->gpu, cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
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
    gvi_context_guard outer, inner;
    gvi_capture theirs;
    GVI_TRY(gvi_enter_gpu(awaited->gpu, &outer));
    pthread_mutex_lock(&awaited->lock);
    gv_status status = gvi_capture_of(awaited, &theirs);
    if (status == GV_OK && theirs.id && !theirs.graph) status = gvi_refuse_captured("be waited for");
    if (status == GV_OK) status = record_end(awaited);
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
