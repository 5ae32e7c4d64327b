/* Finds out whether the user is capturing a stream. All of these run under a context guard. */
#ifndef GVI_CUDA_DRIVER_CAPTURE_H
#define GVI_CUDA_DRIVER_CAPTURE_H

#include "cuda/driver/gpu.h"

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

#endif
