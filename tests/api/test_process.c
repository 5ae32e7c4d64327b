/* The library as a guest in someone else's process: fork, exit and the floating-point environment. */
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/child.h"
#include "support/support.h"

enum { LONG_ENOUGH_FOR_THREADS = 1 << 20 };

static bool doubles(gv_stream *stream) {
    gv_vec *x;
    double sum = 0;
    gv_vec_create(&x, stream, GV_F32, LONG_ENOUGH_FOR_THREADS);
    gv_fill(x, 21);
    gv_add(x, x, x);
    gv_sum(&sum, x);
    gv_vec_free(x);
    const char *why;
    if (gv_take_error(&why)) puts(why);
    return sum == 42.0 * LONG_ENOUGH_FOR_THREADS;
}

static int fork_after_use(void) {
    gv_vec *inherited;
    if (!doubles(NULL) || gv_vec_create(&inherited, NULL, GV_F32, 8)) return 1;
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        gv_stream *cpu;
        gv_stream_create(&cpu, GV_DEVICE_CPU);
        printf("cpu %d\n", doubles(cpu));
        printf("default %d\n", doubles(NULL));
        gv_vec_free(inherited);
        fflush(stdout);
        _exit(0);
    }
    waitpid(child, &status, 0);
    gv_vec_free(inherited);
    return status != 0 || !doubles(NULL);
}

static gv_vec *freed_at_exit;
static gv_stream *stream_at_exit;

static void free_everything(void) {
    gv_vec_free(freed_at_exit);
    gv_stream_free(stream_at_exit);
}

static int free_from_atexit(void) {
    atexit(free_everything);
    gv_stream_create(&stream_at_exit, GV_DEVICE_AUTO);
    gv_vec_create(&freed_at_exit, stream_at_exit, GV_F32, LONG_ENOUGH_FOR_THREADS);
    return gv_fill(freed_at_exit, 1) != GV_OK;
}

static bool child_succeeds(bool (*work)(void)) {
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!work());
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool doubles_by_default(void) {
    return doubles(NULL);
}

static int fork_before_use(void) {
    return !child_succeeds(doubles_by_default) || !doubles(NULL);
}

/* It takes every process-wide lock in turn, and the workers. */
static bool uses_the_cpu(void) {
    static atomic_int calls;
    char source[32];
    gv_stream *cpu;
    gv_plan *plan;
    gv_vec *x;
    snprintf(source, sizeof source, "x = %d", calls++);
    gv_stream_create(&cpu, GV_DEVICE_CPU);
    gv_vec_create(&x, cpu, GV_F32, 5);
    gv_record_begin(cpu);
    GV_EVAL(source, x);
    gv_record_end(cpu, &plan);
    gv_set_log_callback(NULL, NULL);
    bool right = doubles(cpu);
    gv_plan_free(plan);
    gv_vec_free(x);
    gv_stream_free(cpu);
    return right;
}

static atomic_int rounds_done;

/* On a GPU it is nearly always inside NVRTC. */
static void *keep_busy(void *uses_default_stream) {
    for (unsigned round = 0;; round++, rounds_done++) {
        numbered_source source = source_numbered(round);
        gv_vec *x = NULL;
        if (!uses_default_stream) uses_the_cpu();
        if (uses_default_stream) gv_vec_create(&x, NULL, GV_F32, 1000);
        gv_vec *y = x;
        if (x && GV_PREPARE(source.text, x, y) == GV_OK) GV_EVAL(source.text, x, y);
        gv_vec_free(x);
    }
    return NULL;
}

static int fork_among_threads(void) {
    pthread_t thread;
    for (int i = 0; i < 2; i++) pthread_create(&thread, NULL, keep_busy, NULL);
    bool right = true;
    for (int i = 0; i < 40; i++) right &= child_succeeds(uses_the_cpu);
    _exit(!right);
}

static void *exit_soon(void *unused) {
    while (rounds_done < 3) usleep(1000);
    usleep(20000);
    exit(0);
    return unused;
}

/* Handles are live, work is queued, and another thread is in the middle of a call. */
static int exit_in_the_middle(const char *when) {
    static gv_vec *live;
    pthread_t thread;
    gv_vec_create(&live, NULL, GV_F32, LONG_ENOUGH_FOR_THREADS);
    gv_fill(live, 1);
    if (!live || pthread_create(&thread, NULL, keep_busy, live) != 0) return 1;
    if (strcmp(when, "thread") != 0) return usleep((unsigned)strtoul(when, NULL, 10));
    return pthread_create(&thread, NULL, exit_soon, NULL) || pause();
}

