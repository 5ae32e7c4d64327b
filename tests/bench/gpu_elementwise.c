/* Single ops and allocation. Every contender works on the same device memory. */
#include <math.h>
#include <stdio.h>

#include "gpu.h"

static const float alpha = 0.999F;

typedef enum { ADD, SCALE, AXPY, ACCUMULATE } operation;

typedef struct {
    operation op;
    bool varies; /* an AXPY whose factor changes its sign at each call */
    float factor;
    size_t n, offsets[3];
    gv_vec *vectors[3]; /* a, b and c; only ADD writes c, and the others write b */
    float *a, *b, *c;
    gv_plan *plan;
    cudaGraphExec_t graphs[3];
} operands;

static gv_vec *storage[3];

static float next_factor(operands *on) {
    float factor = on->factor;
    if (on->varies) on->factor = -factor;
    return factor;
}

static void ours(void *context) {
    operands *on = context;
    gv_vec *a = on->vectors[0], *b = on->vectors[1];
    switch (on->op) {
    case ADD: gv_add(on->vectors[2], a, b); break;
    case SCALE: gv_scale(b, b, (double)alpha); break;
    case AXPY: gv_axpy(b, (double)next_factor(on), a); break;
    case ACCUMULATE: gv_add(b, a, b); break;
    }
}

static void with_cub(void *context) {
    operands *on = context;
    MUST(on->op == SCALE  ? cub_scale(on->b, alpha, on->n, peer_stream)
         : on->op == AXPY ? cub_axpy(on->b, next_factor(on), on->a, on->n, peer_stream)
                          : cub_add(on->op == ADD ? on->c : on->b, on->a, on->b, on->n, peer_stream));
}

static void with_textbook(void *context) {
    operands *on = context;
    MUST(on->op == SCALE  ? textbook_scale(on->b, alpha, on->n, peer_stream)
         : on->op == AXPY ? textbook_axpy(on->b, next_factor(on), on->a, on->n, peer_stream)
                          : textbook_add(on->op == ADD ? on->c : on->b, on->a, on->b, on->n, peer_stream));
}

static void with_cublas(void *context) {
    operands *on = context;
    float factor = on->op == AXPY ? next_factor(on) : 1;
    MUST(on->op == SCALE ? cublasSscal(blas, (int)on->n, &alpha, on->b, 1)
                         : cublasSaxpy(blas, (int)on->n, &factor, on->a, 1, on->b, 1));
}

static void ours_replayed(void *context) {
    replay_ours(&((operands *)context)->plan, ours, context);
}

static void cub_replayed(void *context) {
    replay_peer(&((operands *)context)->graphs[0], with_cub, context);
}

static void cublas_replayed(void *context) {
    replay_peer(&((operands *)context)->graphs[1], with_cublas, context);
}

static void textbook_replayed(void *context) {
    replay_peer(&((operands *)context)->graphs[2], with_textbook, context);
}

static void reset(void *context) {
    ((operands *)context)->factor = alpha;
    gv_copy(storage[0], pristine[0]);
    gv_copy(storage[1], pristine[1]);
    gv_fill(storage[2], (double)NAN);
}

/* An odd step samples every position within a tile, and the tolerance allows the peers' fused multiply-add.
 */
static bool is_right(void *context) {
    const operands *on = context;
    enum { SAMPLES = 1 << 16 };
    static float got[SAMPLES];
    size_t step = on->n / SAMPLES | 1,
           count = (on->n - 1) / step < SAMPLES ? (on->n - 1) / step + 1 : SAMPLES;
    gv_vec *sample;
    gv_vec_slice(&sample, on->vectors[on->op == ADD ? 2 : 1], on->n - 1, count, -(ptrdiff_t)step);
    gv_download(got, sample, count);
    gv_vec_free(sample);
    for (size_t k = 0, i = on->n - 1; k < count; k++, i -= step) {
        float a = host_inputs[0][on->offsets[0] + i], b = host_inputs[1][on->offsets[1] + i];
        float want = on->op == SCALE ? alpha * b : on->op == AXPY ? alpha * a + b : a + b;
        if (!(fabsf(got[k] - want) <= 0x1p-22F * want)) return false;
    }
    return true;
}

typedef enum { PLAIN, MISALIGNED, VARYING } variant;

