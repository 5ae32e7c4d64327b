/* Scans, against the documented order written out, and compress. Every bit must agree. */
#include <math.h>
#include <stdio.h>

#include "support/indexed.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"

#define NOT_A_NUMBER ((long double)NAN)

enum { RUN = 4, LINE = 128, SEGMENT = 4096 };
typedef enum { SUM, PROD, MIN, MAX } kind;

static double combine(kind what, double a, double b) {
    return what == PROD ? a * b : a + b;
}

static double from_the_left(kind what, const double *x, size_t n) {
    double total = what == PROD ? 1 : -0.0;
    for (size_t i = 0; i < n; i++) total = combine(what, total, x[i]);
    return total;
}

/* Of 2^k runs. */
static double in_pairs(kind what, const double *x, size_t runs) { /* NOLINT(misc-no-recursion) */
    if (runs == 1) return from_the_left(what, x, RUN);
    return combine(what, in_pairs(what, x, runs / 2), in_pairs(what, x + runs / 2 * RUN, runs / 2));
}

/* Of the first runs of a line: 13 are 8 + (4 + 1). */
static double in_branches(kind what, const double *x, size_t runs) { /* NOLINT(misc-no-recursion) */
    size_t branch = 1;
    if (runs == 0) return from_the_left(what, x, 0);
    while (2 * branch <= runs) branch *= 2;
    return combine(what, in_pairs(what, x, branch), in_branches(what, x + branch * RUN, runs - branch));
}

static void scan_in_order(kind what, double *out, const double *x, size_t n) {
    double *lines = scratch((n / LINE + 1) * sizeof *lines),
           *segments = scratch((n / SEGMENT + 1) * sizeof *segments);
    for (size_t i = 0; i < n / LINE; i++) lines[i] = in_pairs(what, x + i * LINE, LINE / RUN);
    for (size_t i = 0; i < n / SEGMENT; i++)
        segments[i] = from_the_left(what, lines + i * (SEGMENT / LINE), SEGMENT / LINE);
    double before_line = 0, before_run = 0;
    for (size_t i = 0; i < n; i++) {
        if (i % LINE == 0)
            before_line =
                combine(what, from_the_left(what, segments, i / SEGMENT),
                        from_the_left(what, lines + i / SEGMENT * (SEGMENT / LINE), i % SEGMENT / LINE));
        if (i % RUN == 0)
            before_run = combine(what, before_line, in_branches(what, x + i / LINE * LINE, i % LINE / RUN));
        out[i] = combine(what, before_run, from_the_left(what, x + i / RUN * RUN, i % RUN + 1));
    }
}

typedef struct {
    kind kind;
    gv_dtype dtype;
    shape shape;
    int axis; /* -1 for all elements, in logical order */
} scan;

static gv_dtype result_dtype(gv_dtype dtype) {
    if (is_float_dtype(dtype)) return dtype == GV_F64 ? GV_F64 : GV_F32;
    return is_signed_dtype(dtype) || dtype == GV_BOOL ? GV_I64 : GV_U64;
}

/* The row is `n` elements from `first`, `step` apart. */
static void scan_row(const scan *test, void *want, const void *values, size_t first, size_t step, size_t n) {
    const gv_dtype result = result_dtype(test->dtype);
    if (is_float_dtype(test->dtype) && test->kind <= PROD) {
        double *x = scratch(2 * n * sizeof *x), *out = x + n;
        for (size_t i = 0; i < n; i++) x[i] = (double)read_element(test->dtype, values, first + i * step);
        scan_in_order(test->kind, out, x, n);
        for (size_t i = 0; i < n; i++) write_element(result, want, first + i * step, (long double)out[i]);
        return;
    }
    uint64_t total = test->kind == PROD;
    long double best = 0;
    for (size_t i = 0; i < n; i++) {
        long double x = read_element(test->dtype, values, first + i * step);
        if (test->kind <= PROD) {
            uint64_t bits = x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
            total = test->kind == SUM ? total + bits : total * bits;
        } else if (i == 0 || (test->kind == MIN ? x < best : x > best)) {
            best = x;
        }
        write_element(result, want, first + i * step, test->kind <= PROD ? (long double)total : best);
    }
}

