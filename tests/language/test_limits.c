/* The limits of the expression language. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "support/child.h"
#include "support/support.h"

static char *wrapped_in(const char *before, const char *after, size_t count) {
    char *source = scratch(8 + count * (strlen(before) + strlen(after))), *end = stpcpy(source, "x=");
    for (size_t i = 0; i < count; i++) end = stpcpy(end, before);
    *end++ = 'x';
    for (size_t i = 0; i < count; i++) end = stpcpy(end, after);
    return source;
}

static char *too_many_live_values(void) {
    char *source = scratch(8192), *end = source;
    for (int i = 0; i < 130; i++) end += sprintf(end, "t%d = x + %d;", i, i);
    for (int i = 0; i < 130; i++) end += sprintf(end, "x += t%d;", i);
    return source;
}

START_TEST(each_limit_is_refused) {
    gv_vec *x = VECTOR(GV_F32, 1, 2);
    FAILS(GV_EVAL(wrapped_in("(", ")", 100000), x), GV_ERR_LIMIT, "longer than 65536 bytes");
    FAILS(GV_EVAL(wrapped_in("x+", "", 100000), x), GV_ERR_LIMIT, "longer than");
    FAILS(GV_EVAL(wrapped_in("x+", "", 5000), x), GV_ERR_LIMIT, "4200 instructions");
    const char *const nestings[][2] = {{"(", ")"}, {"-", ""}, {"abs(", ")"}, {"x**", ""}, {"x?x:", ""}};
    gv_set_jit(GV_JIT_NEVER); /* or preparing these would compile them */
    for (size_t i = 0; i < COUNT_OF(nestings); i++) {
        FAILS(GV_EVAL(wrapped_in(nestings[i][0], nestings[i][1], 257), x), GV_ERR_LIMIT,
              "nested more than 256");
        OK(GV_PREPARE(wrapped_in(nestings[i][0], nestings[i][1], 256), x));
    }
    FAILS(GV_EVAL(too_many_live_values(), x), GV_ERR_LIMIT, "128 values at once");
    char *many = scratch(8192), *end = many, names[65][8];
    gv_arg args[65];
    for (int i = 0; i < 65; i++) {
        snprintf(names[i], sizeof names[i], "v%d", i);
        args[i] = gv_arg_vec(names[i], VECTOR(GV_I32, i, i));
        if (i < 64) end += sprintf(end, "v%d += v%d;", (i + 1) % 64, i);
    }
    FAILS(gv_eval(many, args, 65), GV_ERR_LIMIT, "more than 64 names");
    OK(gv_eval(many, args, 64));
    HOLDS(args[0].as.ptr, 63 * 32, 63 * 32);
}
END_TEST

static void *evaluate_deepest(void *x) {
    return gv_eval(wrapped_in("1+x*abs(", ")", 256), (gv_arg[]){gv_arg_vec("x", x)}, 1) == GV_OK ? x : NULL;
}

START_TEST(the_deepest_source_fits_a_small_stack) {
    gv_vec *x = VECTOR(GV_F32, 1, 0.5L);
    ck_assert_ptr_nonnull(run_with_stack(is_sanitized() ? 2 << 20 : 256 << 10, evaluate_deepest, x));
    HOLDS(x, 257, 2);
}
END_TEST

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* It prints the slowest refusal, which no test judges. */
static void *refuse_each(void *x) {
    static char stores[65000];
    char *end = stores;
    for (int i = 0; i < 3000; i++) end += sprintf(end, "t%d=x;x=t%d*x+x;", i, i);
    const char *sources[] = {
        wrapped_in("(", ")", 100000),  wrapped_in("(", ")", 30000),    wrapped_in("x+", "", 30000),
        wrapped_in("-", "", 60000),    wrapped_in("abs(", ")", 13000), wrapped_in("x**", "", 20000),
        wrapped_in("x?x:", "", 16000), too_many_live_values(),         stores};
    double slowest = 0;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        double start = milliseconds();
        if (gv_eval(sources[i], (gv_arg[]){gv_arg_vec("x", x)}, 1) != GV_ERR_LIMIT)
            return printf("source %zu: %s\n", i, gv_last_error()), NULL;
        if (milliseconds() - start > slowest) slowest = milliseconds() - start;
    }
    printf("all refused, the slowest in %.2f ms\n", slowest);
    return x;
}

/* A scenario for a child. */
int meet_each_limit(void) {
    gv_vec *x;
    if (setrlimit(RLIMIT_AS, &(struct rlimit){256 << 20, 256 << 20}) != 0 ||
        gv_vec_create(&x, NULL, GV_F32, 2) != GV_OK)
        return 1;
    return !run_with_stack(256 << 10, refuse_each, x);
}

START_TEST(refusing_needs_little_memory_and_stack) {
    SAYS(RUN_CHILD("limits", NULL), "all refused");
}
END_TEST

void add_limits_tests(TCase *tests) {
    tcase_add_test(tests, each_limit_is_refused);
    tcase_add_test(tests, the_deepest_source_fits_a_small_stack);
    if (!on_gpu() && !is_sanitized()) tcase_add_test(tests, refusing_needs_little_memory_and_stack);
}
