/* Deals a pass's elements out to a grid, and launches kernels. */
#ifndef GVI_CUDA_LAUNCH_H
#define GVI_CUDA_LAUNCH_H

#include "cuda/code.h"
#include "cuda/kernels/parameters.h"
#include "cuda/queue.h"

/* One pass of a call, on its way to a kernel. The queue is locked, and its GPU is being visited. */
typedef struct {
    gvi_gpu_queue *queue;
    const gvi_call *call;
    const gvi_pass *pass;
} gvi_launch;

typedef struct {
    unsigned blocks, threads, shared_bytes;
} gvi_shape;

gvi_operand gvi_launch_operand(const gvi_launch *launch, unsigned number);

static inline gvi_value gvi_launch_scalar(const gvi_launch *launch, unsigned number) {
    return launch->call->scalars[launch->pass->scalars[number]];
}

/* The Tile that a kernel was compiled with. */
typedef struct {
    unsigned width, rows;
} gvi_tiling;

/* Fills `grid`, and the blocks of a `shape` whose threads are given. */
void gvi_deal_tiles(const gvi_launch *launch, gvi_tiling tiling, gvi_grid *grid, gvi_shape *shape);

gv_status gvi_launch_kernel(const gvi_launch *launch, const gvi_kernel *kernel, gvi_shape shape,
                            void *parameters);

#endif
