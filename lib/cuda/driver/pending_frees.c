#include "cuda/driver/pending_frees.h"

#include <stdlib.h>

#include "cuda/driver/allocator.h"
#include "cuda/driver/capture.h"

typedef struct gvi_retiree {
    struct gvi_retiree *next;
    void *memory;
    size_t bytes;
    CUmodule module;
} retiree;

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

static void list(gvi_gpu *gpu, retiree *item) {
    bool is_memory = item->memory;
    pthread_mutex_lock(&gpu->lock);
    item->next = gpu->retirees;
    gpu->retirees = item;
    pthread_mutex_unlock(&gpu->lock);
    if (is_memory) gpu->has_garbage = true;
}

gv_status gvi_retire(gvi_gpu *gpu, void *memory, size_t bytes, CUmodule module) {
    retiree *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a list of things to free");
    *made = (retiree){NULL, memory, bytes, module};
    list(gpu, made);
    return GV_OK;
}

void gvi_free_retired(gvi_gpu *gpu, bool modules_too) {
    pthread_mutex_lock(&gpu->lock);
    retiree *items = gpu->retirees;
    gpu->retirees = NULL;
    pthread_mutex_unlock(&gpu->lock);
    bool captured = false, is_joined = items && gvi_join_streams(gpu, &captured) == GV_OK && !captured;
    for (retiree *next; items; items = next) {
        next = items->next;
        if (!is_joined || (items->module &&
                           (!modules_too || GVI_CUDA(gpu, cudaStreamSynchronize(gpu->auxiliary)) != GV_OK))) {
            list(gpu, items);
            continue;
        }
        if (items->memory) gvi_free_on_auxiliary(gpu, items->memory, items->bytes);
        if (items->module) GVI_CLEAN_UP(gpu, gvi_driver.cuModuleUnload(items->module));
        free(items);
    }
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
