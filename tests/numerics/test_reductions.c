/* Reductions, bit for bit against the order that docs/numerics.md writes down. */
#include <math.h>

#include "support/guarded.h"
#include "support/inputs.h"
#include "support/numbers.h"
#include "support/reference.h"

enum { ROWS = 4, COLUMNS = 128, TILE = ROWS * COLUMNS };

static double by_the_book(const double *terms, size_t n, bool multiply) {
    size_t count = (n + TILE - 1) / TILE * COLUMNS;
    double *level = scratch((count + 1) * sizeof *level);
    for (size_t i = 0; i <= count; i++) level[i] = multiply;
    for (size_t i = 0; i < n; i++) {
        double *column = &level[i / TILE * COLUMNS + i % COLUMNS];
        *column = multiply ? *column * terms[i] : *column + terms[i];
    }
    for (; count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2)
            level[i / 2] = i + 1 == count ? level[i]
                           : multiply     ? level[i] * level[i + 1]
                                          : level[i] + level[i + 1];
    return level[0];
}

static double reduced(gv_status (*reduction)(double *, const gv_vec *), const gv_vec *x) {
    double result;
    OK(reduction(&result, x));
    return result;
}

static size_t located(gv_status (*reduction)(size_t *, const gv_vec *), const gv_vec *x) {
    size_t index;
    OK(reduction(&index, x));
    return index;
}

#define SAME(got, want)                                                                                      \
    EXPECT(same_value((long double)(got), (long double)(want)), "%s of %zu %s is %.17g, not %.17g", #got, n, \
           gv_dtype_name(dtype), (double)(got), (double)(want))

static void check_sums(const guarded *x, const guarded *y) {
    gv_dtype dtype = gv_vec_dtype(x->view);
    size_t n = gv_vec_length(x->view);
    double *xs = scratch(4 * n * sizeof *xs), *products = xs + n, *squares = xs + 2 * n,
           *deviations = xs + 3 * n, dot, variance, deviation;
    uint64_t whole[3] = {0, 1, 0};
    for (size_t i = 0; i < n; i++) {
        long double a = read_element(dtype, x->values, i), b = read_element(dtype, y->values, i);
        xs[i] = (double)a, products[i] = xs[i] * (double)b, squares[i] = xs[i] * xs[i];
        uint64_t a_bits = (uint64_t)(wide_integer)a;
        whole[0] += a_bits, whole[1] *= a_bits, whole[2] += a_bits * (uint64_t)(wide_integer)b;
    }
    double mean = by_the_book(xs, n, false) / (double)n,
           wanted[] = {by_the_book(xs, n, false), by_the_book(xs, n, true), by_the_book(products, n, false)};
    for (size_t i = 0; i < 3 && !is_float_dtype(dtype); i++)
        wanted[i] = is_signed_dtype(dtype) ? (double)(int64_t)whole[i] : (double)whole[i];
    for (size_t i = 0; i < n; i++) deviations[i] = (xs[i] - mean) * (xs[i] - mean);
    OK(gv_dot(&dot, x->view, y->view));
    OK(gv_var(&variance, x->view, 0));
    OK(gv_std(&deviation, x->view, 1));
    SAME(reduced(gv_sum, x->view), wanted[0]);
    SAME(reduced(gv_prod, x->view), wanted[1]);
    SAME(dot, wanted[2]);
    SAME(reduced(gv_mean, x->view), mean);
    SAME(reduced(gv_norm, x->view), sqrt(by_the_book(squares, n, false)));
    SAME(variance, by_the_book(deviations, n, false) / (double)n);
    SAME(deviation, n > 1 ? sqrt(by_the_book(deviations, n, false) / (double)(n - 1)) : (double)NAN);
}

static bool comes_before(long double a, long double b) {
    return a < b || (a == b && signbit(a) && !signbit(b));
}

static void check_searches(const guarded *x) {
    gv_dtype dtype = gv_vec_dtype(x->view);
    size_t n = gv_vec_length(x->view), low = 0, high = 0, zeros = 0;
    int any, all;
    for (size_t i = 0; i < n; i++) {
        long double value = read_element(dtype, x->values, i), lowest = read_element(dtype, x->values, low);
        if (!isnan(lowest) && (isnan(value) || comes_before(read_element(dtype, x->values, high), value)))
            high = i;
        if (!isnan(lowest) && (isnan(value) || comes_before(value, lowest))) low = i;
        zeros += value == 0;
    }
    OK(gv_any(&any, x->view));
    OK(gv_all(&all, x->view));
    SAME(any, zeros < n);
    SAME(all, zeros == 0);
    if (n == 0) return;
    SAME(located(gv_argmin, x->view), low);
    SAME(located(gv_argmax, x->view), high);
    SAME(reduced(gv_min, x->view), (double)read_element(dtype, x->values, low));
    SAME(reduced(gv_max, x->view), (double)read_element(dtype, x->values, high));
}

