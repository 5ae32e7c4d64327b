#include "cuda/driver/scratch.h"

#include <stddef.h>
#include <stdlib.h>

#include "cuda/driver/allocator.h"

static unsigned grown(unsigned have, unsigned want) {
    while (have < want) have *= 2;
    return have;
}

static gv_status allocate(gvi_scratch *made, gvi_gpu_queue *queue, bool is_captured) {
    gvi_gpu *gpu = queue->gpu;
    size_t cells_at = GVI_PARTIALS_BYTES(made->size.reductions, GVI_MAX_PARTIALS);
    made->bytes = cells_at + made->size.cells * sizeof(gvi_value);
    void *memory;
    GVI_TRY(is_captured ? gvi_allocate_now(gpu, made->bytes, &memory)
                        : gvi_allocate_in_order(queue, made->bytes, &memory));
    made->partials = memory;
    made->cells = (void *)((char *)memory + cells_at);
    gv_status status = GVI_CUDA_RETRYING(gpu, cudaMemsetAsync(&made->partials->finished, 0, sizeof(gvi_u32),
                                                              is_captured ? gpu->idle : queue->stream));
    if (status == GV_OK && is_captured) status = GVI_CUDA(gpu, cudaStreamSynchronize(gpu->idle));
    if (status != GV_OK && is_captured) gvi_free_on_auxiliary(gpu, memory, made->bytes);
    if (status != GV_OK && !is_captured) gvi_free_in_order(queue, memory, made->bytes);
    return status;
}

gv_status gvi_need_scratch(_Atomic(gvi_scratch *) *list, gvi_gpu_queue *queue, bool is_captured,
                           gvi_scratch_size size, const gvi_scratch **scratch) {
    enum { FEWEST_CELLS = 64 };
    gvi_scratch *largest = *list;
    *scratch = largest;
    if (largest && largest->size.reductions >= size.reductions && largest->size.cells >= size.cells)
        return GV_OK;
    gvi_scratch *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a stream's scratch");
    gvi_scratch_size least = largest ? largest->size : (gvi_scratch_size){1, FEWEST_CELLS};
    *made = (gvi_scratch){largest,
                          .size = {grown(least.reductions, size.reductions), grown(least.cells, size.cells)}};
    gv_status status = allocate(made, queue, is_captured);
    if (status != GV_OK) {
        free(made);
        return status;
    }
    while (!atomic_compare_exchange_weak(list, &made->smaller, made)) {
    }
    *scratch = made;
    return GV_OK;
}

gvi_scratch *gvi_forget_scratch(gvi_scratch *largest) {
    gvi_scratch *rest = largest->smaller;
    free(largest);
    return rest;
}
