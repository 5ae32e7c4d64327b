/* usage: cpu-stalls ROW | --list. Stalls and cliffs of the CPU backend. */
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "stalls.h"

typedef struct {
    const char *source;
    gv_vec *x, *y;
} operands;

static void add(void *context) {
    const operands *on = context;
    gv_add(on->y, on->x, on->x);
}

static void threads(void) {
    time_threads(16, NULL);
}

/* ---- Loops on one thread, over vectors that stay in the cache ---- */

enum { CACHED = 1 << 15 };

static double ns_per_element(void (*run)(void *context), operands *on) {
    return median_seconds(run, on, 0.2) / CACHED * 1e9;
}

static double time_step(ptrdiff_t step) {
    operands on = {.y = new_filled(NULL, GV_F32, CACHED, 0)};
    gv_vec_slice(&on.x, new_filled(NULL, GV_F32, (size_t)2 * CACHED, 3), step < 0 ? CACHED - 1 : 0, CACHED,
                 step);
    double ns = ns_per_element(add, &on);
    require_mean(on.y, 6);
    return ns;
}

static void steps(void) {
    setenv("GV_CPU_THREADS", "1", 1);
    double packed = time_step(1);
    report(packed, "ns/element", "f32 add of packed inputs");
    for (ptrdiff_t step = 2; step >= -1; step -= 3) {
        double ns = time_step(step);
        report(ns, "ns/element", "step %td", step);
        report(ns / packed, "times", "step %td over packed", step);
    }
}

static void evaluate(void *context) {
    const operands *on = context;
    gv_eval(on->source, (gv_arg[]){gv_arg_vec("y", on->y), gv_arg_vec("x", on->x)}, on->x ? 2 : 1);
}

static void remainders(void) {
    setenv("GV_CPU_THREADS", "1", 1);
    operands on = {"y = index() % 64", .y = new_filled(NULL, GV_I64, CACHED, 0)};
    double ns = ns_per_element(evaluate, &on);
    require_mean(on.y, 31.5);
    report(ns, "ns/element", "index() %% 64");
    on = (operands){"y = x % 1", new_filled(NULL, GV_F64, CACHED, 0), new_filled(NULL, GV_F64, CACHED, 0)};
    GV_EVAL("x = 1000 * (uniform(1) - 0.25)", gv_arg_vec("x", on.x));
    ns = ns_per_element(evaluate, &on);
    const double *x = gv_vec_data(on.x), *y = gv_vec_data(on.y);
    for (int i = 0; i < CACHED; i++) require(y[i] == x[i] - floor(x[i]), "the library gave a wrong answer");
    report(ns, "ns/element", "f64 x %% 1");
}

static void draw(void *context) {
    gv_uniform(((operands *)context)->y, 1);
}

static void uniform(void) {
    setenv("GV_CPU_THREADS", "1", 1);
    for (gv_dtype dtype = GV_F32; dtype <= GV_F64; dtype++) {
        operands on = {.y = new_filled(NULL, dtype, CACHED, 0)};
        double ns = ns_per_element(draw, &on), mean = 0;
        gv_mean(&mean, on.y);
        require(fabs(mean - 0.5) < 0.01, "the library gave a wrong answer");
        report(ns, "ns/element", "%s gv_uniform", gv_dtype_name(dtype));
    }
}

/* ---- More threads than cores ---- */

enum { PROCESSES = 4 };

static struct {
    double start; /* until then the processes warm up */
    double medians[PROCESSES], p99s[PROCESSES];
} * shared;

static void keep_adding(int self) {
    enum { MAX_ADDS = 1 << 18, LENGTH = 1 << 20 };
    static double times[MAX_ADDS];
    operands on = {.x = new_filled(NULL, GV_F32, LENGTH, 3), .y = new_filled(NULL, GV_F32, LENGTH, 0)};
    while (now() < shared->start) add(&on);
    size_t adds = 0;
    do {
        double start = now();
        add(&on);
        times[adds++] = now() - start;
    } while (adds < MAX_ADDS && now() < shared->start + 1.5);
    require_mean(on.y, 6);
    shared->medians[self] = quantile(times, adds, 0.5);
    shared->p99s[self] = quantile(times, adds, 0.99);
}

static void crowded(void) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(shared != MAP_FAILED, "cannot map memory");
    for (int count = 1; count <= PROCESSES; count *= PROCESSES) {
        pid_t processes[PROCESSES];
        shared->start = now() + 0.3;
        for (int i = 0; i < count; i++) processes[i] = start_process(keep_adding, i);
        for (int i = 0; i < count; i++) finish_process(processes[i]);
        const char *who = count == 1 ? "alone" : "in the worst of 4 processes";
        report(quantile(shared->medians, (size_t)count, 1) * 1e6, "µs", "median add of 2^20, %s", who);
        report(quantile(shared->p99s, (size_t)count, 1) * 1e6, "µs", "p99 add of 2^20, %s", who);
    }
}

/* ---- Workers that a pinned thread starts ---- */

static void exponentiate(void *context) {
    const operands *on = context;
    gv_exp(on->y, on->x);
}

static void *make_first_call(void *context) {
    operands *on = context;
    on->x = new_filled(NULL, GV_F32, 1 << 24, 1);
    on->y = new_filled(NULL, GV_F32, 1 << 24, 0);
    exponentiate(on);
    exit_on_library_error();
    return NULL;
}

static void time_after_first_call(int is_pinned) {
    const gv_device_props *cpu;
    gv_device_info(GV_DEVICE_CPU, &cpu); /* the cores are counted here, by a thread that has them all */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET((size_t)sched_getcpu(), &one_core);
    if (is_pinned) pthread_attr_setaffinity_np(&attributes, sizeof one_core, &one_core);
    operands on = {0};
    pthread_t thread;
    require(pthread_create(&thread, &attributes, make_first_call, &on) == 0, "cannot start a thread");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    double seconds = median_seconds(exponentiate, &on, 0.5);
    require_mean(on.y, M_E);
    report(seconds * 1e3, "ms", "exp of 2^24, after a first call from %s thread",
           is_pinned ? "a pinned" : "a free");
}

static void pinned_caller(void) {
    finish_process(start_process(time_after_first_call, false));
    finish_process(start_process(time_after_first_call, true));
}

int main(int argc, char **argv) {
    (void)argc;
    setenv("GV_DEVICE", "cpu", 1);
    static const stall_row rows[] = {{"threads", threads},
                                     {"sources", time_sources},
                                     {"steps", steps},
                                     {"remainders", remainders},
                                     {"uniform", uniform},
                                     {"crowded", crowded},
                                     {"pinned-caller", pinned_caller}};
    return run_stall_row(argv, rows, COUNT_OF(rows));
}
