// The works with loops, written by hand. Each takes its square arrays, their side and the rounds, queues its
// work, and gives CUDA's error. The file is built with fused multiply-adds and without.
#include <cublas_v2.h>

#include <cstdint>
#include <map>

#include "scalar/ops.h"

namespace {

constexpr int block = 256;

__device__ int element() {
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void integrate(float *xs, float *ys, float *zs, int rounds) {
    float x = xs[element()], y = ys[element()], z = zs[element()];
    for (int k = 0; k < rounds; k++) {
        const float a = 10 * (y - x), b = x * (28 - z) - y, c = x * y - 8.0F / 3 * z;
        x += 0.001F * a, y += 0.001F * b, z += 0.001F * c;
    }
    xs[element()] = x, ys[element()] = y, zs[element()] = z;
}

__global__ void count_rounds(const float *cis, int32_t *counts, const float *crs, int rounds) {
    const float cr = crs[element()], ci = cis[element()];
    float a = 0, b = 0;
    int k = 0;
    for (; k < rounds && a * a + b * b <= 4; k++) {
        const float next = a * a - b * b + cr;
        b = 2 * a * b + ci;
        a = next;
    }
    counts[element()] = k;
}

// It has the library's generator and exp, so that both do the same work.
__global__ void simulate(float *payoff, int64_t n, int rounds) {
    float s = 100, total = 0;
    for (int k = 0; k < rounds; k++) {
        s *= gvi_exp_f32(0.03F / 252 + 0.012598816F * gvi_normalf_i64(7, element() + k * n));
        total += s;
    }
    payoff[element()] = fmaxf(total / 252 - 100, 0);
}

__global__ void relax(float *__restrict__ to, const float *__restrict__ u, int side) {
    const int i = element(), row = i / side, column = i % side;
    if (row > 0 && row < side - 1 && column > 0 && column < side - 1)
        to[i] = (u[i - side] + u[i + side] + u[i - 1] + u[i + 1]) / 4;
}

__global__ void start_solver(float *x, float *r, float *p, const float *b, int side) {
    const int i = element();
    x[i] = 0, p[i] = r[i] = i % side < side - 1 ? b[i] : 0;
}

__global__ void stencil(float *__restrict__ q, const float *__restrict__ p, int side) {
    const int i = element();
    q[i] = i % side < side - 1 ? 4 * p[i] - p[i - 1] - p[i + 1] - p[i - side] - p[i + side] : 0;
}

__global__ void ratio(float *factors, const float *a, const float *b) {
    factors[0] = *a / *b, factors[1] = -factors[0], factors[2] = 1;
}

cudaStream_t own_stream() {
    static cudaStream_t stream;
    if (!stream) cudaStreamCreate(&stream);
    return stream;
}

// The graph for those arrays lasts as long as the process.
template <class Prepare, class Queue>
int replay(const void *array, int side, Prepare prepare, Queue queue) {
    static std::map<std::pair<const void *, int>, cudaGraphExec_t> graphs;
    cudaGraphExec_t &runnable = graphs[{array, side}];
    if (!runnable) {
        cudaGraph_t graph;
        prepare();
        cudaStreamBeginCapture(own_stream(), cudaStreamCaptureModeRelaxed);
        queue();
        if (const int error = cudaStreamEndCapture(own_stream(), &graph)) return error;
        if (const int error = cudaGraphInstantiateWithFlags(&runnable, graph, 0)) return error;
    }
    return cudaGraphLaunch(runnable, own_stream());
}

} // namespace

extern "C" int wait_for_gpu() {
    return cudaDeviceSynchronize();
}

extern "C" int lorenz(float *x, float *y, float *z, int side, int rounds) {
    integrate<<<side * side / block, block>>>(x, y, z, rounds);
    return cudaGetLastError();
}

extern "C" int mandelbrot(const float *ci, int32_t *count, const float *cr, int side, int rounds) {
    count_rounds<<<side * side / block, block>>>(ci, count, cr, rounds);
    return cudaGetLastError();
}

extern "C" int asian(float *payoff, int side, int rounds) {
    simulate<<<side * side / block, block>>>(payoff, side * side, rounds);
    return cudaGetLastError();
}

extern "C" int jacobi(float *u, float *v, int side, int rounds) {
    return replay(
        u, side, [] {},
        [&] {
            for (int k = 0; k < rounds; k++)
                relax<<<side * side / block, block, 0, own_stream()>>>(k % 2 ? u : v, k % 2 ? v : u, side);
        });
}

extern "C" int cg(const float *b, float *x, int side, int rounds) {
    constexpr int workspace_floats = 8 << 20, scalar_floats = 64;
    const int n = side * side;
    cublasHandle_t blas;
    float *memory;
    auto prepare = [&] {
        const size_t bytes = sizeof(float) * (workspace_floats + scalar_floats + 3 * n + 2 * side);
        cudaMalloc(&memory, bytes);
        cudaMemset(memory, 0, bytes);
        cublasCreate(&blas);
        cublasSetStream(blas, own_stream());
        cublasSetWorkspace(blas, memory, sizeof(float) * workspace_floats);
        cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    };
    return replay(x, side, prepare, [&] {
        float *factors = memory + workspace_floats, *pq = factors + 3, *rr = pq + 1, *next = rr + 1,
              *r = factors + scalar_floats, *q = r + n, *p = q + n + side;
        start_solver<<<n / block, block, 0, own_stream()>>>(x, r, p, b, side);
        cublasSdot(blas, n, r, 1, r, 1, rr);
        for (int k = 0; k < rounds; k++, std::swap(rr, next)) {
            stencil<<<n / block, block, 0, own_stream()>>>(q, p, side);
            cublasSdot(blas, n, p, 1, q, 1, pq);
            ratio<<<1, 1, 0, own_stream()>>>(factors, rr, pq);
            cublasSaxpy(blas, n, factors, p, 1, x, 1);
            cublasSaxpy(blas, n, factors + 1, q, 1, r, 1);
            cublasSdot(blas, n, r, 1, r, 1, next);
            ratio<<<1, 1, 0, own_stream()>>>(factors, next, rr);
            cublasSscal(blas, n, factors, p, 1);
            cublasSaxpy(blas, n, factors + 2, r, 1, p, 1);
        }
    });
}
