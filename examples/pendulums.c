/* Runge-Kutta steps for an ensemble of pendulums, with the right-hand side as a function. Each has a period
 * that Gauss's arithmetic-geometric mean gives, and must be back at its start after it. */
#include <gpuvec.h>
#include <stdio.h>

enum { PENDULUMS = 4096, STEPS = 1000 };

int main(void) {
    gv_vec *start;
    double worst = 1;
    gv_vec_create(&start, NULL, GV_F64, PENDULUMS);
    GV_EVAL("start = 2.5 * uniform(1)", start);
    GV_EVAL("def slope(angle, speed) = speed, -sin(angle)\n"
            "def period(start) {\n"
            "    a, b = 1, cos(start / 2)\n"
            "    for _ in range(6) { a, b = (a + b) / 2, sqrt(a * b) }\n"
            "    return 2 * pi / a\n"
            "}\n"
            "x, v, h = start, 0, period(start) / steps\n"
            "for _ in range(steps) {\n"
            "    x1, v1 = slope(x, v)\n"
            "    x2, v2 = slope(x + h/2*x1, v + h/2*v1)\n"
            "    x3, v3 = slope(x + h/2*x2, v + h/2*v2)\n"
            "    x4, v4 = slope(x + h*x3, v + h*v3)\n"
            "    x += h/6 * (x1 + 2*x2 + 2*x3 + x4)\n"
            "    v += h/6 * (v1 + 2*v2 + 2*v3 + v4)\n"
            "}\n"
            "worst = max(hypot(x - start, v))",
            start, gv_arg_int("steps", STEPS), &worst);
    gv_vec_free(start);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    printf("after one period in %d steps, %d pendulums are within %.1e of their starts\n", STEPS, PENDULUMS,
           worst);
    return !(worst < 1e-8);
}
