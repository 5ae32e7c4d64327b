/* usage: stalls ROW | --list. Stalls and cliffs on the GPU. Every loop has a limit in seconds. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "stalls.h"

cudaError_t launch_empty_kernel(cudaStream_t stream);

enum { SHORT = 1024 };

static void require_cuda(cudaError_t error) {
    if (error != cudaSuccess) require(false, cudaGetErrorString(error));
}

static void launch_raw(void *stream) {
    require_cuda(launch_empty_kernel(stream));
}

static double free_bytes(void) {
    size_t available = 0, total = 0;
    require_cuda(cudaMemGetInfo(&available, &total));
    return (double)available;
}

static double memory_figure(gv_memory_figure figure) {
    size_t bytes = 0;
    gv_device_memory(GV_DEVICE_AUTO, figure, &bytes);
    exit_on_library_error();
    return (double)bytes;
}

/* ---- An add while another thread waits for sums on its stream ---- */

static atomic_bool is_summing;

/* It stops by itself, since an add may wait for as long as it goes on. */
static void *keep_summing(void *vec) {
    double sum, end = now() + 4;
    while (is_summing && now() < end) gv_sum(&sum, vec);
    is_summing = false;
    exit_on_library_error();
    return NULL;
}

static void add_beside_sum(void) {
    enum { MAX_ADDS = 2000 };
    static double times[MAX_ADDS];
    gv_stream *stream = new_stream();
    gv_vec *summed = new_filled(stream, GV_F32, 1 << 26, 1), *x = new_filled(stream, GV_F32, SHORT, 1),
           *y = new_filled(stream, GV_F32, SHORT, 0);
    double sum;
    gv_add(y, x, x);
    require_mean(y, 2);
    gv_sum(&sum, summed);
    pthread_t thread;
    is_summing = true;
    require(pthread_create(&thread, NULL, keep_summing, summed) == 0, "cannot start a thread");
    usleep(20000);
    size_t adds = 0;
    do {
        double start = now();
        gv_add(y, y, x);
        times[adds++] = now() - start;
        /* The other thread gets back to its wait. A sleep would leave this one's core cold. */
        for (double end = now() + 300e-6; now() < end;) {
        }
    } while (adds < MAX_ADDS && is_summing);
    is_summing = false;
    pthread_join(thread, NULL);
    require_mean(y, 2 + (double)adds);
    report(quantile(times, adds, 0.5) * 1e6, "µs", "median gv_add");
    report(quantile(times, adds, 1) * 1e6, "µs", "slowest gv_add");
}

/* ---- Calls that become hot, and so are compiled ---- */

static bool was_interpreted(void) {
    return gv_last_bodies() & GV_BODY_INTERPRETER;
}

static bool was_compiled(void) {
    return gv_last_bodies() & GV_BODY_GENERATED && !was_interpreted();
}

static double time_eval(gv_vec *x, gv_vec *y) {
    double start = now();
    GV_EVAL("y = (x + 1) * (x - 2) + x * x", x, y);
    return now() - start;
}

static void hot_eval(void) {
    enum { CALLS = 200000 };
    gv_vec *x = new_filled(NULL, GV_F32, SHORT, 3), *y = new_filled(NULL, GV_F32, SHORT, 0);
    time_eval(x, y);
    require_mean(y, 13);
    double start = now(), end = start + 8, slowest = 0;
    for (int i = 1; i < CALLS; i++) slowest = fmax(slowest, time_eval(x, y));
    report(slowest * 1e3, "ms", "slowest of %d calls, after the first", CALLS);
    report(was_compiled(), "yes/no", "compiled by then");
    /* A compiler that works in the background may need longer, and the call that takes up its kernel counts.
     */
    while (was_interpreted() && now() < end) slowest = fmax(slowest, time_eval(x, y));
    report(slowest * 1e3, "ms", "slowest, going on until compiled");
    report(was_compiled(), "yes/no", "compiled within 8 s");
    require_mean(y, 13);
}

