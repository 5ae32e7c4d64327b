/* Device memory that the passes of a call share: the partials of reductions, and cells. */
#ifndef GVI_CUDA_DRIVER_SCRATCH_H
#define GVI_CUDA_DRIVER_SCRATCH_H

#include "cuda/driver/gpu.h"
#include "cuda/kernels/parameters.h"

typedef struct {
    unsigned reductions, cells; /* the first is the most of any one pass */
} gvi_scratch_size;

/* A stream keeps a list of these, largest first. None goes before the stream does, since graphs and other
 * threads' launches may hold its address. Sizes double, so the list is short. */
typedef struct gvi_scratch {
    struct gvi_scratch *smaller;
    gvi_scratch_size size;
    size_t bytes;
    gvi_block_partials *partials; /* the start of the memory */
    gvi_value *cells;
} gvi_scratch;

/* Gives the list's largest, or adds one if that is too small. For a capture it is ready at once, and else in
 * the queue's order. It runs under a context guard, and no lock. */
gv_status gvi_need_scratch(_Atomic(gvi_scratch *) *list, gvi_gpu_queue *queue, bool is_captured,
                           gvi_scratch_size size, const gvi_scratch **scratch);

/* Frees the list's largest, but for its device memory, and gives the rest of the list. */
gvi_scratch *gvi_forget_scratch(gvi_scratch *largest);

#endif
