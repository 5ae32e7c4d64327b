/* Pinned memory in which a queue's kernels note a bad index. A record is handed on rather than freed, since
 * freeing pinned memory waits for the whole device. */
#ifndef GVI_CUDA_DRIVER_INDEX_RECORDS_H
#define GVI_CUDA_DRIVER_INDEX_RECORDS_H

#include "cuda/driver/gpu.h"

/* Gives the queue its record, unless it has one. It runs under a context guard. */
gv_status gvi_watch_indices(gvi_gpu_queue *queue);

/* For a queue that is closing, once the GPU's auxiliary stream waits for its work. The caller holds the GPU's
 * lock.
 */
void gvi_pass_on_index_record(gvi_gpu_queue *queue);

#endif