static double apply(char op, double a, double b) {
    return op == '+' ? a + b : op == '-' ? a - b : op == '*' ? a * b : a / b;
}

/* The expressions differ in their ops, since those that differ only in numbers share a kernel. */
static void hot_plan(void) {
    enum { EXPRESSIONS = 30 };
    gv_stream *stream = new_stream();
    gv_vec *a = new_filled(stream, GV_F32, SHORT, 3), *b = new_filled(stream, GV_F32, SHORT, 5),
           *outs[EXPRESSIONS];
    double answers[EXPRESSIONS];
    for (int i = 0; i < EXPRESSIONS; i++) outs[i] = new_filled(stream, GV_F32, SHORT, 0);
    gv_plan *plan = NULL;
    gv_record_begin(stream);
    for (int i = 0; i < EXPRESSIONS; i++) {
        char source[48], first = "+-*/"[i % 4], second = "+-*/"[i / 4 % 4], third = "+*"[i / 16];
        snprintf(source, sizeof source, "y = ((a %c b) %c a) %c b", first, second, third);
        answers[i] = apply(third, apply(second, apply(first, 3, 5), 3), 5);
        GV_EVAL(source, a, b, gv_arg_vec("y", outs[i]));
    }
    gv_record_end(stream, &plan);
    gv_plan_run(plan);
    exit_on_library_error();
    double start = now(), slowest = 0;
    for (int runs = 0; was_interpreted() && now() < start + 30; runs++) {
        if (runs % 16 == 0) gv_sync(stream); /* or a run could wait for room in CUDA's queue */
        double before = now();
        gv_plan_run(plan);
        slowest = fmax(slowest, now() - before);
        exit_on_library_error();
    }
    double seconds = now() - start;
    bool is_compiled = was_compiled();
    for (int i = 0; i < EXPRESSIONS; i++) require_mean(outs[i], answers[i]);
    report(slowest * 1e3, "ms", "slowest run, after the first");
    report(is_compiled, "yes/no", "all compiled within 30 s");
    report(seconds, "s", "time that it ran for");
}

/* ---- A module that is loaded while the card is busy ---- */

static void first_f64(void) {
    static double values[SHORT];
    for (int i = 0; i < SHORT; i++) values[i] = 1.5;
    gv_stream *busy = new_stream(), *idle = new_stream();
    gv_vec *large = new_filled(busy, GV_F32, 1 << 29, 1), *small = new_filled(idle, GV_F32, SHORT, 1),
           *x = NULL;
    gv_vec_from_host(&x, idle, GV_F64, SHORT, values); /* gv_fill would be the first op */
    gv_add(small, small, small);
    gv_scale(large, large, -1);
    gv_sync(idle);
    gv_sync(busy);
    double start = now();
    gv_scale(large, large, -1);
    gv_sync(busy);
    int calls = (int)fmin(0.4 / (now() - start), 500);
    for (int i = 0; i < calls; i++) gv_scale(large, large, -1);
    start = now();
    gv_add(x, x, x);
    double returned = now() - start;
    gv_sync(idle);
    double finished = now() - start;
    gv_sync(busy);
    double queued = now() - start;
    require_mean(x, 3);
    report(returned * 1e3, "ms", "until the first f64 gv_add returns");
    report(finished * 1e3, "ms", "until it has finished");
    report(queued * 1e3, "ms", "until the other stream has finished");
}

static void threads(void) {
    time_threads(SHORT, launch_raw);
}

/* ---- The pool ---- */