/* Floats of mixed sizes round at every step, so any other order would show. Their product stays in range. */
static guarded new_terms(gv_dtype dtype, size_t n, placement where) {
    void *values = scratch(n * sizeof(uint64_t));
    for (size_t i = 0; i < n; i++) {
        long double size = exp2l((long double)((random_unit() - 0.5) * (n > 50000 ? 0.5 : 8)));
        write_element(dtype, values, i,
                      is_float_dtype(dtype)
                          ? (random_below(2) ? size : -size) * (dtype == GV_F32 && i % 64 == 5   ? 0x1p-30L
                                                                : dtype == GV_F32 && i % 64 == 6 ? 0x1p30L
                                                                                                 : 1)
                          : any_value(dtype));
    }
    return new_guarded(dtype, n, where, values);
}

static void check_length(gv_dtype dtype, size_t n, ptrdiff_t step) {
    guarded x = new_terms(dtype, n, (placement){random_below(2) * random_below(16), step, ON_DEVICE}),
            y = new_terms(dtype, n, (placement){0, 1, ON_DEVICE});
    check_sums(&x, &y);
    check_searches(&x);
    free_test_objects();
}

START_TEST(each_dtype_around_each_boundary) {
    const size_t lengths[] = {0, 1, 2, 3, 5, 127, 129, 511, 512, 513, 1025, 2047, 4096, 4097, 12289};
    for (size_t i = 0; i < COUNT_OF(lengths); i += is_brief() ? 7 : 1)
        check_length((gv_dtype)_i, lengths[i], 1);
    check_length((gv_dtype)_i, 5000, -1);
    check_length((gv_dtype)_i, 3000, 3);
}
END_TEST

/* Enough for many tasks on the CPU, and on a GPU for warps that take several tiles. */
START_TEST(long_vectors) {
    const gv_dtype dtypes[] = {GV_F32, GV_F64, GV_BF16, GV_I16};
    size_t usual = wants_short_vectors() ? 70001 : 2500003,
           longest = is_brief() ? 2500003 : (5 << 23) + 12345;
    check_length(dtypes[_i], on_real_gpu() && _i == 0 ? longest : usual, 1);
}
END_TEST

START_TEST(special_values_are_found) {
    gv_dtype dtype = (gv_dtype)_i;
    long double special[MAX_SPECIAL_VALUES];
    size_t count = special_values(dtype, special);
    for (size_t trial = 0; trial < 2 * count; trial += is_brief() ? 16 : 1) {
        size_t n = 1 + random_below(trial % 8 ? 9 : 1500), own = trial / 2,
               neighbour = (own ^ 1) < count ? own ^ 1 : own;
        void *values = scratch(n * sizeof(uint64_t));
        long double pair[] = {special[own], special[trial % 2 ? neighbour : random_below(count)]};
        for (size_t i = 0; i < n; i++) write_element(dtype, values, i, pair[random_below(2)]);
        guarded x = new_guarded(dtype, n, (placement){0, 1, ON_DEVICE}, values);
        check_searches(&x);
    }
}
END_TEST

/* A GPU's compiler may merge a chain of maxima with the negation or sum that feeds it. */
static void check_fused_extremes(const guarded *x) {
    static const char source[] =
        "a = min(x); b = max(x); c = min(-x); d = max(-x); e = max(abs(x)); f = min(x + x)";
    enum { RESULTS = 6 };
    gv_dtype dtype = gv_vec_dtype(x->view);
    size_t n = gv_vec_length(x->view);
    gv_vec *on_cpu = vector_on(GV_DEVICE_CPU, dtype, n);
    OK(gv_upload(on_cpu, x->values, n));
    double results[2][RESULTS];
    for (int side = 0; side < 2; side++) {
        gv_arg args[RESULTS + 1] = {gv_arg_vec("x", side ? on_cpu : x->view)};
        static const char *const names[RESULTS] = {"a", "b", "c", "d", "e", "f"};
        for (int i = 0; i < RESULTS; i++) args[i + 1] = gv_arg_out(names[i], GV_F64, &results[side][i]);
        OK(gv_eval(source, args, RESULTS + 1));
    }
    for (int i = 0; i < RESULTS; i++) SAME(results[0][i], results[1][i]);
}

