/* Exact values and hard arguments of the math functions, ldexp, and the native ops. */
#include <math.h>

#include "support/inputs.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/reference.h"

enum { MAX_CASES = 8192 };

typedef struct {
    gv_dtype dtype;
    size_t count;
    long double a[MAX_CASES], b[MAX_CASES], result[MAX_CASES];
} cases;

static cases *new_cases(gv_dtype dtype) {
    cases *made = scratch(sizeof *made);
    made->dtype = dtype;
    made->count = 0;
    return made;
}

/* Unless the dtype cannot hold one of them. */
static void add_case(cases *to, long double a, long double b, long double result) {
    if (rounded_to(to->dtype, a) != a || rounded_to(to->dtype, result) != result) return;
    EXPECT(to->count < MAX_CASES, "there are too many cases");
    to->a[to->count] = a, to->b[to->count] = b, to->result[to->count++] = result;
}

static void check_exact(const char *name, cases *all) {
    gv_vec *args[] = {vector_of(all->dtype, all->count, all->a), vector_of(all->dtype, all->count, all->b)};
    ck_assert(all->count > 5);
    OK(call_op(find_op(name), args[0], args));
    const char *difference = difference_from(args[0], all->count, all->result);
    ck_assert_msg(!difference, "%s: %s", name, difference);
    all->count = 0;
}

static long double power_of(int base, int exponent) {
    long double power = 1;
    while (exponent-- > 0) power *= base;
    return power;
}

START_TEST(a_result_that_the_dtype_holds_is_exact) {
    cases *all = new_cases((gv_dtype)_i);
    for (int k = -1074; k < 1024; k++) add_case(all, k, 0, ldexpl(1, k));
    check_exact("exp2", all);
    for (int k = -1074; k < 1024; k++) add_case(all, ldexpl(1, k), 0, k);
    check_exact("log2", all);
    for (int k = 0; k < 23; k++) add_case(all, power_of(10, k), 0, k);
    check_exact("log10", all);
    for (int root = -255; root < 208000; root += root < 256 ? 1 : 97)
        for (int scale = -330; scale <= 330; scale += 110) {
            const long double x = ldexpl(root, root < 256 ? scale / 10 : 0);
            if (root < 256 || scale == 0) add_case(all, x * x * x, 0, x);
        }
    check_exact("cbrt", all);
    for (int base = -40; base <= 40; base++) {
        for (int k = 0; base && k < 40; k++) {
            const long double power = power_of(base, k);
            if (fabsl(power) >= 0x1p56L) break;
            add_case(all, base, k, power);
            add_case(all, base / 8.0L, k, ldexpl(power, -3 * k));
            if (base > 0) add_case(all, base * base, k / 2.0L, power);
        }
    }
    check_exact("pow", all);
    for (int k = -1074; k < 1024; k++) add_case(all, 2, k, ldexpl(1, k));
    check_exact("pow", all);
    for (int m = 2; m < 40; m++)
        for (int n = 1; n < m; n++) add_case(all, m * m - n * n, 2 * m * n, m * m + n * n);
    check_exact("hypot", all);
    for (int k = -537; k < 512; k++) add_case(all, ldexpl(1, 2 * k), 0, ldexpl(1, -k));
    check_exact("rsqrt", all);
    long double factorial = 1;
    for (int k = 2; k <= 23; k++) add_case(all, k, 0, factorial *= k - 1);
    check_exact("tgamma", all);
    for (int k = -20; k <= 20; k++) add_case(all, k / 2.0L, 0, k % 2 ? 0 : k % 4 ? -1 : 1);
    check_exact("cospi", all);
}
END_TEST

/* The third is the f64 that is nearest to a multiple of pi / 2. The results are from mpmath. */
START_TEST(hard_angles) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F64, 0x1.69eab0985179bp+246L, (long double)1126833495400.4492,
                       0x1.6ac5b262ca1ffp+849L),
           *y = new_vector(GV_F64, 3);
    OK(GV_EVAL("y = index() == 1 ? sin(x) : cos(x)", x, y));
    const long double results[] = {-4.796584752012325e-18L, 3.0022447283791637e-17L,
                                   -4.6871659242546277e-19L};
    for (size_t i = 0; i < 3; i++)
        ck_assert(fabsl(element_at(y, i) - results[i]) <= 2 * ulp_at(GV_F64, results[i]));
}
END_TEST

