// The works with indices in CUB, and a scatter-add by float atomics. Each takes its inputs, its outputs and a
// length, queues one call on the default stream, and gives CUDA's error.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include <cstdint>

namespace {

constexpr size_t scratch_bytes = 64 << 20;
constexpr int block = 256;

// `call` takes CUB's temporary storage and its size. The storage lasts as long as the process.
template <class Call>
int with_scratch(Call call) {
    static void *scratch;
    if (!scratch)
        if (const int error = cudaMalloc(&scratch, scratch_bytes)) return error;
    size_t bytes = scratch_bytes;
    return call(scratch, bytes);
}

struct IsPositive {
    __device__ bool operator()(float x) const { return x > 0; }
};

__global__ void add_atomically(const int32_t *k, const float *v, float *h, int n) {
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n) atomicAdd(&h[k[i]], v[i]);
}

} // namespace

extern "C" int atomic_scatter_add(const int32_t *k, const float *v, float *h, int n) {
    add_atomically<<<(n + block - 1) / block, block>>>(k, v, h, n);
    return cudaGetLastError();
}

extern "C" int cub_histogram(const uint8_t *x, int32_t *h, int n) {
    return with_scratch([=](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, x, h, 257, 0, 256, n);
    });
}

extern "C" int cub_cumsum(const float *x, float *y, int n) {
    return with_scratch(
        [=](void *scratch, size_t &bytes) { return cub::DeviceScan::InclusiveSum(scratch, bytes, x, y, n); });
}

extern "C" int cub_compress(const float *x, float *y, int64_t *count, int n) {
    return with_scratch([=](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, x, y, count, n, IsPositive{});
    });
}
