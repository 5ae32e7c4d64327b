/* Two works with loops in plain C. Each takes its square arrays, their side and the rounds, and gives 0. */
#include <stdint.h>

int mandelbrot(const float *ci, int32_t *count, const float *cr, int side, int rounds);
int rk4(float *x, float *y, float *z, int side, int rounds);

int mandelbrot(const float *ci, int32_t *count, const float *cr, int side, int rounds) {
    for (int i = 0; i < side * side; i++) {
        float a = 0, b = 0;
        int k = 0;
        for (; k < rounds && a * a + b * b <= 4; k++) {
            float next = a * a - b * b + cr[i];
            b = 2 * a * b + ci[i];
            a = next;
        }
        count[i] = k;
    }
    return 0;
}

typedef struct {
    float x, y, z;
} point;

static point slope(point p) {
    return (point){10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0F / 3 * p.z};
}

static point moved(point p, float step, point by) {
    return (point){p.x + step * by.x, p.y + step * by.y, p.z + step * by.z};
}

int rk4(float *x, float *y, float *z, int side, int rounds) {
    for (int i = 0; i < side * side; i++) {
        point p = {x[i], y[i], z[i]};
        for (int k = 0; k < rounds; k++) {
            point a = slope(p), b = slope(moved(p, 0.0005F, a)), c = slope(moved(p, 0.0005F, b)),
                  d = slope(moved(p, 0.001F, c));
            p = moved(p, 0.001F / 6, moved(moved(a, 2, moved(b, 1, c)), 1, d));
        }
        x[i] = p.x, y[i] = p.y, z[i] = p.z;
    }
    return 0;
}
