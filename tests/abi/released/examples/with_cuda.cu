// A CUDA program that puts its own kernel and cuBLAS between library calls, on its own stream and memory, and
// then captures the lot in its own graph. nvcc gives it a copy of cudart apart from the library's.
#include <cublas_v2.h>
#include <gpuvec.h>

#include <cstdio>
#include <cstdlib>

namespace {

constexpr int n = 1 << 20, exit_skip = 77;

__global__ void add_index(double *x) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] += i;
}

#define MUST(call) must(static_cast<int>(call), #call)
void must(int result, const char *call) {
    if (result == 0) return;
    std::fprintf(stderr, "%s gave %d. %s\n", call, result, gv_last_error());
    std::exit(1);
}

// Adds 2 * (1 + i) + 1 to each y[i], and leaves their sum in `total`. Nothing here waits or copies.
void step(gv_vec *x, gv_vec *y, gv_vec *total, cublasHandle_t blas) {
    const double two = 2;
    auto *xs = static_cast<double *>(gv_vec_data(x)), *ys = static_cast<double *>(gv_vec_data(y));
    MUST(gv_fill(x, 1));
    add_index<<<n / 256, 256, 0, static_cast<cudaStream_t>(gv_stream_native(gv_vec_stream(x)))>>>(xs);
    MUST(cudaGetLastError());
    MUST(cublasDaxpy(blas, n, &two, xs, 1, ys, 1));
    MUST(GV_EVAL("y += 1; total = sum(y)", y, total));
}

} // namespace

int main() {
    int gpus = 0;
    gv_device_count(&gpus);
    if (gpus == 0) return std::puts("SKIP: this example needs a GPU"), exit_skip;

    cudaStream_t own_stream;
    cublasHandle_t blas;
    double *own_memory, sum = 0;
    MUST(cudaStreamCreate(&own_stream));
    MUST(cudaMalloc(&own_memory, n * sizeof(double)));
    MUST(cublasCreate(&blas));
    MUST(cublasSetStream(blas, own_stream));

    gv_stream *stream;
    gv_vec *x, *y, *total;
    MUST(gv_stream_wrap(&stream, 0, own_stream));
    MUST(gv_vec_wrap(&y, stream, GV_F64, n, own_memory, GV_WRAP_DEVICE));
    MUST(gv_vec_create(&x, stream, GV_F64, n));
    MUST(gv_vec_create(&total, stream, GV_F64, 1));
    MUST(gv_fill(y, 0));
    step(x, y, total, blas);

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    MUST(cudaStreamBeginCapture(own_stream, cudaStreamCaptureModeGlobal));
    step(x, y, total, blas);
    MUST(cudaStreamEndCapture(own_stream, &graph));
    MUST(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    for (int i = 0; i < 9; i++) MUST(cudaGraphLaunch(runnable, own_stream));
    MUST(gv_download(&sum, total, 1));

    MUST(cudaGraphExecDestroy(runnable));
    MUST(cudaGraphDestroy(graph));
    gv_vec_free(x);
    gv_vec_free(y);
    gv_vec_free(total);
    gv_stream_free(stream);
    MUST(cublasDestroy(blas));
    MUST(cudaFree(own_memory));
    MUST(cudaStreamDestroy(own_stream));
    const double expected = 10.0 * n * (n + 2.0);
    std::printf("the sum is %.0f, and should be %.0f\n", sum, expected);
    return sum != expected;
}
