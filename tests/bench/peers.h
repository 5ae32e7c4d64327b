/* The peers that are CUDA C++: CUB, and the kernels that a textbook would give. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cub_add(float *out, const float *a, const float *b, size_t n, cudaStream_t stream);
cudaError_t cub_scale(float *x, float alpha, size_t n, cudaStream_t stream);
cudaError_t cub_axpy(float *y, float alpha, const float *x, size_t n, cudaStream_t stream);

/* The sum of a[i] * b[i], or of a[i] if `b` is NULL. The GPU writes `result`. The first call allocates. */
cudaError_t cub_sum_of_products(float *result, const float *a, const float *b, int n, cudaStream_t stream);

cudaError_t textbook_add(float *out, const float *a, const float *b, size_t n, cudaStream_t stream);
cudaError_t textbook_scale(float *x, float alpha, size_t n, cudaStream_t stream);
cudaError_t textbook_axpy(float *y, float alpha, const float *x, size_t n, cudaStream_t stream);

/* The five-point stencil of examples/poisson.h, and {a / b, -a / b, 1} for cuBLAS's device scalars. */
cudaError_t textbook_stencil(float *q, const float *p, int side, cudaStream_t stream);
cudaError_t textbook_ratio(float *factors, const float *a, const float *b, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
