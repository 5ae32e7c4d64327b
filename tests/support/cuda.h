/* For suites that call CUDA themselves. */
#ifndef TESTS_CUDA_H
#define TESTS_CUDA_H

#include <cuda_runtime_api.h>

#include "support.h"

#define CUDA_OK(call) ck_assert_int_eq(call, cudaSuccess)

/* A fixture. */
static inline void use_cuda(void) {
    emulate_lazily();
    CUDA_OK(cudaSetDevice(test_device));
}

/* Leaves a queue that takes a card some milliseconds, at whose end the vector is all `value`. */
static inline void fill_slowly(gv_vec *vec, double value) {
    gv_vec *ballast;
    OK(gv_vec_create(&ballast, gv_vec_stream(vec), GV_F32, wants_short_vectors() ? 64 : 1 << 27));
    for (int i = 0; i < 40; i++) OK(gv_fill(ballast, i));
    gv_vec_free(ballast);
    OK(gv_fill(vec, value));
}

static inline void begin_capture(gv_stream *stream) {
    CUDA_OK(cudaStreamBeginCapture(gv_stream_native(stream), cudaStreamCaptureModeGlobal));
}

static inline cudaGraphExec_t end_capture(gv_stream *stream) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA_OK(cudaStreamEndCapture(gv_stream_native(stream), &graph));
    CUDA_OK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    CUDA_OK(cudaGraphDestroy(graph));
    return runnable;
}

static inline void launch_and_destroy(gv_stream *stream, cudaGraphExec_t runnable, int launches) {
    for (int i = 0; i < launches; i++) CUDA_OK(cudaGraphLaunch(runnable, gv_stream_native(stream)));
    CUDA_OK(cudaGraphExecDestroy(runnable));
}

#endif
