/* The CPU backend beside a plain threaded loop, which is built with -O3 -march=native -fopenmp. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "race.h"

typedef struct {
    size_t n;
    int threads;
    gv_vec *a, *b, *c;
} operands;

static void ours(void *context) {
    const operands *on = context;
    gv_add(on->c, on->a, on->b);
}

static void with_loop(void *context) {
    const operands *on = context;
    const float *a = gv_vec_data(on->a), *b = gv_vec_data(on->b);
    float *c = gv_vec_data(on->c);
    size_t n = on->n;
    if (on->threads == 1) { /* even a team of one costs more than a short loop */
        for (size_t i = 0; i < n; i++) c[i] = a[i] + b[i];
        return;
    }
#pragma omp parallel for simd num_threads(on->threads)
    for (size_t i = 0; i < n; i++) c[i] = a[i] + b[i];
}

/* OpenMP's idle threads spin for some milliseconds, and would take the next contender's cores. */
static void reset(void *context) {
    const operands *on = context;
    if (on->threads > 1) usleep(50000);
    memset(gv_vec_data(on->c), 0, on->n * sizeof(float));
}

static bool is_right(void *context) {
    const operands *on = context;
    const float *a = gv_vec_data(on->a), *b = gv_vec_data(on->b), *c = gv_vec_data(on->c);
    for (size_t i = 0; i < on->n; i++)
        if (c[i] != a[i] + b[i]) return false;
    return true;
}

static void no_wait(void) {}

static void race_add(int log2, int threads) {
    operands on = {.n = (size_t)1 << log2, .threads = threads};
    float *values = random_floats(2 * on.n, 1);
    gv_vec_from_host(&on.a, NULL, GV_F32, on.n, values);
    gv_vec_from_host(&on.b, NULL, GV_F32, on.n, values + on.n);
    gv_vec_create(&on.c, NULL, GV_F32, on.n);
    free(values);
    exit_on_library_error();
    race(&(event){"gv_add", log2, 12 * (double)on.n, &on, reset, is_right, no_wait, .resets_each_round = true,
                  .threads = threads},
         (const contender[]){{"gpuvec", ours}, {"C loop", with_loop}}, 2);
    gv_vec_free(on.a);
    gv_vec_free(on.b);
    gv_vec_free(on.c);
}

int main(int argc, char **argv) {
    (void)argc;
    choose_rows(argv + 1);
    if (!is_chosen("add")) return 0;
    setenv("GV_DEVICE", "cpu", 1);
    const gv_device_props *cpu;
    if (gv_device_info(GV_DEVICE_CPU, &cpu) != GV_OK) return EXIT_FAILURE;
    if (cpu->cpu_threads == 1) race_add(4, 1);
    race_add(20, cpu->cpu_threads);
    race_add(24, cpu->cpu_threads);
    return 0;
}
