/* Conjugate gradients with no trip to the host: the scalars stay on the device, and a plan replays ten
 * iterations with one launch. */
#include <stdio.h>

#include "poisson.h"

enum { ITERATIONS_A_PLAN = 10, MAX_ITERATIONS = 2000 };

/* Three kernels. `rr` holds the squared residual, and `next` receives the new one. */
static void iterate(const band *b, gv_vec *pq, gv_vec *rr, gv_vec *next) {
    gv_vec *x = b->x, *r = b->r, *p = b->p, *q = b->q;
    apply_stencil(b, gv_arg_vec("pq", pq));
    GV_EVAL("r -= rr / pq * q; next = sum(r * r)", r, rr, pq, q, next);
    GV_EVAL("x += rr / pq * p; p = r + next / rr * p", x, rr, pq, p, r, next);
}

int main(void) {
    gv_stream *stream;
    gv_vec *pq, *rr[2];
    gv_plan *plan;
    band whole;
    gv_stream_create(&stream, GV_DEVICE_AUTO);
    make_band(&whole, stream, 0, (size_t)SIDE * SIDE);
    gv_vec_create(&pq, stream, GV_F64, 1);
    for (int i = 0; i < 2; i++) gv_vec_create(&rr[i], stream, GV_F64, 1);
    GV_EVAL("rr = sum(r * r)", gv_arg_vec("rr", rr[0]), gv_arg_vec("r", whole.r));

    gv_record_begin(stream);
    for (int i = 0; i < ITERATIONS_A_PLAN; i++) iterate(&whole, pq, rr[i % 2], rr[1 - i % 2]);
    gv_record_end(stream, &plan);

    int iterations = 0;
    for (double residual = 1; residual > 1e-24 && iterations < MAX_ITERATIONS;
         iterations += ITERATIONS_A_PLAN)
        if (gv_plan_run(plan) != GV_OK || gv_download(&residual, rr[0], 1) != GV_OK) break;
    double error = greatest_error(&whole);

    gv_plan_free(plan);
    for (int i = 0; i < 2; i++) gv_vec_free(rr[i]);
    gv_vec_free(pq);
    free_band(&whole);
    gv_stream_free(stream);
    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    printf("%d iterations, greatest error %.1e\n", iterations, error);
    return !(error < 1e-9);
}
