/* Solves Poisson's equation on a grid by conjugate gradients, in one call. The right-hand side is made from a
 * known answer. */
#include <gpuvec.h>
#include <stdio.h>

enum { ROWS = 96, COLUMNS = 128, LIMIT = 2000 };

#define LAPLACIAN                                                             \
    "def laplacian(u) = 4*u - shift(u, 1, axis=0) - shift(u, -1, axis=0) -\n" \
    "                   shift(u, 1, axis=1) - shift(u, -1, axis=1)\n"

int main(void) {
    gv_vec *known, *b, *x;
    int rounds = 0;
    double error = 1;
    gv_vec_create_shaped(&known, NULL, GV_F64, GV_SHAPE(ROWS, COLUMNS));
    GV_EVAL(LAPLACIAN "known = uniform(1); b = laplacian(known)", known, &b);
    GV_EVAL(LAPLACIAN "x, r, p, rr, rounds = 0, b, b, sum(b*b), 0\n"
                      "for k in range(limit) {\n"
                      "    q = laplacian(p); alpha = rr / sum(p*q)\n"
                      "    x += alpha*p; r -= alpha*q; next = sum(r*r); rounds += 1\n"
                      "    if (next < 1e-20) break\n"
                      "    p = r + next/rr * p; rr = next\n"
                      "}",
            &x, b, gv_arg_int("limit", LIMIT), &rounds);
    GV_EVAL("error = max(abs(x - known))", x, known, &error);
    gv_vec_free(known);
    gv_vec_free(b);
    gv_vec_free(x);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    printf("%d rounds on %d by %d points left an error of %.1e\n", rounds, ROWS, COLUMNS, error);
    return !(rounds < LIMIT && error < 1e-8);
}
