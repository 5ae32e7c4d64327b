/* The user's own stream capture. Its graph may run at any time and on any stream, so whatever the captured
 * launches use is kept until CUDA says that the graph is gone. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_CAPTURE_H
#define GVI_CUDA_DRIVER_CAPTURE_H

#include "cuda/driver/scratch.h"

typedef struct {
    uint64_t id;       /* 0 if there is none */
    cudaGraph_t graph; /* NULL if the capture has been spoilt */
} gvi_capture;

gv_status gvi_capture_of_stream(gvi_gpu *gpu, cudaStream_t stream, gvi_capture *capture);

static inline gv_status gvi_capture_of(const gvi_gpu_queue *queue, gvi_capture *capture) {
    *capture = (gvi_capture){0};
    return queue->exposed ? gvi_capture_of_stream(queue->gpu, queue->stream, capture) : GV_OK;
}

/* `action` completes "it cannot ...". */
gv_status gvi_refuse_in_capture(const gvi_gpu_queue *queue, const char *action);

/* Device memory in the queue's order. During a capture it is ordinary memory, so that the graph owns none. */
gv_status gvi_allocate_on(gvi_gpu_queue *queue, size_t bytes, void **memory);
void gvi_release_on(gvi_gpu_queue *queue, void *memory, size_t bytes);

/* Keeps the program's kernels for the graph, and gives the list of the graph's own scratch for this queue. */
gv_status gvi_keep_for_graph(gvi_gpu_queue *queue, gvi_capture capture, gvi_program *program,
                             _Atomic(gvi_scratch *) **scratch_list);

/* If the queue is being captured, sets the flag until that graph has gone. */
gv_status gvi_hold_for_graph(gvi_gpu_queue *queue, atomic_bool *held);

/* Frees what was kept for graphs that have gone. */
void gvi_collect(gvi_gpu *gpu);

#endif
