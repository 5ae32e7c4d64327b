// The contenders that are native code, as loops that grid.py times through ctypes, so that Python's cost is
// in none of them. Each call takes the next of several sets of arrays.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <gpuvec.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <string_view>
#include <type_traits>

namespace {

constexpr int no_idiom = -1;
constexpr size_t scratch_bytes = 1 << 20;

cudaStream_t stream;
cublasHandle_t blas;
void *scratch;

bool start() {
    return scratch || (!cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) && !cublasCreate(&blas) &&
                       !cublasSetStream(blas, stream) && !cudaMalloc(&scratch, scratch_bytes));
}

template <class Set, class Call>
int repeat(Set *sets, int width, int count, int calls, Call call) {
    static unsigned turn;
    int error = 0;
    for (int i = 0; i < calls && !error; i++) error = call(sets + turn++ % count * width);
    return error;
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

template <class W, class Input, class Op>
int sum_of(int n, W *total, Input input, Op op) {
    size_t bytes = scratch_bytes;
    return cub::DeviceReduce::TransformReduce(scratch, bytes, input, total, n, cuda::std::plus<>{}, op, W{0},
                                              stream);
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

// Its results for bf16 are bf16, which grid.py reads from the start of the same place.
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
                           int count, int calls) {
    if (!start()) return 1;
    const std::string_view work = name;
    const bool is_cub = std::string_view(peer) == "CUB";
    cublasSetPointerMode(blas, work == "dot" || work == "norm" ? CUBLAS_POINTER_MODE_DEVICE
                                                               : CUBLAS_POINTER_MODE_HOST);
    const auto call = dtype == GV_F64   ? (is_cub ? with_cub<double> : with_cublas<double>)
                      : dtype == GV_F32 ? (is_cub ? with_cub<float> : with_cublas<float>)
                                        : (is_cub ? with_cub<__nv_bfloat16> : with_cublas<__nv_bfloat16>);
    return repeat(sets, width, count, calls, [&](void **arrays) { return call(work, arrays, n); });
}

extern "C" int repeat_gpuvec(const char *source, const gv_arg *sets, int width, int count, int calls) {
    return repeat(sets, width, count, calls,
                  [&](const gv_arg *args) { return gv_eval(source, args, static_cast<size_t>(width)); });
}