int play_process_scenario(const char *scenario) {
    if (strcmp(scenario, "fork") == 0) return fork_after_use();
    if (strcmp(scenario, "fork first") == 0) return fork_before_use();
    if (strcmp(scenario, "fork among threads") == 0) return fork_among_threads();
    if (strncmp(scenario, "exit ", 5) == 0) return exit_in_the_middle(scenario + 5);
    if (strcmp(scenario, "atexit") == 0) return free_from_atexit();
    return 1;
}

START_TEST(the_cpu_works_after_fork_and_a_gpu_says_why_not) {
    const char *output = RUN_CHILD("fork", "GV_CPU_THREADS=4");
    ck_assert_msg(strstr(output, "cpu 1") &&
                      strstr(output, on_gpu() ? "does not survive a fork" : "default 1"),
                  "%s", output);
}
END_TEST

START_TEST(a_fork_before_first_use_leaves_both_processes_their_device) {
    ck_assert_str_eq(RUN_CHILD("fork first", NULL), "");
}
END_TEST

START_TEST(a_fork_finds_no_lock_held) {
    ck_assert_str_eq(RUN_CHILD("fork among threads", "GV_CPU_THREADS=3"), "");
}
END_TEST

START_TEST(exit_is_clean_whatever_other_threads_are_doing) {
    static const char *const scenarios[] = {"exit 0",     "exit 3000",   "exit 30000",
                                            "exit 90000", "exit 400000", "exit thread"};
    const char *output = RUN_CHILD(scenarios[_i], "ASAN_OPTIONS=detect_leaks=0");
    ck_assert_msg(is_emulated() || !*output, "%s", output);
}
END_TEST

START_TEST(freeing_from_atexit_is_silent) {
    ck_assert_str_eq(RUN_CHILD("atexit", NULL), "");
}
END_TEST

START_TEST(the_callers_rounding_mode_neither_matters_nor_changes) {
    gv_vec *x = new_vector(GV_F32, LONG_ENOUGH_FOR_THREADS), *three = VECTOR(GV_F32, 3),
           *tenth = new_vector(GV_F32, 1);
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    gv_fill(tenth, 0.1);
    gv_fill(x, 1);
    gv_div(x, x, three);
    int mode = fegetround(), raised = fetestexcept(FE_ALL_EXCEPT);
    fesetround(FE_TONEAREST);
    ck_assert(mode == FE_DOWNWARD && raised == 0);
    HOLDS(tenth, 0.1L);
    const float *results = downloaded(x);
    for (size_t i = 0; i < LONG_ENOUGH_FOR_THREADS; i++)
        EXPECT(results[i] == 0x1.555556p-2F, "element %zu", i);
}
END_TEST

#ifdef __x86_64__
START_TEST(the_callers_flush_to_zero_neither_matters_nor_changes) {
    enum { FLUSH_TO_ZERO = 0x8040 };
    gv_vec *x = VECTOR(GV_F32, (long double)FLT_MIN);
    unsigned usual = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(usual | FLUSH_TO_ZERO);
    gv_scale(x, x, 0.25);
    unsigned after = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(usual);
    ck_assert_uint_eq(after, usual | FLUSH_TO_ZERO);
    HOLDS(x, 0x1p-128L);
}
END_TEST
#endif

void add_process_tests(TCase *tests) {
    tcase_add_test(tests, the_cpu_works_after_fork_and_a_gpu_says_why_not);
    tcase_add_test(tests, a_fork_before_first_use_leaves_both_processes_their_device);
    /* A sanitizer's own allocator may be locked at the fork. */
    if (!on_gpu() && !is_sanitized()) tcase_add_test(tests, a_fork_finds_no_lock_held);
    tcase_add_loop_test(tests, exit_is_clean_whatever_other_threads_are_doing, 0, 6);
    tcase_add_test(tests, freeing_from_atexit_is_silent);
    tcase_add_test(tests, the_callers_rounding_mode_neither_matters_nor_changes);
#ifdef __x86_64__
    tcase_add_test(tests, the_callers_flush_to_zero_neither_matters_nor_changes);
#endif
}
