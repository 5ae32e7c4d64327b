/* Layer norm over the rows of a matrix, forward and backward. The gradients are checked against finite
 * differences. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { ROWS = 96, WIDTH = 768 };
static const double eps = 1e-5;

typedef struct {
    float x[ROWS][WIDTH], gain[WIDTH], bias[WIDTH];
} inputs;

static inputs given, gradient;
static float output[ROWS][WIDTH], upstream[ROWS][WIDTH];

static gv_vec *matrix_from(const void *values) {
    gv_vec *matrix;
    gv_vec_create_shaped(&matrix, NULL, GV_F32, GV_SHAPE(ROWS, WIDTH));
    gv_upload(matrix, values, (size_t)ROWS * WIDTH);
    return matrix;
}

static void forward_and_backward(void) {
    gv_vec *x = matrix_from(given.x), *dy = matrix_from(upstream), *gain, *bias;
    gv_vec_from_host(&gain, NULL, GV_F32, WIDTH, given.gain);
    gv_vec_from_host(&bias, NULL, GV_F32, WIDTH, given.bias);

    gv_vec *y, *mu, *rstd, *dx, *dgain, *dbias; /* the calls make these */
    GV_EVAL("mu = f32(mean(x, axis=-1, keepdims=true))\n"
            "rstd = f32(rsqrt(var(x, axis=-1, keepdims=true) + eps))\n"
            "y = (x - mu) * rstd * gain + bias",
            x, gain, bias, eps, &y, &mu, &rstd);
    GV_EVAL("h = (x - mu) * rstd; d = dy * gain\n"
            "dx = (d - mean(d, axis=-1, keepdims=true) - h * mean(d*h, axis=-1, keepdims=true)) * rstd\n"
            "dgain = f32(sum(dy * h, axis=0)); dbias = f32(sum(dy, axis=0))",
            x, dy, gain, mu, rstd, &dx, &dgain, &dbias);

    gv_download(output, y, (size_t)ROWS * WIDTH);
    gv_download(gradient.x, dx, (size_t)ROWS * WIDTH);
    gv_download(gradient.gain, dgain, WIDTH);
    gv_download(gradient.bias, dbias, WIDTH);
    gv_vec *all[] = {x, dy, gain, bias, y, mu, rstd, dx, dgain, dbias};
    for (size_t i = 0; i < sizeof all / sizeof(gv_vec *); i++) gv_vec_free(all[i]);
}

static void normalise_row(double y[WIDTH], int row) {
    double mean = 0, variance = 0;
    for (int j = 0; j < WIDTH; j++) mean += (double)given.x[row][j] / WIDTH;
    for (int j = 0; j < WIDTH; j++) variance += pow((double)given.x[row][j] - mean, 2) / WIDTH;
    for (int j = 0; j < WIDTH; j++)
        y[j] = ((double)given.x[row][j] - mean) / sqrt(variance + eps) * (double)given.gain[j] +
               (double)given.bias[j];
}

/* Its gradient with respect to the output is `upstream`. */
static double loss(void) {
    double total = 0, y[WIDTH];
    for (int i = 0; i < ROWS; i++) {
        normalise_row(y, i);
        for (int j = 0; j < WIDTH; j++) total += y[j] * (double)upstream[i][j];
    }
    return total;
}

static int is_slope(float *input, float claimed) {
    float middle = *input, above = middle + 0.01F, below = middle - 0.01F;
    *input = above;
    double rise = loss();
    *input = below;
    rise -= loss();
    *input = middle;
    return fabs(rise / (double)(above - below) - (double)claimed) < 1e-4;
}

int main(void) {
    for (int j = 0; j < WIDTH; j++) {
        given.gain[j] = (float)(1 + sin(j) / 2);
        given.bias[j] = (float)cos(j);
        for (int i = 0; i < ROWS; i++) {
            given.x[i][j] = (float)(i % 7 + (1 + i % 3) * sin(i + 0.37 * j * j));
            upstream[i][j] = (float)(0.2 + cos(i * j + 0.11 * j));
        }
    }
    forward_and_backward();
    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < ROWS; i++) {
        double y[WIDTH];
        normalise_row(y, i);
        for (int j = 0; j < WIDTH; j++) wrong += !(fabs((double)output[i][j] - y[j]) < 1e-5);
    }
    for (int i = 0, j = WIDTH - 1; i < ROWS; i += 19, j -= 150)
        wrong += !is_slope(&given.x[i][j], gradient.x[i][j]) + !is_slope(&given.gain[j], gradient.gain[j]) +
                 !is_slope(&given.bias[j], gradient.bias[j]);
    printf("layer norm of %d rows of %d, forward and backward, %d wrong\n", ROWS, WIDTH, wrong);
    return wrong != 0;
}
