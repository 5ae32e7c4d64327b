#include "stalls.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int run_stall_row(char **argv, const stall_row *rows, size_t count) {
    require(argv[1] && !argv[2], "give one row, or --list");
    unsetenv("LD_PRELOAD"); /* it chose the build, and is not for any process that the library starts */
    unsetenv("GV_JIT");
    choose_rows(argv + 1);
    for (size_t i = 0; i < count; i++)
        if (is_chosen(rows[i].name)) rows[i].run();
    exit_on_library_error();
    return 0;
}

void report(double value, const char *unit, const char *label, ...) {
    exit_on_library_error();
    char words[128];
    va_list arguments;
    va_start(arguments, label);
    vsnprintf(words, sizeof words, label, arguments);
    va_end(arguments);
    require(isfinite(value), "a figure is not finite");
    printf("{\"label\": \"%s\", \"value\": %.6g, \"unit\": \"%s\"}\n", words, value, unit);
    fflush(stdout);
}

void require(bool condition, const char *message) {
    if (condition) return;
    exit_on_library_error(); /* the likelier cause */
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

gv_stream *new_stream(void) {
    gv_stream *stream = NULL;
    gv_stream_create(&stream, GV_DEVICE_AUTO);
    exit_on_library_error();
    return stream;
}

gv_vec *new_filled(gv_stream *stream, gv_dtype dtype, size_t n, double value) {
    gv_vec *vec = NULL;
    gv_vec_create(&vec, stream, dtype, n);
    gv_fill(vec, value);
    exit_on_library_error();
    return vec;
}

void require_mean(const gv_vec *vec, double mean) {
    double got = (double)NAN;
    gv_mean(&got, vec);
    require(fabs(got - mean) <= 1e-5 * fabs(mean), "the library gave a wrong answer");
}

double median_seconds(void (*run)(void *context), void *context, double seconds) {
    enum { MIN_RUNS = 3, MAX_RUNS = 2001 };
    double times[MAX_RUNS];
    size_t runs = 0;
    run(context);
    for (double end = now() + seconds; runs < MIN_RUNS || (runs < MAX_RUNS && now() < end); runs++) {
        double start = now();
        run(context);
        times[runs] = now() - start;
    }
    return quantile(times, runs, 0.5);
}

pid_t start_process(void (*run)(int argument), int argument) {
    pid_t process = fork();
    require(process >= 0, "cannot start a process");
    if (process > 0) return process;
    run(argument);
    exit_on_library_error();
    _exit(EXIT_SUCCESS);
}

void finish_process(pid_t process) {
    int status = 0;
    require(waitpid(process, &status, 0) == process && status == 0, "a process of the row failed");
}

/* ---- Calls a second from many threads ---- */

enum { MAX_THREADS = 16, BATCH = 64, TRIALS = 3 };

typedef struct {
    size_t n;
    void (*launch)(void *cuda_stream);
    pthread_barrier_t barrier;
    double rates[2][TRIALS][MAX_THREADS]; /* gv_eval's, then the peer's */
    _Atomic int started;
} callers;

static void *keep_calling(void *context) {
    static const char source[] = "y = 2*x + 1";
    callers *all = context;
    int self = all->started++;
    gv_stream *stream = new_stream();
    gv_vec *x = new_filled(stream, GV_F32, all->n, 3), *y = new_filled(stream, GV_F32, all->n, 0);
    void *native = all->launch ? gv_stream_native(stream) : NULL;
    GV_PREPARE(source, x, y);
    GV_EVAL(source, x, y);
    if (all->launch) all->launch(native);
    require_mean(y, 7);
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int raw = 0; raw <= (all->launch != NULL); raw++) {
            pthread_barrier_wait(&all->barrier);
            double start = now(), calls = 0;
            while (now() < start + 0.15) {
                for (int i = 0; i < BATCH; i++) raw ? all->launch(native) : (void)GV_EVAL(source, x, y);
                calls += BATCH;
            }
            gv_sync(stream);
            all->rates[raw][trial][self] = calls / (now() - start);
        }
    }
    exit_on_library_error();
    return NULL;
}

static double total_rate(const callers *all, int raw) {
    double totals[TRIALS] = {0};
    for (int trial = 0; trial < TRIALS; trial++)
        for (int i = 0; i < MAX_THREADS; i++) totals[trial] += all->rates[raw][trial][i];
    return quantile(totals, TRIALS, 0.5);
}

static double time_callers(int count, size_t n, void (*launch)(void *cuda_stream)) {
    callers all = {n, launch};
    pthread_t threads[MAX_THREADS];
    pthread_barrier_init(&all.barrier, NULL, (unsigned)count);
    for (int i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, keep_calling, &all) == 0, "cannot start a thread");
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&all.barrier);
    const char *threads_word = count == 1 ? "thread" : "threads";
    double rate = total_rate(&all, 0);
    report(rate / 1e6, "M/s", "gv_eval on %d %s", count, threads_word);
    if (!launch) return rate;
    report(total_rate(&all, 1) / 1e6, "M/s", "raw launches on %d %s", count, threads_word);
    report(rate / total_rate(&all, 1), "times", "gv_eval over raw launches on %d %s", count, threads_word);
    return rate;
}

void time_threads(size_t n, void (*launch)(void *cuda_stream)) {
    double one = time_callers(1, n, launch), many = time_callers(MAX_THREADS, n, launch);
    report(many / one, "times", "gv_eval on %d threads over 1", MAX_THREADS);
}

/* ---- More sources than the library remembers ---- */

enum { MAX_SOURCES = 8000 };

typedef struct {
    int count;
    gv_vec *x, *y;
    char sources[MAX_SOURCES][32];
} cycle;

static void evaluate_each(void *context) {
    const cycle *on = context;
    gv_vec *x = on->x, *y = on->y;
    for (int i = 0; i < on->count; i++) GV_EVAL(on->sources[i], x, y);
    gv_sync(NULL);
}

void time_sources(void) {
    static cycle on;
    on.x = new_filled(NULL, GV_F32, 1024, 2);
    on.y = new_filled(NULL, GV_F32, 1024, 0);
    for (int i = 0; i < MAX_SOURCES; i++)
        snprintf(on.sources[i], sizeof on.sources[i], "y = x * %d.5 + 1", i);
    for (on.count = 1000; on.count <= MAX_SOURCES; on.count *= 2) {
        double seconds = median_seconds(evaluate_each, &on, 0.2);
        require_mean(on.y, 2 * on.count);
        report(seconds / on.count * 1e6, "µs", "a call among %d sources", on.count);
    }
}