/* A GPU's thread has four columns of each row of a tile, and the one element that differs takes each place.
 */
START_TEST(a_lone_extreme_is_found_in_each_place) {
    gv_dtype dtype = (gv_dtype)_i;
    long double special[MAX_SPECIAL_VALUES];
    size_t count = special_values(dtype, special), places = (size_t)4 * ROWS;
    gv_set_jit(on_real_gpu() ? GV_JIT_ALWAYS : GV_JIT_NEVER);
    for (size_t trial = 0; trial < places + count; trial += is_brief() ? 16 : 1) {
        size_t own = trial % count, place = trial % places;
        long double others = special[(own ^ 1) < count ? own ^ 1 : 0];
        void *values = scratch(TILE * sizeof(uint64_t));
        for (size_t i = 0; i < TILE; i++) write_element(dtype, values, i, others);
        write_element(dtype, values, place / 4 * COLUMNS + 4 * random_below(COLUMNS / 4) + place % 4,
                      special[own]);
        guarded x = new_guarded(dtype, TILE, (placement){0, 1, ON_DEVICE}, values);
        check_searches(&x);
        if (on_gpu() && dtype != GV_BOOL) check_fused_extremes(&x);
    }
}
END_TEST

START_TEST(ties_go_to_the_first_index) {
    ck_assert_uint_eq(located(gv_argmax, VECTOR(GV_F32, 2, 3, 0, 3, 3)), 1);
    ck_assert_uint_eq(located(gv_argmax, VECTOR(GV_F32, 3, (long double)NAN, 1, 5)), 1);
    size_t n = wants_short_vectors() ? 30000 : 3000000;
    gv_vec *x = new_vector(GV_F32, n);
    OK(gv_fill(x, 1));
    for (size_t first = n - 1; first > 0; first = first * 2 / 7) {
        OK(gv_fill(slice_of(x, first, 1, 1), 3));
        ck_assert_uint_eq(located(gv_argmax, x), first);
    }
}
END_TEST

START_TEST(norm_neither_overflows_nor_underflows) {
    for (int exponent = -1074; exponent <= (is_brief() ? -1000 : 1020);
         exponent += exponent % 100 ? 1 + (exponent % 100 > -90 && exponent % 100 < 90) * 6 : 1) {
        long double unit = ldexpl(1, exponent);
        ck_assert_msg(reduced(gv_norm, VECTOR(GV_F64, 3 * unit, 0, -4 * unit)) == (double)(5 * unit), "2^%d",
                      exponent);
    }
    ck_assert(reduced(gv_norm, VECTOR(GV_F64, 1e200L, 1e200L, 1e200L, 1e200L)) == 2e200);
    ck_assert(reduced(gv_norm, VECTOR(GV_F64, 1e-200L, 1e-200L, 1e-200L, 1e-200L)) == 2e-200);
    ck_assert(reduced(gv_norm, VECTOR(GV_F64, 3 * 0x1p-302L, 4 * 0x1p-302L)) == 5 * 0x1p-302);
    ck_assert(reduced(gv_norm, VECTOR(GV_F64, 3 * 0x1p298L, 1e-300L, 4 * 0x1p298L, 12 * 0x1p298L)) ==
              13 * 0x1p298);
    ck_assert(reduced(gv_norm, VECTOR(GV_F32, 0x3p125L, 0x4p125L)) == 0x5p125);
    ck_assert(isinf(reduced(gv_norm, VECTOR(GV_F64, 1, (long double)-INFINITY))));
    ck_assert(isnan(reduced(gv_norm, VECTOR(GV_F64, 1e300L, (long double)NAN))));
}
END_TEST

/* Whole tiles that need no scaling take a shorter way, and must still join those that do. */
START_TEST(norm_joins_tiles_of_any_scale) {
    enum { N = 4 * TILE };
    static const int exponents[] = {-1074, -700, -304, -303, -302, 0, 296, 297, 298, 700, 1019};
    double *values = scratch(N * sizeof *values), unit = ldexp(1, exponents[_i]);
    memset(values, 0, N * sizeof *values);
    values[TILE + 7] = 5 * unit;
    values[N - 1] = -12 * unit;
    ck_assert(reduced(gv_norm, vector_from(GV_F64, N, values)) == 13 * unit);
    values[0] = (double)NAN;
    ck_assert(isnan(reduced(gv_norm, vector_from(GV_F64, N, values))));
}
END_TEST