static void race_op(const char *row, const char *work, operation op, int log2, variant kind) {
    if (!starts_row(row)) return;
    for (size_t i = 0; i < 3; i++)
        if (!storage[i]) gv_vec_create(&storage[i], our_stream, GV_F32, gv_vec_length(pristine[0]));
    operands on = {.op = op, .varies = kind == VARYING, .n = (size_t)1 << log2};
    for (size_t i = 0; i < 3; i++) {
        on.offsets[i] = kind == MISALIGNED ? i + 1 : 0;
        gv_vec_slice(&on.vectors[i], storage[i], on.offsets[i], on.n, 1);
    }
    on.a = gv_vec_data(on.vectors[0]);
    on.b = gv_vec_data(on.vectors[1]);
    on.c = gv_vec_data(on.vectors[2]);
    bool replays = log2 <= MAX_REPLAYED_LOG2 && !on.varies; /* a recording would keep its first factor */
    const contender contenders[] = {{"gpuvec", ours},
                                    {"CUB", with_cub},
                                    {"cuBLAS", op == ADD ? NULL : with_cublas},
                                    {"textbook", with_textbook},
                                    {"gpuvec", replays ? ours_replayed : NULL, REPLAY},
                                    {"CUB", replays ? cub_replayed : NULL, REPLAY},
                                    {"cuBLAS", replays && op != ADD ? cublas_replayed : NULL, REPLAY},
                                    {"textbook", replays ? textbook_replayed : NULL, REPLAY}};
    double bytes = (op == SCALE ? 2 : 3) * (double)(on.n * sizeof(float));
    race(&(event){work, log2, bytes, &on, reset, is_right, wait_for_gpu}, contenders, COUNT_OF(contenders));
    gv_plan_free(on.plan);
    free_graphs(on.graphs, COUNT_OF(on.graphs));
    for (size_t i = 0; i < 3; i++) gv_vec_free(on.vectors[i]);
}

enum { ALLOCATION_LOG2 = 20 };

static void create_and_free(void *context) {
    (void)context;
    gv_vec *vec;
    gv_vec_create(&vec, NULL, GV_F32, 1 << ALLOCATION_LOG2);
    gv_vec_free(vec);
}

static void cuda_pool_and_free(void *context) {
    (void)context;
    void *memory = NULL;
    MUST(cudaMallocAsync(&memory, sizeof(float) << ALLOCATION_LOG2, peer_stream));
    MUST(cudaFreeAsync(memory, peer_stream));
}

static void cuda_malloc_and_free(void *context) {
    (void)context;
    void *memory = NULL;
    MUST(cudaMalloc(&memory, sizeof(float) << ALLOCATION_LOG2));
    MUST(cudaFree(memory));
}

void race_elementwise(void) {
    race_op("add", "add", ADD, LARGEST_LOG2, PLAIN);
    race_op("scale", "scale", SCALE, LARGEST_LOG2, PLAIN);
    race_op("axpy", "axpy", AXPY, LARGEST_LOG2, PLAIN);
    race_op("misaligned", "add, misaligned", ADD, LARGEST_LOG2, MISALIGNED);
    race_op("misaligned", "scale, misaligned", SCALE, LARGEST_LOG2, MISALIGNED);
    race_op("misaligned", "axpy, misaligned", AXPY, LARGEST_LOG2, MISALIGNED);
    for (int log2 = 10; log2 <= 26; log2 += log2 == 22 || log2 == 23 ? 1 : 2)
        race_op("accumulate", "c = a + c", ACCUMULATE, log2, PLAIN);
    for (int log2 = 10; log2 <= 16; log2 += 6)
        race_op("new-factor", "axpy, a new factor each call", AXPY, log2, VARYING);
    for (size_t i = 0; i < 3; i++) gv_vec_free(storage[i]);
    if (!starts_row("create")) return;
    cudaMemPool_t pool = NULL; /* it keeps its memory across waits, as ours does */
    MUST(cudaDeviceGetDefaultMemPool(&pool, 0));
    MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX}));
    race(&(event){.work = "create and free", .log2 = ALLOCATION_LOG2, .wait = wait_for_gpu},
         (const contender[]){{"gpuvec", create_and_free},
                             {"cudaMalloc", cuda_malloc_and_free},
                             {"cudaMallocAsync", cuda_pool_and_free}},
         3);
}
