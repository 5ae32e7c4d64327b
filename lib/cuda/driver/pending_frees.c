#include "cuda/driver/pending_frees.h"

#include <stdlib.h>

#include "cuda/driver/allocator.h"
#include "cuda/driver/join.h"

gv_status gvi_free_later(gvi_gpu *gpu, gvi_pending_frees *list, gvi_gpu_resource resource) {
    gvi_gpu_resource *copy = malloc(sizeof *copy);
    if (!copy) return gvi_out_of_host_memory(sizeof *copy, "a list of things to free");
    *copy = resource;
    gvi_add_pending_free(list, &copy->link);
    if (resource.memory && list == &gpu->pending_frees) gpu->should_reclaim = true;
    return GV_OK;
}

typedef struct {
    gvi_gpu *gpu;
    bool modules_too, has_tried_to_join, is_joined;
} sweep;

/* Whether the auxiliary stream now follows all work that was queued when the sweep began. */
static bool join_once(sweep *work) {
    bool captured = false;
    if (!work->has_tried_to_join)
        work->is_joined = gvi_join_streams(work->gpu, &captured) == GV_OK && !captured;
    work->has_tried_to_join = true;
    return work->is_joined;
}

static bool can_free(sweep *work, const gvi_gpu_resource *resource) {
    if (!resource->module) return !resource->memory || join_once(work);
    return work->modules_too && join_once(work) &&
           GVI_CUDA(work->gpu, cudaStreamSynchronize(work->gpu->auxiliary)) == GV_OK;
}

static void free_or_keep(void *item, void *context) {
    gvi_gpu_resource *resource = item;
    gvi_gpu *gpu = ((sweep *)context)->gpu;
    if (!can_free(context, resource)) {
        bool is_memory = resource->memory; /* once it is listed, another thread may free it */
        gvi_add_pending_free(&gpu->pending_frees, &resource->link);
        if (is_memory) gpu->should_reclaim = true;
        return;
    }
    if (resource->memory) gvi_free_on_auxiliary(gpu, resource->memory, resource->bytes);
    if (resource->module) GVI_CLEAN_UP(gpu, gvi_driver.cuModuleUnload(resource->module));
    if (resource->held) *resource->held = false;
    gvi_program_release(resource->program);
    free(resource);
}

void gvi_free_pending(gvi_gpu *gpu, bool modules_too) {
    gvi_reclaim_each(&gpu->pending_frees, free_or_keep, &(sweep){gpu, .modules_too = modules_too});
}
