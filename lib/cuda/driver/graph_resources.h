/* A graph that the user has captured may run at any time and on any stream, so whatever its launches use is
 * kept until CUDA says that it has gone. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_GRAPH_RESOURCES_H
#define GVI_CUDA_DRIVER_GRAPH_RESOURCES_H

#include "cuda/driver/capture.h"
#include "cuda/driver/scratch.h"

/* Device memory in the queue's order. During a capture it is ordinary memory, so that the graph owns none. */
gv_status gvi_allocate_on(gvi_gpu_queue *queue, size_t bytes, void **memory);
void gvi_release_on(gvi_gpu_queue *queue, void *memory, size_t bytes);

/* Keeps the program's kernels for the graph, and gives the list of the graph's own scratch for this queue. */
gv_status gvi_keep_for_graph(gvi_gpu_queue *queue, gvi_capture capture, gvi_program *program,
                             _Atomic(gvi_scratch *) **scratch_list);

/* If the queue is being captured, sets the flag until that graph has gone. */
gv_status gvi_hold_for_graph(gvi_gpu_queue *queue, atomic_bool *held);

/* Frees what was kept for graphs that have gone, and any other memory that is pending. */
void gvi_reclaim_on_gpu(gvi_gpu *gpu);

#endif
