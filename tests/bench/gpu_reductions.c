/* Reductions to the host. The peers reduce in f32, and in no fixed order. */
#include <math.h>

#include "gpu.h"

typedef enum { SUM, DOT, NORM, ARGMAX } reduction;

typedef struct {
    reduction kind;
    int n;
    gv_vec *a, *b;
    double result, truth;
} operands;

static void ours(void *context) {
    operands *on = context;
    size_t index = 0;
    switch (on->kind) {
    case SUM: gv_sum(&on->result, on->a); break;
    case DOT: gv_dot(&on->result, on->a, on->b); break;
    case NORM: gv_norm(&on->result, on->a); break;
    case ARGMAX: gv_argmax(&index, on->a), on->result = (double)index; break;
    }
}

/* The inputs are positive, so their sum is the sum of their magnitudes. */
static void with_cublas(void *context) {
    operands *on = context;
    const float *a = gv_vec_data(on->a);
    float value = 0;
    int position = 0;
    MUST(on->kind == SUM    ? cublasSasum(blas, on->n, a, 1, &value)
         : on->kind == DOT  ? cublasSdot(blas, on->n, a, 1, gv_vec_data(on->b), 1, &value)
         : on->kind == NORM ? cublasSnrm2(blas, on->n, a, 1, &value)
                            : cublasIsamax(blas, on->n, a, 1, &position));
    on->result = on->kind == ARGMAX ? position - 1 : (double)value;
}

static void with_cub(void *context) {
    operands *on = context;
    float value;
    MUST(cub_sum_of_products(&value, gv_vec_data(on->a), on->kind == DOT ? gv_vec_data(on->b) : NULL, on->n,
                             peer_stream));
    on->result = (double)value;
}

static bool is_right(void *context) {
    const operands *on = context;
    return fabs(on->result - on->truth) <= (on->kind == ARGMAX ? 0 : 1e-4 * on->truth);
}

static double truth_of(reduction kind, int n) {
    const float *a = host_inputs[0], *b = kind == DOT ? host_inputs[1] : a;
    double total = 0;
    int best = 0;
    for (int i = 0; i < n; i++) {
        total += (double)a[i] * (kind == SUM ? 1 : (double)b[i]);
        if (a[i] > a[best]) best = i;
    }
    return kind == ARGMAX ? best : kind == NORM ? sqrt(total) : total;
}

static void race_reduction(const char *work, reduction kind, int log2) {
    if (!starts_row(work)) return;
    operands on = {.kind = kind, .n = 1 << log2, .truth = truth_of(kind, 1 << log2)};
    gv_vec_slice(&on.a, pristine[0], 0, (size_t)on.n, 1);
    gv_vec_slice(&on.b, pristine[1], 0, (size_t)on.n, 1);
    const contender contenders[] = {
        {"gpuvec", ours}, {"CUB", kind <= DOT ? with_cub : NULL}, {"cuBLAS", with_cublas}};
    race(&(event){work, log2, (kind == DOT ? 8.0 : 4.0) * on.n, &on, NULL, is_right, wait_for_gpu},
         contenders, COUNT_OF(contenders));
    gv_vec_free(on.a);
    gv_vec_free(on.b);
}

void race_reductions(void) {
    race_reduction("sum", SUM, LARGEST_LOG2);
    race_reduction("norm", NORM, LARGEST_LOG2);
    race_reduction("argmax", ARGMAX, LARGEST_LOG2);
    race_reduction("dot", DOT, LARGEST_LOG2);
    for (int log2 = 10; log2 <= 24; log2 += 2) race_reduction("dot", DOT, log2);
}