/* Products must not soon reach 0. Large terms that cancel make the order of an f32's sum show too. */
static void *choose_values(const scan *test) {
    const size_t n = count_in(test->shape);
    void *values = scratch(n * gv_dtype_size(test->dtype));
    fill_random(test->dtype, values, n);
    for (size_t i = 0; i < n && test->dtype != GV_BOOL; i++) {
        long double x = read_element(test->dtype, values, i);
        if (test->kind == PROD)
            write_element(test->dtype, values, i,
                          is_float_dtype(test->dtype) ? 1 + x / 128 : 2 * floorl(x / 2) + 1);
        else if (test->kind == SUM && test->dtype == GV_F32 && i % 50 % 43 == 1)
            write_element(GV_F32, values, i, i % 50 == 1 ? 0x1p40L : -0x1p40L);
    }
    return values;
}

static void check_scan(scan test, setting how) {
    static const char *const names[] = {"cumsum", "cumprod", "cummin", "cummax"};
    const size_t n = count_in(test.shape);
    const around parts = test.axis < 0 ? (around){1, n, 1} : around_axis(test.shape, test.axis);
    const gv_dtype result = result_dtype(test.dtype);
    guarded x = new_arranged(test.dtype, test.shape, how.arrangement, how.home, choose_values(&test)), y = x;
    if (test.dtype != result || test.axis < 0 || n % 2 == 0) /* the others are in place */
        y = new_arranged(result, test.axis < 0 ? (shape){1, {n}} : test.shape, how.arrangement, how.home,
                         NULL);
    void *want = scratch(n * gv_dtype_size(result));
    for (size_t row = 0; row < parts.before * parts.after; row++)
        scan_row(&test, want, x.values, row / parts.after * parts.length * parts.after + row % parts.after,
                 parts.after, parts.length);
    char source[48];
    sprintf(source, test.axis < 0 ? "y = %s(x)" : "y = %s(x, axis=%d)", names[test.kind], test.axis);
    gv_arg args[] = {gv_arg_vec("y", y.view), gv_arg_vec("x", x.view)};
    run_indexed(how, source, args, COUNT_OF(args), false);
    expect_contents(&y, want, how, source);
    free_test_objects();
}

START_TEST(one_row_of_any_length) {
    static const size_t lengths[] = {2 * SEGMENT + 133,
                                     0,
                                     1,
                                     2,
                                     3,
                                     4,
                                     5,
                                     31,
                                     32,
                                     33,
                                     127,
                                     128,
                                     129,
                                     512,
                                     1023,
                                     1025,
                                     SEGMENT - 1,
                                     SEGMENT,
                                     SEGMENT + 1,
                                     66 * SEGMENT + 7,
                                     1030 * SEGMENT + 130};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0;
         i < COUNT_OF(lengths) - (wants_short_vectors() || is_sanitized()) && !skips_case(i == 0); i++) {
        check_scan((scan){SUM, GV_F64, {1, {lengths[i]}}, 0}, setting_numbered(0));
        if (!skips_case(false) && lengths[i] < 3 * (size_t)SEGMENT)
            check_scan((scan){i % 2 ? PROD : SUM, i % 2 ? GV_F64 : GV_F32, {1, {lengths[i]}}, 0},
                       setting_numbered(0));
    }
}
END_TEST

