/* AdamW steps on bf16 weights with f32 state, one kernel each, checked against the host. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { N = 100000, STEPS = 3 };
static const double rate = 0.05, beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8, decay = 0.01;

static double gradient_at(int i, int step) {
    return (double)(float)sin(i + 0.5 * step);
}

static double weight_on_the_host(int i) {
    double w = cos(i), m = 0, v = 0;
    for (int step = 1; step <= STEPS; step++) {
        double g = gradient_at(i, step);
        m = beta1 * m + (1 - beta1) * g;
        v = beta2 * v + (1 - beta2) * g * g;
        w -= rate * (decay * w + m / (1 - pow(beta1, step)) / (sqrt(v / (1 - pow(beta2, step))) + epsilon));
    }
    return w;
}

int main(void) {
    static float floats[N];
    static uint16_t halves[N];
    for (int i = 0; i < N; i++) floats[i] = (float)cos(i);
    gv_bf16_from_float(halves, floats, N);

    gv_vec *w, *g, *m, *v;
    gv_vec_from_host(&w, NULL, GV_BF16, N, halves);
    gv_vec_create(&g, NULL, GV_F32, N);
    gv_vec_create(&m, NULL, GV_F32, N);
    gv_vec_create(&v, NULL, GV_F32, N);
    GV_EVAL("m = 0; v = 0", m, v);
    for (int step = 1; step <= STEPS; step++) {
        for (int i = 0; i < N; i++) floats[i] = (float)gradient_at(i, step);
        gv_upload(g, floats, N);
        /* Arithmetic on scalars alone, such as beta1**step, is done once on the host. */
        GV_EVAL("m = beta1*m + (1 - beta1)*g\n"
                "v = beta2*v + (1 - beta2)*g*g\n"
                "w -= rate * (decay*w + m / (1 - beta1**step) / (sqrt(v / (1 - beta2**step)) + epsilon))",
                w, g, m, v, rate, beta1, beta2, epsilon, decay, step);
    }
    gv_download(halves, w, N);
    gv_bf16_to_float(floats, halves, N);
    gv_vec_free(w);
    gv_vec_free(g);
    gv_vec_free(m);
    gv_vec_free(v);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0; /* each store to bf16 may lose 2^-8 of a weight */
    for (int i = 0; i < N; i++)
        wrong += !(fabs((double)floats[i] - weight_on_the_host(i)) < (STEPS + 1) * 0x1p-8);
    printf("%d AdamW steps on %d weights, %d wrong\n", STEPS, N, wrong);
    return wrong != 0;
}
