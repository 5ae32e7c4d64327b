/* A call's launches, written out in full, and the three places that they can go: a stream, a new graph, or an
 * update of a graph. All of these run under a context guard. */
#ifndef GVI_CUDA_LAUNCH_LIST_H
#define GVI_CUDA_LAUNCH_LIST_H

#include <stdalign.h>

#include "cuda/driver/gpu.h"
#include "cuda/kernels/tuning.h"

typedef struct {
    unsigned blocks, threads, shared_bytes;
} gvi_launch_config;

typedef struct {
    size_t count;
    uint64_t kernel_hash; /* of their kernels, in order */
    bool backwards;       /* the direction of the last one */
    size_t bytes, capacity;
    char *records;
    alignas(16) char few[8 << 10]; /* so that usual calls allocate nothing */
} gvi_launch_list;

/* Starts an empty list that will follow the queue's last kernel. It may not be moved. */
void gvi_start_launches(gvi_launch_list *list, const gvi_gpu_queue *queue);
void gvi_free_launches(gvi_launch_list *list);

/* Copies the parameters. */
gv_status gvi_add_launch(gvi_launch_list *list, const gvi_kernel *kernel, gvi_launch_config config,
                         const void *parameters, size_t bytes);

/* Some launches of a list: from when it had that many bytes, until it had the second number. */
typedef struct {
    size_t first, end;
} gvi_span;

static inline gvi_span gvi_all_of(const gvi_launch_list *list) {
    return (gvi_span){0, list->bytes};
}

/* Adds the span's launches again. */
gv_status gvi_repeat_launches(gvi_launch_list *list, gvi_span span);

void *gvi_parameters_at(const gvi_launch_list *list, size_t offset);

/* Has the queue's next list start at the end that this one leaves in L2. */
static inline void gvi_note_direction(const gvi_launch_list *list, gvi_gpu_queue *queue) {
    atomic_store_explicit(&queue->backwards, list->backwards, memory_order_relaxed);
}

/* The queue is locked. `is_dependent` asks for programmatic dependent launch, where a kernel supports it. */
gv_status gvi_launch_span(const gvi_launch_list *list, gvi_span span, gvi_gpu_queue *queue,
                          bool is_dependent);

static inline gv_status gvi_launch_on_stream(const gvi_launch_list *list, gvi_gpu_queue *queue,
                                             bool is_dependent) {
    return gvi_launch_span(list, gvi_all_of(list), queue, is_dependent);
}

/* A branch of a graph, in which each kernel follows the one before. */
typedef struct {
    cudaGraph_t graph;
    cudaGraphNode_t ends[GVI_BRANCHES]; /* what the next kernel follows: several nodes at a join */
    size_t end_count;
    bool has_begun;
} gvi_chain;

/* Unless `nodes` is NULL, it gets one for each launch. */
gv_status gvi_add_to_graph(const gvi_launch_list *list, gvi_span span, gvi_gpu *gpu, gvi_chain *chain,
                           cudaGraphNode_t *nodes);

typedef struct {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaGraphNode_t *nodes; /* one for each launch */
    char *records;          /* a copy of the list that `runnable` now has */
} gvi_call_graph;

/* The graph was made from a list of the same kernels. Only the launches that differ are set. */
gv_status gvi_update_graph(const gvi_launch_list *list, gvi_gpu *gpu, const gvi_call_graph *graph);

#endif