START_TEST(rows_columns_and_middle_axes) {
    static const scan scans[] = {{SUM, GV_F64, {2, {7, 301}}, 1},    {SUM, GV_F64, {2, {301, 37}}, 0},
                                 {SUM, GV_F64, {3, {3, 141, 9}}, 1}, {SUM, GV_F32, {2, {45, 31}}, -1},
                                 {SUM, GV_F64, {2, {259, 5}}, 1},    {SUM, GV_F64, {2, {50, 27}}, 1},
                                 {SUM, GV_F64, {2, {3, 4229}}, 1},   {SUM, GV_F64, {2, {4229, 2}}, 0},
                                 {SUM, GV_F64, {2, {8329, 9}}, 0},   {PROD, GV_F64, {2, {133, 16}}, 0},
                                 {MAX, GV_F32, {2, {9, 1100}}, 0},   {SUM, GV_I32, {4, {2, 3, 35, 4}}, 2},
                                 {MIN, GV_I64, {2, {5, 1031}}, 1},   {SUM, GV_F32, {2, {0, 5}}, 1},
                                 {SUM, GV_F32, {2, {5, 0}}, 1},      {SUM, GV_F16, {2, {5, 1}}, 1},
                                 {SUM, GV_F64, {2, {3, 70001}}, 1},  {SUM, GV_F32, {2, {301, 2051}}, 0}};
    enum { IN_EACH_SETTING = 4, LONG = 2 };
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(scans) - (wants_short_vectors() ? LONG : 0); i++)
        for (int number = 0; number < (i < IN_EACH_SETTING ? SETTINGS : 1); number++)
            if (number == 0 ? !skips_case(i == 1) : !skips_setting(number))
                check_scan(scans[i], setting_numbered(number));
}
END_TEST

START_TEST(each_kind_and_dtype) {
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype dtype = GV_BOOL; dtype <= GV_F64 && !skips_case(false); dtype++) {
        for (kind what = SUM; what <= MAX; what++) {
            if (gv_get_jit() == GV_JIT_ALWAYS && ((int)dtype + (int)what) % 3) continue;
            check_scan((scan){what, dtype, {1, {SEGMENT + 135}}, 0}, setting_numbered(0));
            check_scan((scan){what, dtype, {2, {37, 19}}, 0}, setting_numbered(0));
        }
    }
}
END_TEST

START_TEST(sums_do_not_stall_and_special_values_spread) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *ones = new_vector(GV_F16, 3000), *x = VECTOR(GV_F32, 0x1p24L, 1, 1, 0, 0), *all;
    OK(gv_fill(ones, 1) || GV_EVAL("ones = cumsum(ones); x = cumsum(x)", ones, x));
    ck_assert(element_at(ones, 2999) == 3000);
    HOLDS(x, 0x1p24L, 0x1p24L, 0x1p24L + 2, 0x1p24L + 2, 0x1p24L + 2);
    x = VECTOR(GV_F32, -0.0L, 0, HUGE_VALL, -HUGE_VALL, NOT_A_NUMBER, 1);
    OK(GV_EVAL("all = stack((cumsum(x), cumprod(x), cummin(x), cummax(x)))", x, &all));
    kept(all);
    HOLDS(all, -0.0L, 0, HUGE_VALL, NOT_A_NUMBER, NOT_A_NUMBER, NOT_A_NUMBER, -0.0L, -0.0L, NOT_A_NUMBER,
          NOT_A_NUMBER, NOT_A_NUMBER, NOT_A_NUMBER, -0.0L, -0.0L, -0.0L, -HUGE_VALL, NOT_A_NUMBER,
          NOT_A_NUMBER, -0.0L, 0, HUGE_VALL, HUGE_VALL, NOT_A_NUMBER, NOT_A_NUMBER);
}
END_TEST

START_TEST(scans_feed_other_work) {
    enum { N = 20000 };
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *x = counting(GV_I64, GV_SHAPE(N)), *y = new_vector(GV_I64, N);
    int64_t last, most;
    OK(GV_EVAL("y = x + 1; c = cumsum(y); x = c - x; last = c[-1]; most = max(cumsum(c[::-1]) - c)", x, y,
               &last, &most));
    const int64_t *xs = downloaded(x), n = N;
    for (int64_t i = 0; i < N; i++) EXPECT(xs[i] == i * (i + 1) / 2 + 1, "element %d", (int)i);
    int64_t total = 0, want = INT64_MIN;
    for (int64_t i = 1; i <= n; i++) {
        total += (n + 1 - i) * (n + 2 - i) / 2;
        if (total - i * (i + 1) / 2 > want) want = total - i * (i + 1) / 2;
    }
    ck_assert(last == n * (n + 1) / 2 && most == want && element_at(y, N - 1) == N);
}
END_TEST

/* A share of the elements is chosen, in eighths. The output has that shape, or is the input if its rank is 0.
 */
