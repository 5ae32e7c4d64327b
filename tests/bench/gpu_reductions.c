/* Reductions to the host. The peers reduce in f32, and in no fixed order. A plan cannot hold such a call, but
 * the library relaunches it through a graph, so the peers are timed in a graph too. */
#include <math.h>

#include "gpu.h"

typedef enum { SUM, DOT, NORM, ARGMAX } reduction;

typedef struct {
    reduction kind;
    int n;
    gv_vec *a, *b;
    double result, truth;
    cudaGraphExec_t graphs[2];
} operands;

typedef struct {
    float value;
    int position; /* from 1, as in BLAS */
} answer;

static answer *pinned; /* the GPU writes it directly, which spares the peers a copy */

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
static void call_cublas(const operands *on, answer *out) {
    const float *a = gv_vec_data(on->a);
    MUST(on->kind == SUM    ? cublasSasum(blas, on->n, a, 1, &out->value)
         : on->kind == DOT  ? cublasSdot(blas, on->n, a, 1, gv_vec_data(on->b), 1, &out->value)
         : on->kind == NORM ? cublasSnrm2(blas, on->n, a, 1, &out->value)
                            : cublasIsamax(blas, on->n, a, 1, &out->position));
}

static void take_from_cublas(operands *on, const answer *found) {
    on->result = on->kind == ARGMAX ? found->position - 1 : (double)found->value;
}

static void with_cublas(void *context) {
    answer found = {0};
    call_cublas(context, &found);
    take_from_cublas(context, &found);
}

static void queue_cublas(void *context) {
    MUST(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    call_cublas(context, pinned);
    MUST(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
}

static void cublas_replayed(void *context) {
    replay_peer(&((operands *)context)->graphs[0], queue_cublas, context);
    MUST(cudaStreamSynchronize(peer_stream));
    take_from_cublas(context, pinned);
}

static void queue_cub(void *context) {
    const operands *on = context;
    const float *a = gv_vec_data(on->a), *b = on->kind == DOT    ? gv_vec_data(on->b)
                                              : on->kind == NORM ? a
                                                                 : NULL;
    MUST(cub_sum_of_products(&pinned->value, a, b, on->n, peer_stream));
}

static void wait_for_cub(operands *on) {
    MUST(cudaStreamSynchronize(peer_stream));
    on->result = on->kind == NORM ? sqrt((double)pinned->value) : (double)pinned->value;
}

static void with_cub(void *context) {
    queue_cub(context);
    wait_for_cub(context);
}

static void cub_replayed(void *context) {
    replay_peer(&((operands *)context)->graphs[1], queue_cub, context);
    wait_for_cub(context);
}

static void reset(void *context) {
    ((operands *)context)->result = (double)NAN;
    *pinned = (answer){NAN, 0};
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
    if (!pinned) MUST(cudaMallocHost((void **)&pinned, sizeof *pinned));
    operands on = {.kind = kind, .n = 1 << log2, .truth = truth_of(kind, 1 << log2)};
    gv_vec_slice(&on.a, pristine[0], 0, (size_t)on.n, 1);
    gv_vec_slice(&on.b, pristine[1], 0, (size_t)on.n, 1);
    const contender contenders[] = {{"gpuvec", ours},
                                    {"CUB", kind != ARGMAX ? with_cub : NULL},
                                    {"cuBLAS", with_cublas},
                                    {"CUB", kind != ARGMAX ? cub_replayed : NULL, REPLAY},
                                    {"cuBLAS", cublas_replayed, REPLAY}};
    race(&(event){work, log2, (kind == DOT ? 8.0 : 4.0) * on.n, &on, reset, is_right, wait_for_gpu},
         contenders, COUNT_OF(contenders));
    free_graphs(on.graphs, COUNT_OF(on.graphs));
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
