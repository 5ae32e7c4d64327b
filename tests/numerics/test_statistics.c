/* Sums, means and spreads at the ends of the range, and of values that are nearly equal. */
#include <float.h>
#include <math.h>

#include "support/inputs.h"
#include "support/numbers.h"
#include "support/support.h"

enum { TILE = 512 };

typedef struct {
    double sum, mean, var, std;
} statistics;

static bool same_statistics(statistics a, statistics b) {
    return same_value((long double)a.sum, (long double)b.sum) &&
           same_value((long double)a.mean, (long double)b.mean) &&
           same_value((long double)a.var, (long double)b.var) &&
           same_value((long double)a.std, (long double)b.std);
}

static statistics from_functions(const gv_vec *x) {
    statistics got;
    OK(gv_sum(&got.sum, x) || gv_mean(&got.mean, x) || gv_var(&got.var, x, 0) || gv_std(&got.std, x, 0));
    return got;
}

static statistics from_expression(const gv_vec *x, gv_jit_mode mode) {
    double a, b, c, d;
    gv_set_jit(mode);
    OK(GV_EVAL("t = +x; a = sum(t); b = mean(t); c = var(t); d = std(t)", x, &a, &b, &c, &d));
    return (statistics){a, b, c, d};
}

/* Every way to compute them must give the same bits. */
static statistics statistics_of(size_t n, const double *values) {
    gv_vec *x = vector_from(GV_F64, n, values), *on_cpu = vector_on(GV_DEVICE_CPU, GV_F64, n);
    OK(gv_upload(on_cpu, values, n));
    statistics got = from_functions(x);
    EXPECT(same_statistics(got, from_functions(on_cpu)), "the CPU differs");
    EXPECT(same_statistics(got, from_functions(vector_in(PAGEABLE, GV_F64, n, values))), "host data differs");
    EXPECT(same_statistics(got, from_expression(x, GV_JIT_NEVER)), "the interpreter differs");
    if (on_real_gpu())
        EXPECT(same_statistics(got, from_expression(x, GV_JIT_ALWAYS)), "generated code differs");
    return got;
}

#define OF(...) statistics_of(COUNT_OF(((const double[]){__VA_ARGS__})), (const double[]){__VA_ARGS__})

START_TEST(equal_values_have_no_spread) {
    const double values[] = {0.1, -1e300, DBL_MAX, 0.7e-200, 3 * DBL_TRUE_MIN, 0x1.9999999999999p-248};
    const size_t lengths[] = {1, 3, 7, 1000, 5003};
    double *x = scratch(5003 * sizeof *x);
    for (size_t i = 0; i < 5003; i++) x[i] = values[_i];
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        statistics got = statistics_of(lengths[i], x);
        EXPECT(got.var == 0 && got.std == 0, "%zu of %g have a std of %g", lengths[i], x[0], got.std);
    }
}
END_TEST

START_TEST(equal_integers_have_no_spread) {
    gv_vec *x = new_vector(GV_I64, 3);
    double result;
    OK(gv_fill(x, 0x1.999999999999ap60) || gv_std(&result, x, 1));
    ck_assert(result == 0);
}
END_TEST

START_TEST(results_in_range_are_reached) {
    ck_assert(OF(3e160, -3e160).std == 3e160 && isinf(OF(3e160, -3e160).var));
    ck_assert(OF(3e-170, -3e-170).std == 3e-170 && OF(3e-170, -3e-170).var == 0);
    ck_assert(OF(DBL_MAX, -DBL_MAX).std == DBL_MAX);
    ck_assert(OF(DBL_TRUE_MIN, -DBL_TRUE_MIN).std == DBL_TRUE_MIN);
    ck_assert(OF(0x1p512, -0x1p512, 0, 0).var == 0x1p1023);
    ck_assert(OF(DBL_MAX, DBL_MAX, DBL_MAX).mean == DBL_MAX && isinf(OF(DBL_MAX, DBL_MAX, DBL_MAX).sum));
    ck_assert(OF(DBL_MAX, DBL_MAX, -DBL_MAX).sum == DBL_MAX);
    ck_assert(OF(DBL_MAX, DBL_MAX, -DBL_MAX, -DBL_MAX, DBL_TRUE_MIN).sum == DBL_TRUE_MIN);
    /* Here one deviation is itself too large for an f64. */
    ck_assert(fabs(OF(DBL_MAX, -DBL_MAX, -DBL_MAX).std / DBL_MAX - sqrt(8) / 3) < 2 * DBL_EPSILON);
}
END_TEST

