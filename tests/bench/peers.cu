#include "peers.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace {

struct Add {
    __device__ float operator()(float a, float b) const { return a + b; }
};

struct Scale {
    float alpha;
    __device__ float operator()(float x) const { return alpha * x; }
};

struct Axpy {
    float alpha;
    __device__ float operator()(float x, float y) const { return alpha * x + y; }
};

struct Square {
    __device__ float operator()(float x) const { return x * x; }
};

struct Product {
    const float *a, *b;
    __device__ float operator()(int i) const { return a[i] * b[i]; }
};

template <class Op, class... Inputs>
__global__ void one_element_a_thread(Op op, size_t n, float *out, Inputs... inputs) {
    size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) out[i] = op(inputs[i]...);
}

template <class Op, class... Inputs>
cudaError_t textbook(Op op, size_t n, cudaStream_t stream, float *out, Inputs... inputs) {
    constexpr unsigned threads = 256;
    one_element_a_thread<<<static_cast<unsigned>((n + threads - 1) / threads), threads, 0, stream>>>(
        op, n, out, inputs...);
    return cudaGetLastError();
}

template <class Op, class... Inputs>
cudaError_t transform(Op op, size_t n, cudaStream_t stream, float *out, Inputs... inputs) {
    return cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), out, static_cast<int>(n), op,
                                           stream);
}

__global__ void stencil(float *__restrict__ q, const float *__restrict__ p, int side) {
    const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
              i = static_cast<int>(blockIdx.y) * side + column;
    q[i] = column < side - 1 ? 4 * p[i] - p[i - 1] - p[i + 1] - p[i - side] - p[i + side] : 0;
}

__global__ void ratio(float *factors, const float *a, const float *b) {
    factors[0] = *a / *b;
    factors[1] = -factors[0];
    factors[2] = 1;
}

} // namespace

cudaError_t textbook_stencil(float *q, const float *p, int side, cudaStream_t stream) {
    stencil<<<dim3(static_cast<unsigned>(side) / 256, static_cast<unsigned>(side)), 256, 0, stream>>>(q, p,
                                                                                                      side);
    return cudaGetLastError();
}

cudaError_t textbook_ratio(float *factors, const float *a, const float *b, cudaStream_t stream) {
    ratio<<<1, 1, 0, stream>>>(factors, a, b);
    return cudaGetLastError();
}

cudaError_t cub_add(float *out, const float *a, const float *b, size_t n, cudaStream_t stream) {
    return transform(Add{}, n, stream, out, a, b);
}
cudaError_t cub_scale(float *x, float alpha, size_t n, cudaStream_t stream) {
    return transform(Scale{alpha}, n, stream, x, x);
}
cudaError_t cub_axpy(float *y, float alpha, const float *x, size_t n, cudaStream_t stream) {
    return transform(Axpy{alpha}, n, stream, y, x, y);
}
cudaError_t textbook_add(float *out, const float *a, const float *b, size_t n, cudaStream_t stream) {
    return textbook(Add{}, n, stream, out, a, b);
}
cudaError_t textbook_scale(float *x, float alpha, size_t n, cudaStream_t stream) {
    return textbook(Scale{alpha}, n, stream, x, x);
}
cudaError_t textbook_axpy(float *y, float alpha, const float *x, size_t n, cudaStream_t stream) {
    return textbook(Axpy{alpha}, n, stream, y, x, y);
}

// CUB gets its best case: scratch made once.
cudaError_t cub_sum_of_products(float *result, const float *a, const float *b, int n, cudaStream_t stream) {
    static void *scratch;
    size_t scratch_bytes = 1 << 20;
    if (!scratch && cudaMalloc(&scratch, scratch_bytes)) return cudaGetLastError();
    if (!b) return cub::DeviceReduce::Sum(scratch, scratch_bytes, a, result, n, stream);
    if (a == b)
        return cub::DeviceReduce::TransformReduce(scratch, scratch_bytes, a, result, n, cuda::std::plus<>{},
                                                  Square{}, 0.0F, stream);
    return cub::DeviceReduce::TransformReduce(scratch, scratch_bytes, thrust::counting_iterator<int>(0),
                                              result, n, cuda::std::plus<>{}, Product{a, b}, 0.0F, stream);
}
