/* Deals a pass's elements out to a grid, and launches kernels. */
#ifndef GVI_CUDA_LAUNCH_H
#define GVI_CUDA_LAUNCH_H

#include "cuda/code.h"
#include "cuda/queue.h"
#include "program/totals.h"

/* Some elements of a pass whose operands are not all in the device's memory. */
typedef struct {
    size_t first, length;
    const gvi_operand *operands; /* as the pass numbers them, each starting at `first` */
    gvi_partial *partials;       /* where its reductions go, unfinished */
} gvi_chunk;

/* A branch of a graph, in which each kernel follows the one before. */
typedef struct {
    cudaGraph_t graph;
    cudaGraphNode_t ends[GVI_BRANCHES]; /* what the next kernel follows: several nodes at a join */
    size_t end_count;
    bool has_begun;
} gvi_chain;

/* One pass of a call, on its way to a kernel. The queue is locked, and its GPU is being visited. */
typedef struct {
    gvi_gpu_queue *queue;
    const gvi_call *call;
    const gvi_pass *pass;
    gvi_scratch *scratch;       /* NULL if it needs none */
    const gvi_chunk *chunk;     /* NULL for the whole pass */
    gvi_chain *chain;           /* NULL to launch on the stream */
    gvi_call_graph *call_graph; /* if any: it notes the chain's nodes, or with no chain has them set anew */
    bool signals;               /* the host waits for the last pass's reductions */
} gvi_launch;

static inline size_t gvi_launch_length(const gvi_launch *launch) {
    return launch->chunk ? launch->chunk->length : gvi_pass_length(launch->call, launch->pass);
}

typedef struct {
    unsigned blocks, threads, shared_bytes;
} gvi_shape;

gvi_operand gvi_locate_for_launch(const gvi_launch *launch, unsigned number);

/* A launch asks several times for each, and most are the caller's own vectors. */
static inline gvi_operand gvi_launch_operand(const gvi_launch *launch, unsigned number) {
    gvi_place place = launch->pass->operands[number];
    return place.role == GVI_VECTOR && !launch->chunk ? launch->call->operands[place.number]
                                                      : gvi_locate_for_launch(launch, number);
}

gvi_finish_order gvi_launch_order(const gvi_launch *launch, unsigned number);
gvi_reducing gvi_launch_reducing(const gvi_launch *launch);

static inline gvi_value gvi_launch_scalar(const gvi_launch *launch, unsigned number) {
    return launch->call->scalars[launch->pass->scalars[number]];
}

enum { GVI_PARTIAL_BYTES = 16 };

/* Fills `grid`, and adds the blocks and the reductions' shared memory to `shape`. A limit on the blocks is
 * given in `shape`, or 0; it needs a kernel whose warps can take several tiles. */
void gvi_deal_tiles(const gvi_launch *launch, gvi_tiling tiling, gvi_grid *grid, gvi_shape *shape);

/* A pass's words, as the interpreter and generated kernels take them. */
typedef struct {
    unsigned orders_at, scalars_at, end;
} gvi_word_layout;

gvi_word_layout gvi_lay_out_words(const gvi_pass *pass);
gvi_u64 *gvi_write_words(const gvi_launch *launch, gvi_u64 *words); /* and gives their end */

gv_status gvi_launch_kernel(const gvi_launch *launch, const gvi_kernel *kernel, gvi_shape shape,
                            void *parameters);

#endif
