#include "cuda/graph/hot_calls.h"

#include <stdlib.h>

#include "cuda/driver/errors.h"

enum { FULL_CREDIT = GVI_HOT_CREDIT * GVI_HOT_FROM };

void gvi_forget_call(gvi_hot_call *place, gvi_gpu *gpu) {
    if (gpu && place->made.runnable) GVI_CLEAN_UP(gpu, cudaGraphExecDestroy(place->made.runnable));
    if (gpu && place->made.graph) GVI_CLEAN_UP(gpu, cudaGraphDestroy(place->made.graph));
    if (place->made.graph) gvi_program_release(place->program);
    free(place->made.records);
    *place = (gvi_hot_call){0};
}

void gvi_free_hot_calls(gvi_hot_calls *hot, gvi_gpu *gpu) {
    for (int i = 0; hot && i < GVI_HOT_CALLS; i++) gvi_forget_call(&hot->calls[i], gpu);
    free(hot);
}

gvi_hot_call *gvi_count_call(gvi_gpu_queue *queue, const gvi_call *call, const gvi_launch_list *list) {
    if (!queue->hot && !(queue->hot = calloc(1, sizeof *queue->hot))) return NULL;
    gvi_hot_calls *hot = queue->hot;
    hot->counted++;
    for (gvi_hot_call *place = hot->calls; place < hot->calls + GVI_HOT_CALLS; place++) {
        if (place->program != call->program || place->length != call->length ||
            place->kernel_hash != list->kernel_hash || place->list_bytes != list->bytes)
            continue;
        place->last_seen = hot->counted;
        /* Much of a graph's cost is the same for any size, so one of many launches pays sooner. */
        place->credit = (unsigned)GVI_MIN(
            place->credit + GVI_HOT_CREDIT * GVI_MIN(1 + list->count / 4, (size_t)8), (size_t)FULL_CREDIT);
        return place->made.graph || place->credit >= FULL_CREDIT ? place : NULL;
    }
    gvi_hot_call *fading = &hot->calls[hot->next_to_fade++ % GVI_HOT_CALLS];
    if (fading->credit > 1 && hot->counted - fading->last_seen < GVI_STALE_AFTER) {
        fading->credit--;
    } else {
        gvi_forget_call(fading, queue->gpu);
        *fading = (gvi_hot_call){call->program,
                                 call->length,
                                 list->bytes,
                                 list->kernel_hash,
                                 .credit = GVI_HOT_CREDIT,
                                 .last_seen = hot->counted};
    }
    return NULL;
}
