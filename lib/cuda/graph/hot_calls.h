/* The calls that a queue makes most, each with a graph once it has earned one. The queue is locked, or about
 * to go. */
#ifndef GVI_CUDA_GRAPH_HOT_CALLS_H
#define GVI_CUDA_GRAPH_HOT_CALLS_H

#include "cuda/launch_list.h"

/* A program at one length and with the same kernels, since changing a node's kernel or grid costs more than a
 * plain launch. */
typedef struct {
    gvi_program *program; /* retained while there is a graph, which keeps its kernels loaded */
    size_t length, list_bytes;
    uint64_t kernel_hash;
    unsigned credit; /* its own calls add to this, and those that find no place take from it */
    unsigned last_seen;
    gvi_call_graph made;
} gvi_hot_call;

typedef struct gvi_hot_calls {
    gvi_hot_call calls[GVI_HOT_CALLS];
    unsigned next_to_fade, counted;
} gvi_hot_calls;

/* Counts the call, and gives its place if that has a graph or has earned one. */
gvi_hot_call *gvi_count_call(gvi_gpu_queue *queue, const gvi_call *call, const gvi_launch_list *list);

/* Launches that are still queued carry on. `gpu` is NULL if it can no longer be used. */
void gvi_forget_call(gvi_hot_call *place, gvi_gpu *gpu);
void gvi_free_hot_calls(gvi_hot_calls *hot, gvi_gpu *gpu);

#endif