static void regrow(void) {
    gv_vec *vec = new_filled(NULL, GV_F32, SHORT, 1);
    require_mean(vec, 1);
    double card = memory_figure(GV_MEMORY_TOTAL), free_at_first = free_bytes();
    double most_pooled = 0, most_idle = 0, end = now() + 10;
    for (size_t n = 1 << 24; (double)(n * sizeof(float)) < card / 6; n += n / 4) {
        gv_vec *larger = new_filled(NULL, GV_F32, n, 2);
        gv_vec_free(vec);
        vec = larger;
        most_pooled = fmax(most_pooled, memory_figure(GV_MEMORY_POOLED));
        most_idle = fmax(most_idle, free_at_first - free_bytes() - (double)(n * sizeof(float)));
        require(now() < end, "regrowing took over 10 s");
    }
    gv_vec_free(vec);
    usleep(300000); /* the queued work ends, and nothing waits for it */
    double idle = free_at_first - free_bytes();
    double pooled = memory_figure(GV_MEMORY_POOLED);
    report(100 * most_pooled / card, "% of card", "most idle while regrowing, by GV_MEMORY_POOLED");
    report(100 * most_idle / card, "% of card", "most idle while regrowing, by cudaMemGetInfo");
    report(100 * pooled / card, "% of card", "idle after the last free, by GV_MEMORY_POOLED");
    report(100 * idle / card, "% of card", "idle after the last free, by cudaMemGetInfo");
}

static void use_temporary(void *context) {
    (void)context;
    gv_vec_free(new_filled(NULL, GV_F32, 1 << 24, 1));
    gv_sync(NULL);
}

static void temporary(void) {
    double alone = median_seconds(use_temporary, NULL, 0.3);
    report(alone * 1e6, "µs", "64 MiB made, filled, freed and synced");
    gv_vec *live = NULL;
    gv_vec_create(&live, NULL, GV_U8, (size_t)16 << 30);
    exit_on_library_error();
    double beside = median_seconds(use_temporary, NULL, 0.3);
    report(beside * 1e6, "µs", "the same with 16 GiB live");
    report(beside / alone, "times", "with 16 GiB over without");
    gv_vec_free(live);
}

/* ---- Many streams. Each of these two makes one that stays live, and times its first work ---- */

static double use_new_stream(void) {
    gv_stream *stream = new_stream();
    double start = now(), sum = 0;
    gv_sum(&sum, new_filled(stream, GV_F32, SHORT, 1));
    require(sum == SHORT, "the library gave a wrong answer");
    return now() - start;
}

static double use_bare_stream(void) {
    cudaStream_t stream;
    require_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    double start = now();
    launch_raw(stream);
    require_cuda(cudaStreamSynchronize(stream));
    return now() - start;
}

static void add_streams(int bare) {
    enum { MAX_STREAMS = 10000, SAMPLES = 100 };
    static double times[MAX_STREAMS];
    double (*use_stream)(void) = bare ? use_bare_stream : use_new_stream;
    const char *work = bare ? "a bare CUDA stream's first launch" : "first vector and sum";
    const char *kind = bare ? "bare CUDA stream" : "stream";
    use_stream();
    double free_at_first = free_bytes(), end = now() + 12;
    int live = 0;
    while (live < MAX_STREAMS && now() < end) {
        times[live++] = use_stream();
        if (live != 200 && live != 2000 && live != MAX_STREAMS) continue;
        report(quantile(times + live - SAMPLES, SAMPLES, 0.5) * 1e6, "µs", "%s, %d live", work, live);
        report((free_at_first - free_bytes()) / live / 1024, "KiB", "card memory for each %s, %d live", kind,
               live);
    }
    if (live < MAX_STREAMS) report(live, "", "%ss made before the limit of 12 s", kind);
}

static void streams(void) {
    finish_process(start_process(add_streams, false));
    finish_process(start_process(add_streams, true));
}

int main(int argc, char **argv) {
    (void)argc;
    static const stall_row rows[] = {
        {"add-beside-sum", add_beside_sum}, {"hot-eval", hot_eval}, {"hot-plan", hot_plan},
        {"first-f64", first_f64},           {"threads", threads},   {"regrow", regrow},
        {"temporary", temporary},           {"streams", streams},   {"sources", time_sources}};
    return run_stall_row(argv, rows, COUNT_OF(rows));
}
