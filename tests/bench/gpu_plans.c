/* Sequences of calls, plain and replayed, beside the same work in cuBLAS and CUB. */
#include <math.h>
#include <stdlib.h>

#include "gpu.h"

/* The recordings of the race that is under way. */
static gv_plan *plan;
static cudaGraphExec_t cublas_graph, cub_graph;

static void free_recordings(void) {
    gv_plan_free(plan);
    free_graphs((cudaGraphExec_t[]){cublas_graph, cub_graph}, 2);
    plan = NULL;
    cublas_graph = cub_graph = NULL;
}

static gv_vec *new_vector(gv_dtype dtype, size_t n) {
    gv_vec *vec;
    gv_vec_create(&vec, our_stream, dtype, n);
    return vec;
}

/* ---- A hundred small ops ---- */

enum { OPS = 100, OPS_LOG2 = 10, OPS_N = 1 << OPS_LOG2 };
static const float half = 0.5F;

static void our_ops(void *context) {
    gv_vec **on = context;
    for (int i = 0; i < OPS; i += 2) {
        gv_axpy(on[1], (double)half, on[0]);
        gv_scale(on[1], on[1], (double)half);
    }
}

static void ops_with_cub(void *context) {
    gv_vec **on = context;
    for (int i = 0; i < OPS; i += 2) {
        MUST(cub_axpy(gv_vec_data(on[1]), half, gv_vec_data(on[0]), OPS_N, peer_stream));
        MUST(cub_scale(gv_vec_data(on[1]), half, OPS_N, peer_stream));
    }
}

static void ops_with_cublas(void *context) {
    gv_vec **on = context;
    for (int i = 0; i < OPS; i += 2) {
        MUST(cublasSaxpy(blas, OPS_N, &half, gv_vec_data(on[0]), 1, gv_vec_data(on[1]), 1));
        MUST(cublasSscal(blas, OPS_N, &half, gv_vec_data(on[1]), 1));
    }
}

static void our_ops_replayed(void *context) {
    replay_ours(&plan, our_ops, context);
}

static void cub_ops_replayed(void *context) {
    replay_peer(&cub_graph, ops_with_cub, context);
}

static void cublas_ops_replayed(void *context) {
    replay_peer(&cublas_graph, ops_with_cublas, context);
}

static void reset_ops(void *context) {
    gv_vec **on = context;
    for (int i = 0; i < 2; i++) gv_upload(on[i], host_inputs[i], OPS_N);
}

/* y = (y + x/2) / 2 tends to x/2. */
static bool ops_are_right(void *context) {
    float got[OPS_N];
    gv_download(got, ((gv_vec **)context)[1], OPS_N);
    for (int i = 0; i < OPS_N; i++)
        if (!(fabsf(got[i] - host_inputs[0][i] / 2) < 1e-6F)) return false;
    return true;
}

static void race_ops(void) {
    gv_vec *on[] = {new_vector(GV_F32, OPS_N), new_vector(GV_F32, OPS_N)};
    const contender contenders[] = {{"gpuvec", our_ops},
                                    {"CUB", ops_with_cub},
                                    {"cuBLAS", ops_with_cublas},
                                    {"gpuvec", our_ops_replayed, REPLAY},
                                    {"CUB", cub_ops_replayed, REPLAY},
                                    {"cuBLAS", cublas_ops_replayed, REPLAY}};
    race(&(event){"100 ops", OPS_LOG2, 0, on, reset_ops, ops_are_right, wait_for_gpu}, contenders,
         COUNT_OF(contenders));
    free_recordings();
    for (int i = 0; i < 2; i++) gv_vec_free(on[i]);
}

/* ---- Ten iterations of conjugate gradients, laid out as in examples/poisson.h ---- */

enum { ITERATIONS = 10 };
enum { PADDED, P, LEFT, RIGHT, UP, DOWN, INSIDE, X, R, Q, PQ, RR, NEXT, FACTORS, VECTORS };

typedef struct {
    int side, n;
    gv_vec *v[VECTORS];
    double want; /* the norm of x after the first contender's run */
} solver;

static float *data(const solver *s, int which) {
    return gv_vec_data(s->v[which]);
}

static void iterate(const solver *s, gv_vec *rr, gv_vec *next) {
    gv_vec *p = s->v[P], *left = s->v[LEFT], *right = s->v[RIGHT], *up = s->v[UP], *down = s->v[DOWN],
           *inside = s->v[INSIDE], *x = s->v[X], *r = s->v[R], *q = s->v[Q], *pq = s->v[PQ];
    GV_EVAL("q = inside ? 4*p - left - right - up - down : 0; pq = sum(p * q)", q, inside, p, left, right, up,
            down, pq);
    GV_EVAL("r -= rr / pq * q; next = sum(r * r)", r, rr, pq, q, next);
    GV_EVAL("x += rr / pq * p; p = r + next / rr * p", x, rr, pq, p, r, next);
}

static void our_solve(void *context) {
    const solver *s = context;
    for (int i = 0; i < ITERATIONS; i++) iterate(s, s->v[i % 2 ? NEXT : RR], s->v[i % 2 ? RR : NEXT]);
}

