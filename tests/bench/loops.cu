// CUB and cuBLAS, as loops that the grid times through ctypes, so that Python's cost is in none of them. Each
// call takes the next of several sets of arrays.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <gpuvec.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <limits>
#include <string_view>
#include <type_traits>

namespace {

constexpr int no_idiom = -1;
constexpr size_t scratch_bytes = 1 << 20, workspace_bytes = 32 << 20;

cudaStream_t stream;
cublasHandle_t blas;
void *scratch, *workspace, *normalizer;

// Without a workspace of its own, cuBLAS would put an allocation into each graph.
bool start() {
    return scratch || (!cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) && !cublasCreate(&blas) &&
                       !cublasSetStream(blas, stream) && !cudaMalloc(&workspace, workspace_bytes) &&
                       !cublasSetWorkspace(blas, workspace, workspace_bytes) &&
                       !cudaMalloc(&normalizer, 2 * sizeof(double)) && !cudaMalloc(&scratch, scratch_bytes));
}

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <class T>
__device__ Wide<T> wide(T value) {
    return static_cast<Wide<T>>(value);
}

template <class Out, class Op, class... Inputs>
int transform(int n, Out out, Op op, Inputs... inputs) {
    return cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), out, n, op, stream);
}

template <class Out, class Input, class Combine, class Op, class Value>
int reduce(int n, Out out, Input input, Combine combine, Op op, Value first) {
    size_t bytes = scratch_bytes;
    return cub::DeviceReduce::TransformReduce(scratch, bytes, input, out, n, combine, op, first, stream);
}

template <class W, class Input, class Op>
int sum_of(int n, W *total, Input input, Op op) {
    return reduce(n, total, input, cuda::std::plus<>{}, op, W{0});
}

template <class W>
struct SquareRoot {
    __host__ __device__ W operator()(W x) const { return sqrt(x); }
};

template <class W>
struct Normalizer {
    W max, sum; // the sum is of exp(x - max)
};

template <class W>
struct MergeNormalizers {
    __device__ Normalizer<W> operator()(Normalizer<W> a, Normalizer<W> b) const {
        const Normalizer<W> high = a.max > b.max ? a : b, low = a.max > b.max ? b : a;
        return {high.max, high.sum + low.sum * exp(low.max - high.max)};
    }
};

// The online form finds the maximum and the sum in one pass, so it reads x twice and not three times.
template <class T>
int softmax(int n, const T *x, T *y, bool is_online) {
    using W = Wide<T>;
    constexpr W lowest = std::numeric_limits<W>::lowest();
    auto *found = static_cast<Normalizer<W> *>(normalizer);
    const auto alone = [] __host__ __device__(T v) -> Normalizer<W> { return {static_cast<W>(v), 1}; };
    const auto widen = [] __host__ __device__(T v) -> W { return static_cast<W>(v); };
    const auto term = [found] __host__ __device__(T v) -> W { return exp(static_cast<W>(v) - found->max); };
    const auto share = [found] __device__(T v) -> T { return exp(wide(v) - found->max) / found->sum; };
    int error = is_online ? reduce(n, found, x, MergeNormalizers<W>{}, alone, Normalizer<W>{lowest, 0})
                          : reduce(n, &found->max, x, cuda::maximum<>{}, widen, lowest);
    if (!error && !is_online) error = sum_of(n, &found->sum, x, term);
    return error ? error : transform(n, y, share, x);
}

template <class T>
struct Add {
    __device__ T operator()(T a, T b) const { return wide(a) + wide(b); }
};

template <class T>
struct EveryOther {
    const T *data;
    __device__ T operator()(int i) const { return data[2 * static_cast<size_t>(i)]; }
};

template <class T>
struct Scholes {
    __device__ thrust::tuple<T, T> operator()(T price, T strike, T years) const {
        using W = Wide<T>;
        const W s = wide(price), k = wide(strike), t = wide(years), spread = W(0.3) * sqrt(t);
        const W d1 = (log(s / k) + W(0.065) * t) / spread, discounted = k * exp(W(-0.02) * t);
        const W n1 = W(0.5) + W(0.5) * erf(d1 * W(0.70710678)),
                n2 = W(0.5) + W(0.5) * erf((d1 - spread) * W(0.70710678));
        return {T(s * n1 - discounted * n2), T(discounted * (1 - n2) - s * (1 - n1))};
    }
};

template <class T>
struct AdamW {
    __device__ thrust::tuple<T, T, T> operator()(T w, T g, T old_m, T old_v) const {
        using W = Wide<T>;
        const W m = W(0.9) * wide(old_m) + W(0.1) * wide(g),
                v = W(0.999) * wide(old_v) + W(0.001) * wide(g) * wide(g);
        return {T(wide(w) * W(0.99999) - W(0.001) * m / (sqrt(v) + W(1e-8))), T(m), T(v)};
    }
};

