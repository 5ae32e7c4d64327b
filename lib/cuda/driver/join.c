#include "cuda/driver/join.h"

#include "cuda/driver/capture.h"
#include "cuda/driver/errors.h"

gv_status gvi_join_stream(gvi_gpu_queue *queue, bool *captured) {
    gvi_gpu *gpu = queue->gpu;
    gvi_capture capture;
    GVI_TRY(gvi_capture_of(queue, &capture));
    if (!capture.id) GVI_TRY_CUDA(gpu, cudaEventRecord(gpu->join_event, queue->stream));
    /* Had another thread begun a capture meanwhile, the wait would draw the auxiliary stream into it. */
    if (!capture.id) GVI_TRY(gvi_capture_of(queue, &capture));
    *captured |= capture.id != 0;
    return capture.id ? GV_OK : GVI_CUDA(gpu, cudaStreamWaitEvent(gpu->auxiliary, gpu->join_event, 0));
}

gv_status gvi_join_streams(gvi_gpu *gpu, bool *any_captured) {
    gv_status status = GV_OK;
    *any_captured = false;
    pthread_mutex_lock(&gpu->lock);
    for (gvi_gpu_queue *queue = gpu->queues; queue && status == GV_OK; queue = queue->next)
        status = gvi_join_stream(queue, any_captured);
    pthread_mutex_unlock(&gpu->lock);
    return status;
}

static gv_status wait_unless_captured(gvi_gpu_queue *queue) {
    gvi_gpu *gpu = queue->gpu;
    for (const gvi_gpu_queue *each = gpu->queues; each; each = each->next)
        GVI_TRY(gvi_refuse_in_capture(each, "be waited for"));
    if (!gvi_driver.cuCtxRecordEvent) return GV_OK;
    GVI_TRY(gvi_check_cuda(gpu, (int)gvi_driver.cuCtxRecordEvent(gpu->context, gpu->join_event),
                           "cuCtxRecordEvent", __FILE__, __LINE__));
    return GVI_CUDA(gpu, cudaStreamWaitEvent(queue->stream, gpu->join_event, 0));
}

gv_status gvi_wait_for_device(gvi_gpu_queue *queue) {
    pthread_mutex_lock(&queue->gpu->lock);
    gv_status status = wait_unless_captured(queue);
    pthread_mutex_unlock(&queue->gpu->lock);
    /* An older driver can only make the host wait. */
    return status == GV_OK && !gvi_driver.cuCtxRecordEvent ? GVI_CUDA(queue->gpu, cudaDeviceSynchronize())
                                                           : status;
}
