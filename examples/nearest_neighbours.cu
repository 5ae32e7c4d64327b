// Ranks points by their mean distance from some queries. cuBLAS multiplies the matrices, an expression makes
// distances of the products, and CUB sorts them, all on one stream.
#include <cub/device/device_radix_sort.cuh>
#include <cublas_v2.h>
#include <gpuvec.h>

#include <cstdio>
#include <cstdlib>

namespace {

constexpr int point_count = 10000, query_count = 5, dimensions = 24, exit_skip = 77;

#define MUST(call) must(static_cast<int>(call), #call)
void must(int result, const char *call) {
    if (result == 0) return;
    std::fprintf(stderr, "%s gave %d. %s\n", call, result, gv_last_error());
    std::exit(1);
}

cudaStream_t stream_of(gv_vec *x) {
    return static_cast<cudaStream_t>(gv_stream_native(gv_vec_stream(x)));
}
float *floats(gv_vec *x) {
    return static_cast<float *>(gv_vec_data(x));
}
int *ints(gv_vec *x) {
    return static_cast<int *>(gv_vec_data(x));
}

// c = a @ b. cuBLAS is column-major, so it is asked for c.T = b.T @ a.T, which needs no copy.
void matmul(cublasHandle_t blas, gv_vec *c, gv_vec *a, gv_vec *b) {
    const int m = gv_vec_shape(a)[0], k = gv_vec_shape(a)[1], n = gv_vec_shape(b)[1];
    const float one = 1, zero = 0;
    MUST(cublasSetStream(blas, stream_of(c)));
    MUST(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, floats(b), n, floats(a), k, &zero,
                     floats(c), n));
}

// Sorts `keys` into `sorted`, and puts the position that each came from in `order`.
void argsort(gv_vec *sorted, gv_vec *order, gv_vec *keys) {
    const int n = gv_vec_length(keys);
    gv_vec *positions, *scratch;
    MUST(GV_EVAL("positions = i32(index(keys))", keys, &positions));
    size_t bytes = 0; // the first call only sets this
    MUST(cub::DeviceRadixSort::SortPairs(nullptr, bytes, floats(keys), floats(sorted), ints(positions),
                                         ints(order), n));
    MUST(gv_vec_create(&scratch, gv_vec_stream(keys), GV_U8, bytes));
    MUST(cub::DeviceRadixSort::SortPairs(gv_vec_data(scratch), bytes, floats(keys), floats(sorted),
                                         ints(positions), ints(order), n, 0, 32, stream_of(keys)));
    gv_vec_free(scratch), gv_vec_free(positions); // a free is ordered with the stream, so no wait is needed
}

} // namespace

int main() {
    int gpus = 0;
    gv_device_count(&gpus);
    if (gpus == 0) return std::puts("SKIP: this example needs a GPU"), exit_skip;

    cublasHandle_t blas;
    gv_stream *stream;
    gv_vec *points, *queries, *products, *distance, *sorted, *order;
    MUST(gv_stream_create(&stream, 0));
    MUST(cublasCreate(&blas));
    MUST(gv_vec_create_shaped(&points, stream, GV_F32, GV_SHAPE(point_count, dimensions)));
    MUST(gv_vec_create_shaped(&queries, stream, GV_F32, GV_SHAPE(dimensions, query_count)));
    MUST(gv_vec_create_shaped(&products, stream, GV_F32, GV_SHAPE(point_count, query_count)));
    MUST(gv_vec_create(&sorted, stream, GV_F32, point_count));
    MUST(gv_vec_create(&order, stream, GV_I32, point_count));
    MUST(gv_normal(points, 1));
    MUST(gv_normal(queries, 2));

    matmul(blas, products, points, queries);
    MUST(GV_EVAL("squares = sum(points**2, axis=1, keepdims=true) - 2*products + sum(queries**2, axis=0)\n"
                 "distance = f32(mean(sqrt(relu(squares)), axis=1))",
                 points, queries, products, &distance));
    argsort(sorted, order, distance);

    // The check takes the distances directly, with no matrix product.
    int nearest = -1, wrong = -1;
    MUST(GV_EVAL("direct = mean(norm(points[:, :, None] - queries, axis=1), axis=1); nearest = order[0]\n"
                 "wrong = sum(!(abs(direct[order] / sorted - 1) < 1e-5)) + sum(sorted[1:] < sorted[:-1])\n"
                 "wrong += sum(bincount(order, size(order)) != 1)",
                 points, queries, sorted, order, &nearest, &wrong));

    MUST(cublasDestroy(blas));
    gv_vec *all[] = {points, queries, products, distance, sorted, order};
    for (gv_vec *vec : all) gv_vec_free(vec);
    gv_stream_free(stream);
    std::printf("point %d of %d is the nearest, %d wrong\n", nearest, point_count, wrong);
    return wrong != 0;
}
