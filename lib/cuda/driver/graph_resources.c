#include "cuda/driver/graph_resources.h"

#include <stdlib.h>

#include "base/log.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/pending_frees.h"

/* What one queue's launches need in one graph. */
typedef struct gvi_graph_resources {
    struct gvi_graph_resources *next;
    gvi_gpu *gpu;
    uint64_t capture_id, queue_id;
    atomic_bool orphaned;
    _Atomic(gvi_scratch *) scratch;
    gvi_pending_frees pending_frees;
} graph_resources;

/* It runs on a thread of CUDA's, which may not call CUDA. */
static void note_orphan(void *data) {
    graph_resources *orphan = data;
    gvi_gpu *gpu = orphan->gpu;
    orphan->orphaned = true;
    gpu->should_reclaim = true;
}

static gv_status find_resources(graph_resources **found, const gvi_gpu_queue *queue, gvi_capture capture) {
    gvi_gpu *gpu = queue->gpu;
    if (!capture.graph)
        return gvi_fail(GV_ERR_UNSUPPORTED,
                        "the stream's capture has been invalidated, or it is the legacy stream and "
                        "a blocking stream is being captured; end that capture first");
    for (*found = gpu->graph_resources; *found; *found = (*found)->next)
        if ((*found)->capture_id == capture.id && (*found)->queue_id == queue->id) return GV_OK;
    graph_resources *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a capture");
    made->gpu = gpu;
    cudaUserObject_t object;
    gv_status status =
        GVI_CUDA(gpu, cudaUserObjectCreate(&object, made, note_orphan, 1, cudaUserObjectNoDestructorSync));
    if (status != GV_OK) {
        free(made);
        return status;
    }
    made->next = gpu->graph_resources;
    *found = gpu->graph_resources = made;
    status = GVI_CUDA(gpu, cudaGraphRetainUserObject(capture.graph, object, 1, cudaGraphUserObjectMove));
    if (status != GV_OK) {
        GVI_CLEAN_UP(gpu, cudaUserObjectRelease(object, 1));
        return status;
    }
    made->capture_id = capture.id;
    made->queue_id = queue->id;
    return GV_OK;
}

static gv_status keep(graph_resources **owner, const gvi_gpu_queue *queue, gvi_capture capture,
                      gvi_gpu_resource resource) {
    pthread_mutex_lock(&queue->gpu->lock);
    gv_status status = find_resources(owner, queue, capture);
    if (status == GV_OK) status = gvi_free_later(queue->gpu, &(*owner)->pending_frees, resource);
    pthread_mutex_unlock(&queue->gpu->lock);
    return status;
}

gv_status gvi_keep_for_graph(gvi_gpu_queue *queue, gvi_capture capture, gvi_program *program,
                             _Atomic(gvi_scratch *) **scratch_list) {
    graph_resources *owner;
    GVI_TRY(keep(&owner, queue, capture, (gvi_gpu_resource){.program = program}));
    gvi_program_retain(program);
    *scratch_list = &owner->scratch;
    return GV_OK;
}

gv_status gvi_hold_for_graph(gvi_gpu_queue *queue, atomic_bool *held) {
    gvi_capture capture;
    graph_resources *owner;
    GVI_TRY(gvi_capture_of(queue, &capture));
    if (!capture.graph) return GV_OK;
    *held = true; /* for good, if the graph cannot be made to say when it has gone */
    return keep(&owner, queue, capture, (gvi_gpu_resource){.held = held});
}

gv_status gvi_allocate_on(gvi_gpu_queue *queue, size_t bytes, void **memory) {
    gvi_gpu *gpu = queue->gpu;
    gvi_capture capture;
    *memory = NULL;
    if (gpu->should_reclaim) gvi_reclaim_on_gpu(gpu);
    GVI_TRY(gvi_capture_of(queue, &capture));
    return capture.id ? gvi_allocate_now(gpu, bytes, memory) : gvi_allocate_in_order(queue, bytes, memory);
}

/* If a live graph cannot be made to keep it, it is lost rather than reused. */
void gvi_release_on(gvi_gpu_queue *queue, void *memory, size_t bytes) {
    gvi_gpu_resource resource = {.memory = memory, .bytes = bytes};
    gvi_capture capture;
    graph_resources *owner;
    gv_status status = gvi_capture_of(queue, &capture);
    if (status == GV_OK && !capture.id)
        gvi_free_in_order(queue, memory, bytes);
    else if (status == GV_OK)
        status = capture.graph ? keep(&owner, queue, capture, resource)
                               : gvi_free_later(queue->gpu, &queue->gpu->pending_frees, resource);
    gvi_log_if_failed(status);
}

/* Work from before the capture may still be using it. */
static void hand_to_gpu(void *item, void *gpu) {
    gvi_add_pending_free(&((gvi_gpu *)gpu)->pending_frees, item);
}

static void dispose(graph_resources *orphan) {
    gvi_reclaim_each(&orphan->pending_frees, hand_to_gpu, orphan->gpu);
    for (gvi_scratch *scratch = orphan->scratch; scratch; scratch = gvi_forget_scratch(scratch))
        gvi_free_on_auxiliary(orphan->gpu, scratch->partials, scratch->bytes);
    free(orphan);
}

void gvi_reclaim_on_gpu(gvi_gpu *gpu) {
    if (!atomic_exchange(&gpu->should_reclaim, false)) return;
    graph_resources *orphans = NULL;
    pthread_mutex_lock(&gpu->lock);
    for (graph_resources **link = &gpu->graph_resources, *each; (each = *link);) {
        if (!each->orphaned) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        each->next = orphans;
        orphans = each;
    }
    pthread_mutex_unlock(&gpu->lock);
    for (graph_resources *next; orphans; orphans = next) {
        next = orphans->next;
        dispose(orphans);
    }
    gvi_free_pending(gpu, false);
}
