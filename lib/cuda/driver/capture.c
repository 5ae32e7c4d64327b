#include "cuda/driver/capture.h"

#include <stdlib.h>

#include "cuda/driver/allocator.h"
#include "cuda/driver/pending_frees.h"

typedef struct kept {
    struct kept *next;
    gvi_program *program;
    void *memory;
    size_t bytes;
    atomic_bool *held;
} kept;

/* What one queue's launches need in one graph. The GPU's lock guards it. */
typedef struct gvi_graph_resources {
    struct gvi_graph_resources *next;
    gvi_gpu *gpu;
    uint64_t capture_id, queue_id;
    atomic_bool orphaned;
    _Atomic(gvi_scratch *) scratch;
    kept *items;
} graph_resources;

gv_status gvi_capture_of_stream(gvi_gpu *gpu, cudaStream_t stream, gvi_capture *capture) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t id = 0;
    cudaGraph_t graph = NULL;
    CUresult error = gvi_driver.cuStreamGetCaptureInfo(stream, &state, &id, &graph, NULL, NULL);
    /* The legacy stream is unusable while any stream that it would wait for is captured. */
    bool is_spoilt =
        error == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || state == CU_STREAM_CAPTURE_STATUS_INVALIDATED;
    *capture = is_spoilt                                  ? (gvi_capture){UINT64_MAX, NULL}
               : state == CU_STREAM_CAPTURE_STATUS_ACTIVE ? (gvi_capture){id + 1, graph}
                                                          : (gvi_capture){0};
    return is_spoilt ? GV_OK : gvi_check_cuda(gpu, (int)error, "cuStreamGetCaptureInfo", __FILE__, __LINE__);
}

gv_status gvi_refuse_in_capture(const gvi_gpu_queue *queue, const char *action) {
    gvi_capture capture;
    GVI_TRY(gvi_capture_of(queue, &capture));
    return capture.id ? gvi_refuse_captured(action) : GV_OK;
}

/* It runs on a thread of CUDA's, which may not call CUDA. */
static void note_orphan(void *data) {
    graph_resources *orphan = data;
    gvi_gpu *gpu = orphan->gpu;
    orphan->orphaned = true;
    gpu->has_garbage = true;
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

static gv_status keep(graph_resources **owner, const gvi_gpu_queue *queue, gvi_capture capture, kept item) {
    kept *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a capture");
    pthread_mutex_lock(&queue->gpu->lock);
    gv_status status = find_resources(owner, queue, capture);
    if (status == GV_OK) {
        *made = item;
        made->next = (*owner)->items;
        (*owner)->items = made;
    } else {
        free(made);
    }
    pthread_mutex_unlock(&queue->gpu->lock);
    return status;
}

gv_status gvi_keep_for_graph(gvi_gpu_queue *queue, gvi_capture capture, gvi_program *program,
                             _Atomic(gvi_scratch *) **scratch_list) {
    graph_resources *owner;
    GVI_TRY(keep(&owner, queue, capture, (kept){.program = program}));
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
    return keep(&owner, queue, capture, (kept){.held = held});
}

gv_status gvi_allocate_on(gvi_gpu_queue *queue, size_t bytes, void **memory) {
    gvi_gpu *gpu = queue->gpu;
    gvi_capture capture;
    *memory = NULL;
    if (gpu->has_garbage) gvi_collect(gpu);
    GVI_TRY(gvi_capture_of(queue, &capture));
    return capture.id ? gvi_allocate_now(gpu, bytes, memory) : gvi_allocate_in_order(queue, bytes, memory);
}

/* If a live graph cannot be made to keep it, it is lost rather than reused. */
void gvi_release_on(gvi_gpu_queue *queue, void *memory, size_t bytes) {
    gvi_capture capture;
    graph_resources *owner;
    gv_status status = gvi_capture_of(queue, &capture);
    if (status == GV_OK && !capture.id)
        gvi_free_in_order(queue, memory, bytes);
    else if (status == GV_OK)
        status = capture.graph ? keep(&owner, queue, capture, (kept){.memory = memory, .bytes = bytes})
                               : gvi_retire(queue->gpu, memory, bytes, NULL);
    gvi_log_if_failed(status);
}

static void dispose(graph_resources *orphan) {
    for (kept *next; orphan->items; orphan->items = next) {
        next = orphan->items->next;
        gvi_program_release(orphan->items->program);
        /* Work from before the capture may still be using it. */
        if (orphan->items->memory)
            gvi_log_if_failed(gvi_retire(orphan->gpu, orphan->items->memory, orphan->items->bytes, NULL));
        if (orphan->items->held) *orphan->items->held = false;
        free(orphan->items);
    }
    for (gvi_scratch *scratch = orphan->scratch; scratch; scratch = gvi_forget_scratch(scratch))
        gvi_free_on_auxiliary(orphan->gpu, scratch->partials, scratch->bytes);
    free(orphan);
}

void gvi_collect(gvi_gpu *gpu) {
    if (!atomic_exchange(&gpu->has_garbage, false)) return;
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
    gvi_free_retired(gpu, false);
}