START_TEST(sums_neither_stall_nor_cancel) {
    gv_vec *ones = slice_of(new_vector(GV_F16, 9000), 0, 3000, 3);
    OK(gv_fill(ones, 1));
    ck_assert(reduced(gv_sum, ones) == 3000);
    double result;
    OK(gv_var(&result, VECTOR(GV_F32, 100000, 100001, 100002), 0));
    ck_assert(result == 2.0 / 3);
    OK(gv_dot(&result, VECTOR(GV_I16, 30000), VECTOR(GV_I16, 30000, 30000, 30000)));
    ck_assert(result == 27e8);
    if (wants_short_vectors()) return;
    gv_vec *many = new_vector(GV_F32, 300000000);
    OK(gv_fill(many, 1));
    ck_assert(reduced(gv_sum, many) == 3e8);
}
END_TEST

START_TEST(bad_reductions_leave_the_result_alone) {
    gv_vec *empty = new_vector(GV_F32, 0), *x = VECTOR(GV_F32, 1, 2);
    double result = 7;
    size_t index = 7;
    FAILS(gv_min(&result, empty), GV_ERR_LENGTH, "gv_min", "length is 0");
    FAILS(gv_max(&result, empty), GV_ERR_LENGTH, "at least one element");
    FAILS(gv_argmin(&index, empty), GV_ERR_LENGTH, "argmin");
    FAILS(gv_argmax(&index, empty), GV_ERR_LENGTH, "argmax");
    FAILS(gv_dot(&result, x, VECTOR(GV_F32, 1, 2, 3)), GV_ERR_LENGTH, "b has 3", "a has 2");
    FAILS(gv_dot(&result, x, VECTOR(GV_F64, 1, 2)), GV_ERR_TYPE, "b is f64", "a is f32");
    FAILS(gv_sum(&result, NULL), GV_ERR_INVALID, "x is NULL");
    FAILS(gv_sum(NULL, x), GV_ERR_INVALID, "result is NULL");
    FAILS(gv_argmax(NULL, x), GV_ERR_INVALID, "index is NULL");
    FAILS(gv_any(NULL, x), GV_ERR_INVALID, "result is NULL");
    ck_assert(result == 7 && index == 7);
}
END_TEST

/* Some threads then meet only ordinary values, and others zeros or values near each edge of a scale. */
START_TEST(a_norm_of_mixed_scales_has_the_cpus_bits) {
    enum { N = 5000 };
    static const double rare[] = {0, 0x1p-301, 0x1p-300, 0x1p300, 0x1.8p300};
    double *values = scratch(N * sizeof *values), got, fused, want;
    for (size_t i = 0; i < N; i++) values[i] = (_i < 2 ? 0x1p-299 : 0x1p298) * (1 + random_unit());
    for (size_t i = 0; i < 60; i++) values[random_below(N)] = rare[random_below(_i % 2 ? 3 : 5)];
    gv_vec *x = vector_from(GV_F64, N, values), *reference = vector_on(GV_DEVICE_CPU, GV_F64, N);
    OK(gv_upload(reference, values, N));
    gv_set_jit(on_real_gpu() ? GV_JIT_ALWAYS : GV_JIT_NEVER);
    OK(gv_norm(&want, reference) || gv_norm(&got, x) || GV_EVAL("fused = norm(x + 0 * sin(x))", x, &fused));
    ck_assert(got == want && fused == want);
}
END_TEST

void add_reductions_tests(TCase *tests) {
    if (on_gpu()) tcase_add_loop_test(tests, a_norm_of_mixed_scales_has_the_cpus_bits, 0, 4);
    tcase_add_loop_test(tests, each_dtype_around_each_boundary, GV_BOOL, GV_F64 + 1);
    tcase_add_loop_test(tests, long_vectors, 0, 4);
    tcase_add_loop_test(tests, special_values_are_found, GV_BOOL, GV_F64 + 1);
    tcase_add_loop_test(tests, a_lone_extreme_is_found_in_each_place, GV_BOOL, GV_F64 + 1);
    tcase_add_test(tests, ties_go_to_the_first_index);
    tcase_add_test(tests, norm_neither_overflows_nor_underflows);
    tcase_add_loop_test(tests, norm_joins_tiles_of_any_scale, 0, 11);
    tcase_add_test(tests, sums_neither_stall_nor_cancel);
    tcase_add_test(tests, bad_reductions_leave_the_result_alone);
}
