/* Explicit steps of the heat equation in a box whose walls are held at 0. The start is a product of sines,
 * which each step only scales, so the answer is known. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { L = 24, M = 32, N = 40, STEPS = 50 };

int main(void) {
    const double rate = 0.125, pi = acos(-1);
    gv_vec *u, *v;
    gv_vec_create_shaped(&u, NULL, GV_F32, GV_SHAPE(L, M, N));
    gv_vec_create_shaped(&v, NULL, GV_F32, GV_SHAPE(L, M, N));
    gv_fill(v, 0);
    GV_EVAL("u = sin(pi * index(u, axis=0) / (size(u, axis=0) - 1)) *\n"
            "    sin(pi * index(u, axis=1) / (size(u, axis=1) - 1)) *\n"
            "    sin(pi * index(u, axis=2) / (size(u, axis=2) - 1))",
            u);
    for (int step = 0; step < STEPS; step++) {
        /* Assigning to u itself would be right too, but takes a second pass over memory. */
        GV_EVAL("around = u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1] + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1] +\n"
                "         u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:]\n"
                "v[1:-1, 1:-1, 1:-1] = (1 - 6*rate) * u[1:-1, 1:-1, 1:-1] + rate * around",
                u, v, rate);
        gv_vec *newer = v;
        v = u;
        u = newer;
    }
    static float got[L][M][N];
    gv_download(got, u, sizeof got / sizeof(float));
    gv_vec_free(u);
    gv_vec_free(v);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    double a = pi / (L - 1), b = pi / (M - 1), c = pi / (N - 1);
    double left = pow(1 - 2 * rate * (3 - cos(a) - cos(b) - cos(c)), STEPS);
    int wrong = 0;
    for (int i = 0; i < L; i++)
        for (int j = 0; j < M; j++)
            for (int k = 0; k < N; k++)
                wrong += !(fabs((double)got[i][j][k] - left * sin(a * i) * sin(b * j) * sin(c * k)) < 1e-5);
    printf("%d steps on %d by %d by %d points left %.1f%% of the heat, %d wrong\n", STEPS, L, M, N,
           100 * left, wrong);
    return wrong != 0;
}