START_TEST(ldexp_rounds_once) {
    enum { N = 20000 };
    const gv_dtype dtype = (gv_dtype)_i;
    long double *values = scratch(3 * sizeof *values * N), *exponents = values + N, *wanted = exponents + N;
    const size_t span = dtype == GV_F64 ? 2200 : dtype == GV_F16 ? 45 : 300;
    for (size_t i = 0; i < N; i++) {
        values[i] = any_value(dtype);
        exponents[i] = i < 100 ? (i % 2 ? INT32_MAX : INT32_MIN)
                               : (long double)random_below(2 * span) - (long double)span;
        wanted[i] = ldexpl(values[i], (int)fmaxl(fminl(exponents[i], 5000), -5000));
    }
    gv_vec *x = vector_of(dtype, N, values), *n = vector_of(GV_I32, N, exponents), *y = new_vector(dtype, N);
    OK(gv_ldexp(y, x, n));
    ck_assert_msg(!difference_from(y, N, wanted), "%s", difference_from(y, N, wanted));
    OK(gv_fill(y, 0) || GV_EVAL("y = ldexp(x, i64(n))", x, n, y));
    ck_assert_msg(!difference_from(y, N, wanted), "%s", difference_from(y, N, wanted));
    FAILS(gv_ldexp(y, x, x), GV_ERR_TYPE, "exponent is", "must be i32");
    FAILS(GV_EVAL("y = ldexp(x, 1.5)", x, y), GV_ERR_TYPE, "the exponent of ldexp is an integer");
}
END_TEST

/* As docs/numerics.md has them: a result is within absolute + (ulps + ulps_per_unit |x|) ulps. */
static const struct {
    const char *name;
    gv_status (*native)(gv_vec *, const gv_vec *);
    double low, high, absolute, ulps, ulps_per_unit;
} natives[] = {
    {"exp", gv_native_exp, -87, 88, 0, 3, 1.5},         {"log", gv_native_log, 0x1p-20, 3, 0x1p-21, 4, 0},
    {"log", gv_native_log, 3, 0x1p127, 0, 4, 0},        {"sin", gv_native_sin, -M_PI, M_PI, 0x1p-20, 0, 0},
    {"cos", gv_native_cos, -M_PI, M_PI, 0x1p-20, 0, 0}, {"tanh", gv_native_tanh, -10, 10, 0, 0x1p14, 0},
    {"rsqrt", gv_native_rsqrt, 0x1p-20, 1000, 0, 3, 0}};

START_TEST(a_native_op_is_within_its_bound) {
    enum { N = 50000 };
    gv_vec *x = new_vector(GV_F32, N), *y = new_vector(GV_F32, N);
    OK(gv_linspace(x, natives[_i].low, natives[_i].high) || natives[_i].native(y, x));
    const float *inputs = downloaded(x), *results = downloaded(y);
    const reference_op *op = find_op(natives[_i].name);
    for (size_t i = 0; i < N; i++) {
        const long double args[3] = {(long double)inputs[i]}, truth = reference_result(op, GV_F32, args);
        const double ulps = natives[_i].ulps + natives[_i].ulps_per_unit * fabs((double)inputs[i]);
        EXPECT(fabsl((long double)results[i] - truth) <=
                   (long double)natives[_i].absolute + (long double)ulps * ulp_at(GV_F32, truth),
               "native_%s(%Lg) is %.9g, not %.9Lg", op->name, args[0], (double)results[i], truth);
    }
}
END_TEST

START_TEST(native_ops_have_one_result_on_a_device) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = new_vector(GV_F32, 1000), *named = new_vector(GV_F32, 1000), *seven = VECTOR(GV_F32, 7);
    double worst;
    bool are_equal;
    OK(gv_linspace(x, 0.1, 9) || gv_native_exp(named, x) || gv_native_div(named, named, x) ||
       gv_native_log(seven, seven));
    OK(GV_EVAL("are_equal = all(named == native_div(native_exp(x), x)) && seven == native_log(7)\n"
               "worst = max(abs(f64(native_div(x, 3)) * 3 / x - 1))",
               x, named, seven, &are_equal, &worst));
    ck_assert(are_equal && worst < 3 * 0x1p-23);
    gv_vec *wide = VECTOR(GV_F64, 1);
    FAILS(gv_native_exp(wide, wide), GV_ERR_TYPE, "native_exp takes f32", "convert it to f32");
    FAILS(GV_EVAL("wide = native_sin(wide)", wide), GV_ERR_TYPE, "native_sin takes f32, not f64", "f32()");
}
END_TEST

void add_math_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_result_that_the_dtype_holds_is_exact, GV_F32, GV_F64 + 1);
    add_test_for_each_kernel_kind(tests, hard_angles);
    tcase_add_loop_test(tests, ldexp_rounds_once, GV_F16, GV_F64 + 1);
    tcase_add_loop_test(tests, a_native_op_is_within_its_bound, 0, (int)COUNT_OF(natives));
    add_test_for_each_kernel_kind(tests, native_ops_have_one_result_on_a_device);
}