static void check_compress(gv_dtype dtype, shape of, size_t eighths, shape room, setting how) {
    const size_t n = count_in(of), size = gv_dtype_size(dtype), length = count_in(room.rank ? room : of);
    unsigned char *chosen = scratch(n);
    for (size_t i = 0; i < n; i++) chosen[i] = random_below(8) < eighths;
    guarded mask = new_arranged(GV_BOOL, of, how.arrangement, how.home, chosen),
            x = new_arranged(dtype, of, how.arrangement, how.home, NULL),
            out = room.rank ? new_arranged(dtype, room, how.arrangement, how.home, NULL) : x;
    char *want = memcpy(scratch(length * size), out.values, length * size);
    size_t total = 0;
    for (size_t i = 0; i < n; total += chosen[i++])
        if (chosen[i] && total < length) memcpy(want + total * size, (char *)x.values + i * size, size);
    gv_vec *count = VECTOR(GV_I64, -1);
    gv_arg args[] = {gv_arg_vec("out", out.view), gv_arg_vec("mask", mask.view), gv_arg_vec("x", x.view),
                     gv_arg_vec("count", count)};
    const char *source = "out = compress(mask, x); count = sum(mask)";
    run_indexed(how, source, args, COUNT_OF(args), total > length);
    expect_contents(&out, want, how, source);
    HOLDS(count, total);
    free_test_objects();
}

START_TEST(compress_fills_the_front_and_leaves_the_rest) {
    static const size_t lengths[] = {0, 1, 2, 129, SEGMENT, 66 * SEGMENT + 7};
    const shape row = {1, {2 * SEGMENT + 77}}, matrix = {2, {33, 41}}, in_place = {0};
    gv_set_jit((gv_jit_mode)_i);
    check_compress(GV_F32, row, 4, row, setting_numbered(0));
    if (skips_case(false)) return;
    for (int number = 0; number < SETTINGS; number++) {
        if (skips_setting(number)) continue;
        check_compress(GV_F64, matrix, 3, (shape){2, {30, 29}}, setting_numbered(number));
        check_compress(GV_I16, row, 5, number % 2 ? in_place : (shape){1, {SEGMENT}},
                       setting_numbered(number));
    }
    for (size_t eighths = 0; eighths <= 8; eighths += 4) {
        for (size_t i = 0; i < COUNT_OF(lengths) - wants_short_vectors(); i++)
            check_compress(GV_F32, (shape){1, {lengths[i]}}, eighths, (shape){1, {lengths[i]}},
                           setting_numbered(0));
        for (size_t room = 0; room < 3; room++)
            check_compress(GV_U8, matrix, eighths, (shape){1, {room}}, setting_numbered(0));
    }
}
END_TEST

START_TEST(compress_works_in_place_by_a_computed_mask) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *x = counting(GV_I32, GV_SHAPE(100000)), *few = new_vector(GV_I32, 5);
    int64_t count = 0;
    OK(GV_EVAL("keep = x % 3 != 0; x = compress(keep, x); count = sum(keep)", x, &count));
    ck_assert_int_eq(count, 66666);
    const int32_t *got = downloaded(x);
    for (int i = 0; i < 100000; i++)
        EXPECT(got[i] == (i < count ? i + i / 2 + 1 : i), "element %d is %d", i, got[i]);
    expect_one_bad_index(GV_EVAL("few = compress(x < 9, -x)", few, x), "index 5 is",
                         "the output few of compress, which has length 5");
    HOLDS(few, -1, -2, -4, -5, -7);
}
END_TEST

void add_scans_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, one_row_of_any_length);
    add_test_for_each_kernel_kind(tests, rows_columns_and_middle_axes);
    add_test_for_each_kernel_kind(tests, each_kind_and_dtype);
    add_test_for_each_kernel_kind(tests, sums_do_not_stall_and_special_values_spread);
    add_test_for_each_kernel_kind(tests, scans_feed_other_work);
    add_test_for_each_kernel_kind(tests, compress_fills_the_front_and_leaves_the_rest);
    add_test_for_each_kernel_kind(tests, compress_works_in_place_by_a_computed_mask);
}