// The arrays are in the order of the workload's inputs and then its other outputs.
template <class T>
int with_cub(std::string_view work, void **arrays, int n) {
    using W = Wide<T>;
    const auto at = [&](int number) { return static_cast<T *>(arrays[number]); };
    const T *a = at(0), *b = at(1);
    const thrust::counting_iterator<int> indices(0);
    if (work == "add") return transform(n, at(2), Add<T>{}, a, b);
    if (work == "misaligned") return transform(n, at(2), Add<T>{}, a + 1, b + 3);
    if (work == "reversed") return transform(n, at(2), Add<T>{}, thrust::make_reverse_iterator(a + n), b);
    if (work == "step 2")
        return transform(n, at(2), Add<T>{}, thrust::make_transform_iterator(indices, EveryOther<T>{a}),
                         thrust::make_transform_iterator(indices, EveryOther<T>{b}));
    if (work == "scale")
        return transform(
            n, at(0), [] __device__(T x) -> T { return W(-1) * wide(x); }, a);
    if (work == "axpy")
        return transform(
            n, at(1), [] __device__(T x, T y) -> T { return W(0.5) * wide(x) + wide(y); }, a, b);
    if (work == "exp")
        return transform(
            n, at(1), [] __device__(T x) -> T { return exp(wide(x)); }, a);
    if (work == "chain")
        return transform(
            n, at(3),
            [] __device__(T x, T y, T z) -> T {
                return tanh(W(2.5) * wide(x) + wide(y)) * exp(-wide(z)) +
                       sqrt(wide(x) * wide(x) + wide(y) * wide(y));
            },
            a, b, at(2));
    if (work == "scholes")
        return transform(n, thrust::make_zip_iterator(at(3), at(4)), Scholes<T>{}, a, b, at(2));
    if (work == "adamw")
        return transform(n, thrust::make_zip_iterator(at(0), at(2), at(3)), AdamW<T>{}, a, b, at(2), at(3));
    if (work == "sum")
        return sum_of(n, static_cast<W *>(arrays[1]), a,
                      [] __host__ __device__(T x) -> W { return static_cast<W>(x); });
    if (work == "norm")
        return reduce(
            n, thrust::make_transform_output_iterator(static_cast<W *>(arrays[1]), SquareRoot<W>{}), a,
            cuda::std::plus<>{},
            [] __host__ __device__(T x) -> W { return static_cast<W>(x) * static_cast<W>(x); }, W{0});
    if (work == "softmax" || work == "online softmax") return softmax(n, a, at(1), work != "softmax");
    if (work == "dot")
        return sum_of(n, static_cast<W *>(arrays[2]), indices, [a, b] __host__ __device__(int i) -> W {
            return static_cast<W>(a[i]) * static_cast<W>(b[i]);
        });
    if (work == "sqdist")
        return sum_of(n, static_cast<W *>(arrays[2]), indices, [a, b] __host__ __device__(int i) -> W {
            const W gap = static_cast<W>(a[i]) - static_cast<W>(b[i]);
            return gap * gap;
        });
    return no_idiom;
}

// Its results for bf16 are bf16, which the grid reads from the start of the same place.
template <class T>
int with_cublas(std::string_view work, void **arrays, int n) {
    constexpr cudaDataType wide_type = std::is_same_v<T, double> ? CUDA_R_64F : CUDA_R_32F,
                           type = sizeof(T) == 2 ? CUDA_R_16BF : wide_type;
    static const Wide<T> half = 0.5, minus_one = -1;
    if (work == "scale") return cublasScalEx(blas, n, &minus_one, wide_type, arrays[0], type, 1, wide_type);
    if (work == "axpy")
        return cublasAxpyEx(blas, n, &half, wide_type, arrays[0], type, 1, arrays[1], type, 1, wide_type);
    if (work == "dot")
        return cublasDotEx(blas, n, arrays[0], type, 1, arrays[1], type, 1, arrays[2], type, wide_type);
    if (work == "norm") return cublasNrm2Ex(blas, n, arrays[0], type, 1, arrays[1], type, wide_type);
    return no_idiom;
}

} // namespace

extern "C" int repeat_peer(const char *peer, const char *name, int dtype, int n, void **sets, int width,
                           int count, int first, int calls) {
    if (!start()) return 1;
    const std::string_view work = name;
    const bool is_cub = std::string_view(peer) == "CUB";
    cublasSetPointerMode(blas, work == "dot" || work == "norm" ? CUBLAS_POINTER_MODE_DEVICE
                                                               : CUBLAS_POINTER_MODE_HOST);
    const auto call = dtype == GV_F64   ? (is_cub ? with_cub<double> : with_cublas<double>)
                      : dtype == GV_F32 ? (is_cub ? with_cub<float> : with_cublas<float>)
                                        : (is_cub ? with_cub<__nv_bfloat16> : with_cublas<__nv_bfloat16>);
    int error = 0;
    for (int i = first; i < first + calls && !error; i++) error = call(work, sets + i % count * width, n);
    return error;
}

// Makes a graph of one call for each set. The peer must have run plainly first. The graphs last as long as
// the process.
extern "C" int capture_peer(const char *peer, const char *name, int dtype, int n, void **sets, int width,
                            int count, cudaGraphExec_t *graphs) {
    for (int i = 0; i < count; i++) {
        cudaGraph_t graph;
        if (const int error = cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal)) return error;
        const int call_error = repeat_peer(peer, name, dtype, n, sets, width, count, i, 1);
        if (const int error = cudaStreamEndCapture(stream, &graph)) return error;
        const int error = call_error ? call_error : cudaGraphInstantiate(&graphs[i], graph);
        cudaGraphDestroy(graph);
        if (error) return error;
    }
    return 0;
}

extern "C" int repeat_graphs(cudaGraphExec_t *graphs, int count, int first, int calls) {
    int error = 0;
    for (int i = first; i < first + calls && !error; i++) error = cudaGraphLaunch(graphs[i % count], stream);
    return error;
}