/* As in the CUDA samples' solver: each dot product comes to the host. */
static void solve_with_cublas(void *context) {
    const solver *s = context;
    static const float one = 1;
    float *p = data(s, P), *q = data(s, Q), *r = data(s, R), rr = 0, pq = 0, next = 0;
    MUST(cudaMemcpy(&rr, data(s, RR), sizeof rr, cudaMemcpyDeviceToHost));
    for (int i = 0; i < ITERATIONS; i++) {
        MUST(textbook_stencil(q, p, s->side, peer_stream));
        MUST(cublasSdot(blas, s->n, p, 1, q, 1, &pq));
        MUST(cublasSaxpy(blas, s->n, &(float){rr / pq}, p, 1, data(s, X), 1));
        MUST(cublasSaxpy(blas, s->n, &(float){-rr / pq}, q, 1, r, 1));
        MUST(cublasSdot(blas, s->n, r, 1, r, 1, &next));
        MUST(cublasSscal(blas, s->n, &(float){next / rr}, p, 1));
        MUST(cublasSaxpy(blas, s->n, &one, r, 1, p, 1));
        rr = next;
    }
    MUST(cudaMemcpyAsync(data(s, RR), &rr, sizeof rr, cudaMemcpyHostToDevice, peer_stream));
}

static void solve_with_device_scalars(void *context) {
    const solver *s = context;
    float *p = data(s, P), *q = data(s, Q), *r = data(s, R),
          *factors = data(s, FACTORS); /* a ratio, its negative, and 1 */
    MUST(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    for (int i = 0; i < ITERATIONS; i++) {
        float *rr = data(s, i % 2 ? NEXT : RR), *next = data(s, i % 2 ? RR : NEXT);
        MUST(textbook_stencil(q, p, s->side, peer_stream));
        MUST(cublasSdot(blas, s->n, p, 1, q, 1, data(s, PQ)));
        MUST(textbook_ratio(factors, rr, data(s, PQ), peer_stream));
        MUST(cublasSaxpy(blas, s->n, factors, p, 1, data(s, X), 1));
        MUST(cublasSaxpy(blas, s->n, factors + 1, q, 1, r, 1));
        MUST(cublasSdot(blas, s->n, r, 1, r, 1, next));
        MUST(textbook_ratio(factors, next, rr, peer_stream));
        MUST(cublasSscal(blas, s->n, factors, p, 1));
        MUST(cublasSaxpy(blas, s->n, factors + 2, r, 1, p, 1));
    }
    MUST(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
}

static void our_solve_replayed(void *context) {
    replay_ours(&plan, our_solve, context);
}

static void cublas_solve_replayed(void *context) {
    replay_peer(&cublas_graph, solve_with_device_scalars, context);
}

static void reset_solver(void *context) {
    const solver *s = context;
    gv_vec *p = s->v[P], *inside = s->v[INSIDE], *x = s->v[X], *r = s->v[R], *rr = s->v[RR];
    gv_fill(s->v[PADDED], 0);
    GV_EVAL("inside = index() % side < side - 1; r = inside ? normalf(1) : 0; p = r; x = 0; rr = sum(r * r)",
            inside, gv_arg_int("side", s->side), r, p, x, rr);
}

static bool solvers_agree(void *context) {
    solver *s = context;
    double got = 0;
    gv_norm(&got, s->v[X]);
    if (s->want == 0) s->want = got;
    return got > 0 && fabs(got / s->want - 1) < 1e-4;
}

static void race_solver(int log2) {
    size_t side = (size_t)1 << log2 / 2, n = side * side;
    solver s = {(int)side, (int)n, .v[PADDED] = new_vector(GV_F32, n + 2 * side)};
    const size_t starts[] = {[P] = side, side - 1, side + 1, 0, 2 * side};
    for (int i = P; i <= DOWN; i++) gv_vec_slice(&s.v[i], s.v[PADDED], starts[i], n, 1);
    for (int i = INSIDE; i < VECTORS; i++)
        s.v[i] = new_vector(i == INSIDE ? GV_BOOL : GV_F32, i <= Q ? n : i == FACTORS ? 3 : 1);
    const contender contenders[] = {{"gpuvec", our_solve},
                                    {"cuBLAS", solve_with_cublas},
                                    {"cuBLAS with device scalars", solve_with_device_scalars},
                                    {"gpuvec", our_solve_replayed, REPLAY},
                                    {"cuBLAS with device scalars", cublas_solve_replayed, REPLAY}};
    race(&(event){"10 iterations of CG", log2, 41.0 * ITERATIONS * (double)n, &s, reset_solver, solvers_agree,
                  wait_for_gpu, .resets_each_round = true},
         contenders, COUNT_OF(contenders));
    free_recordings();
    for (int i = 0; i < VECTORS; i++) gv_vec_free(s.v[i]);
}

void race_plans(void) {
    gv_set_jit(GV_JIT_ALWAYS); /* the steady state, which a long run reaches by itself */
    if (starts_row("ops")) race_ops();
    if (starts_row("solver")) {
        race_solver(16);
        race_solver(24);
    }
    gv_set_jit(GV_JIT_AUTO);
}
