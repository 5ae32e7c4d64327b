/* Poisson's equation on a square grid, for the two conjugate-gradient examples.
 *
 * A band of the grid is stored flat, with a row of ghosts before and after it, and one column of zeros that
 * serves as both side walls. So each neighbour of the five-point stencil is a slice of the same vector. */
#ifndef POISSON_H
#define POISSON_H

#include <gpuvec.h>

enum { SIDE = 96 };

typedef struct {
    gv_vec *padded, *p, *left, *right, *up, *down; /* the search direction, and its views */
    gv_vec *inside, *truth, *x, *r, *q;
} band;

/* q = A p. `pq` receives this band's share of the dot product of the two, on the host or on the device. */
static inline void apply_stencil(const band *b, gv_arg pq) {
    gv_vec *p = b->p, *left = b->left, *right = b->right, *up = b->up, *down = b->down, *inside = b->inside,
           *q = b->q;
    GV_EVAL("q = inside ? 4*p - left - right - up - down : 0; pq = sum(p * q)", q, inside, p, left, right, up,
            down, pq);
}

/* Chooses an answer, and makes the right-hand side from it. That is left in r and p, with x at 0. */
static inline void make_band(band *b, gv_stream *stream, size_t first, size_t n) {
    const size_t side = SIDE;
    gv_vec_create(&b->padded, stream, GV_F64, n + 2 * side);
    gv_vec_slice(&b->up, b->padded, 0, n, 1);
    gv_vec_slice(&b->left, b->padded, side - 1, n, 1);
    gv_vec_slice(&b->p, b->padded, side, n, 1);
    gv_vec_slice(&b->right, b->padded, side + 1, n, 1);
    gv_vec_slice(&b->down, b->padded, 2 * side, n, 1);
    gv_vec_create(&b->inside, stream, GV_BOOL, n);
    gv_vec **vectors[] = {&b->truth, &b->x, &b->r, &b->q};
    for (int i = 0; i < 4; i++) gv_vec_create(vectors[i], stream, GV_F64, n);

    gv_vec *padded = b->padded, *inside = b->inside;
    GV_EVAL("inside = (i64(first) + index()) % side < side - 1", inside, first, gv_arg_int("side", SIDE));
    GV_EVAL("k = i64(first) + index(); u = k // side / (side + 1); v = (k % side + 1) / side\n"
            "padded = 4 * u * (1 - u) * (v < 1 ? sin(pi * v * v) : 0)",
            padded, first, gv_arg_int("side", SIDE));
    double unused;
    apply_stencil(b, gv_arg_out("pq", GV_F64, &unused));
    gv_copy(b->truth, b->p);
    gv_copy(b->r, b->q);
    gv_fill(b->padded, 0);
    gv_copy(b->p, b->r);
    gv_fill(b->x, 0);
}

static inline double greatest_error(const band *b) {
    gv_vec *x = b->x, *truth = b->truth;
    double error = 1;
    GV_EVAL("error = max(abs(x - truth))", x, truth, &error);
    return error;
}

static inline void free_band(const band *b) {
    gv_vec *all[] = {b->padded, b->p,     b->left, b->right, b->up, b->down,
                     b->inside, b->truth, b->x,    b->r,     b->q};
    for (size_t i = 0; i < sizeof all / sizeof(gv_vec *); i++) gv_vec_free(all[i]);
}

#endif