START_TEST(infinities_and_nan_come_through) {
    const double inf = (double)INFINITY;
    statistics got = OF(DBL_MAX, DBL_MAX, -inf);
    ck_assert(got.sum == -inf && got.mean == -inf && isnan(got.var) && isnan(got.std));
    ck_assert(isnan(OF(inf, -inf).sum) && isnan(OF(1e-300, (double)NAN, 1e300).std));
}
END_TEST

/* The values are an offset plus a few units, so integers give the true variance. The units lie around each
 * edge of a scale, and the offset is 0 or so large that a unit is its last bit. */
START_TEST(spreads_are_accurate_at_any_scale) {
    static const int exponents[] = {-1074, -700, -305, -302, 0, 296, 298, 600, 970};
    const size_t n = 5 * TILE + 77;
    double *x = scratch(n * sizeof *x);
    for (int trial = 0; trial < 4; trial++) {
        long double sum = 0, squares = 0, count = (long double)n, unit = ldexpl(1, exponents[_i]),
                    offset = trial % 2 ? 0x1.999999999999ap52L : 0;
        for (size_t i = 0; i < n; i++) {
            long double units = trial < 2 ? (long double)random_below(33) - 16 : i == 700;
            sum += units, squares += units * units;
            x[i] = (double)((offset + units) * unit);
        }
        long double var = (squares * count - sum * sum) / count / count * unit * unit,
                    mean = (offset + sum / count) * unit;
        statistics got = statistics_of(n, x);
        /* With one unit among equal values, the mean's error is far greater than the spread. */
        long double allowed = (trial == 3 ? 4 * count : 8) * (long double)DBL_EPSILON;
        EXPECT(fabsl((long double)got.std - sqrtl(var)) <= allowed * sqrtl(var) + (long double)DBL_TRUE_MIN,
               "trial %d: std is %a, not %La", trial, got.std, sqrtl(var));
        EXPECT(var > (long double)DBL_MAX
                   ? isinf(got.var) != 0
                   : fabsl((long double)got.var - var) <= allowed * var + (long double)DBL_TRUE_MIN,
               "trial %d: var is %a, not %La", trial, got.var, var);
        EXPECT(fabsl((long double)got.mean - mean) <= 4 * ulp_at(GV_F64, mean),
               "trial %d: mean is %a, not %La", trial, got.mean, mean);
    }
}
END_TEST

/* Partial sums overflow within columns, across them, or only across tiles and blocks. */
START_TEST(a_power_of_two_only_scales_the_results) {
    const size_t n = wants_short_vectors() ? 20011 : 1200011;
    const int exponent = 1022 - 4 * _i;
    double *x = scratch(2 * n * sizeof *x), *large = x + n;
    for (size_t i = 0; i < n; i++) {
        x[i] = (i < n / 2 ? 1 : -1) * (0.5 + random_unit());
        large[i] = ldexp(x[i], exponent);
    }
    statistics plain = statistics_of(n, x), got = statistics_of(n, large);
    ck_assert(got.sum == ldexp(plain.sum, exponent) && got.mean == ldexp(plain.mean, exponent));
    ck_assert(got.std == ldexp(plain.std, exponent));
}
END_TEST

void add_statistics_tests(TCase *tests) {
    tcase_add_loop_test(tests, equal_values_have_no_spread, 0, 6);
    tcase_add_test(tests, equal_integers_have_no_spread);
    tcase_add_test(tests, results_in_range_are_reached);
    tcase_add_test(tests, infinities_and_nan_come_through);
    tcase_add_loop_test(tests, spreads_are_accurate_at_any_scale, 0, 9);
    tcase_add_loop_test(tests, a_power_of_two_only_scales_the_results, 0, 4);
}
