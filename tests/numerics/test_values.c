/* Particular values that similar libraries have got wrong, and the ops that take scalars. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "support/numbers.h"
#include "support/reference.h"
#include "support/support.h"

#define INF ((long double)INFINITY)
#define NOT_A_NUMBER ((long double)NAN)

static gv_vec *result_of(const char *name, gv_vec *a, gv_vec *b) {
    gv_vec *out = new_vector(gv_vec_dtype(a), gv_vec_length(a));
    OK(call_op(find_op(name), out, (gv_vec *[]){a, b}));
    return out;
}

START_TEST(signed_zeros_and_nans) {
    for (size_t n = 7; n <= 8; n++) {
        gv_vec *plus = new_vector((gv_dtype)_i, n), *minus = new_vector((gv_dtype)_i, n);
        OK(gv_fill(plus, 0.0));
        OK(gv_fill(minus, -0.0));
        for (size_t i = 0; i < n; i++) {
            ck_assert(signbit(element_at(result_of("minimum", plus, minus), i)) &&
                      signbit(element_at(result_of("minimum", minus, plus), i)));
            ck_assert(!signbit(element_at(result_of("maximum", plus, minus), i)) &&
                      !signbit(element_at(result_of("maximum", minus, plus), i)));
        }
    }
    gv_vec *x = VECTOR((gv_dtype)_i, NOT_A_NUMBER, -2, 0.5L, 3);
    HOLDS(result_of("sign", x, NULL), NOT_A_NUMBER, -1, 1, 1);
    OK(gv_clip(x, x, 0, 1));
    HOLDS(x, NOT_A_NUMBER, 0, 0.5L, 1);
}
END_TEST

START_TEST(integers_never_trap) {
    gv_vec *a = VECTOR(GV_I64, 1, -0x1p63L, -7), *b = VECTOR(GV_I64, 0, -1, 2);
    HOLDS(result_of("floor_divide", a, b), 0, -0x1p63L, -4);
    HOLDS(result_of("remainder", a, b), 0, 0, 1);
    HOLDS(result_of("bitwise_right_shift", VECTOR(GV_I64, 1, -8), VECTOR(GV_I64, 64)), 0, -1);
    HOLDS(result_of("bitwise_left_shift", VECTOR(GV_I64, 1), VECTOR(GV_I64, -1)), 0);
    HOLDS(result_of("pow", VECTOR(GV_I32, 2, -1, 1, 0), VECTOR(GV_I32, -3)), 0, -1, 1, 0);
    gv_vec *whole = new_vector(GV_I32, 4);
    OK(gv_copy(whole, VECTOR(GV_F32, NOT_A_NUMBER, INF, -INF, 0x1p31L)));
    HOLDS(whole, 0, INT32_MAX, INT32_MIN, INT32_MAX);
}
END_TEST

START_TEST(tails_neither_overflow_nor_vanish) {
    const struct {
        const char *op;
        long double a, b, want;
    } cases[] = {{"gelu", 20.625L, 0, 20.625L},     {"gelu", -10, 0, -7.619853e-23L},
                 {"softplus", 100, 0, 100},         {"softplus", -80, 0, 1.8048513e-35L},
                 {"sigmoid", -90, 0, 8.19401e-40L}, {"hypot", 3e30L, 4e30L, 5e30L}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        long double got =
            element_at(result_of(cases[i].op, VECTOR(GV_F32, cases[i].a), VECTOR(GV_F32, cases[i].b)), 0);
        ck_assert_msg(fabsl(got - cases[i].want) <= 2 * ulp_at(GV_F32, cases[i].want), "%s gave %Lg",
                      cases[i].op, got);
    }
    HOLDS(result_of("gelu", VECTOR(GV_F32, INF, -INF), NULL), INF, -0.0L);
    HOLDS(result_of("floor_divide", VECTOR(GV_F64, 1, -1e-300L), VECTOR(GV_F64, 0.1L, 1e300L)), 9, -1);
}
END_TEST

START_TEST(subnormals_are_kept) {
    gv_vec *x = VECTOR(GV_F32, 0x1p-126L);
    OK(gv_div(x, x, VECTOR(GV_F32, 2)));
    ck_assert_uint_eq(*(uint32_t *)downloaded(x), 0x00400000);
}
END_TEST

START_TEST(axpy_rounds_its_product) {
    gv_vec *y = VECTOR(GV_F32, -1);
    OK(gv_axpy(y, 1 + 0x1p-12, VECTOR(GV_F32, 1 + 0x1p-12L)));
    HOLDS(y, 0x1p-11L); /* a fused multiply-add would keep 2^-24 more */
}
END_TEST

START_TEST(ops_with_scalars) {
    gv_dtype dtype = (gv_dtype)_i;
    gv_vec *x = VECTOR(dtype, 1, 2, 5), *y = new_vector(dtype, 3);
    OK(gv_fill(y, 4));
    OK(gv_axpy(y, 3, x));
    HOLDS(y, 7, 10, 19);
    OK(gv_axpby(y, 2, x, 3));
    HOLDS(y, 23, 34, 67);
    OK(gv_clip(y, y, 30, 60));
    HOLDS(y, 30, 34, 60);
    OK(gv_scale(y, x, 7));
    HOLDS(y, 7, 14, 35);
    OK(gv_arange(y, 9, -4));
    HOLDS(y, 9, 5, 1);
    if (!is_float_dtype(dtype)) return;
    OK(gv_lerp(y, x, y, 0.25));
    HOLDS(y, 3, 2.75L, 4);
}
END_TEST

START_TEST(scalars_are_taken_in_the_compute_type) {
    gv_vec *half = VECTOR(GV_F16, 0x1p-10L), *bytes = VECTOR(GV_U8, 200), *large = new_vector(GV_U64, 2);
    OK(gv_scale(half, half, 65536));
    HOLDS(half, 64);
    OK(gv_fill(half, 1 + 0x1p-11 + 0x1p-40)); /* by way of f32 it would tie, and round down */
    HOLDS(half, 1 + 0x1p-10L);
    OK(gv_scale(bytes, bytes, 2));
    HOLDS(bytes, 144);
    OK(gv_clip(bytes, bytes, -5, 300));
    HOLDS(bytes, 144);
    OK(gv_arange(large, 0x1p63 + 2048, -1));
    HOLDS(large, 0x1p63L + 2048, 0x1p63L + 2047);
}
END_TEST

START_TEST(scalars_that_integers_cannot_hold) {
    gv_vec *x = VECTOR(GV_I8, 1), *flags = VECTOR(GV_BOOL, 1), *large = VECTOR(GV_I64, 1);
    FAILS(gv_scale(x, x, 0.5), GV_ERR_TYPE, "alpha is 0.5", "i32 cannot hold");
    FAILS(gv_fill(x, 128), GV_ERR_TYPE, "value is 128", "i8 cannot hold");
    FAILS(gv_clip(x, x, -3e9, 0), GV_ERR_TYPE, "low is -3000000000");
    FAILS(gv_axpby(x, 1, x, (double)NAN), GV_ERR_TYPE, "beta is", "nan");
    FAILS(gv_arange(x, 0, 0.5), GV_ERR_TYPE, "step is 0.5");
    FAILS(gv_fill(flags, 2), GV_ERR_TYPE, "bool cannot hold");
    FAILS(gv_fill(large, 0x1p63), GV_ERR_TYPE, "i64 cannot hold");
    FAILS(gv_fill(VECTOR(GV_U32, 1), -1), GV_ERR_TYPE, "u32 cannot hold");
    HOLDS(x, 1);
    OK(gv_fill(x, -128));
    OK(gv_fill(large, -0x1p63));
    OK(gv_fill(flags, 0));
    HOLDS(x, -128);
    HOLDS(large, -0x1p63L);
    HOLDS(flags, 0);
}
END_TEST

START_TEST(bool_operands) {
    gv_vec *x = VECTOR(GV_F32, 1, 2), *loose = vector_from(GV_BOOL, 2, (uint8_t[]){2, 255});
    FAILS(gv_less(x, x, x), GV_ERR_TYPE, "out is f32", "must be bool");
    FAILS(gv_where(x, x, x, x), GV_ERR_TYPE, "condition is f32", "must be bool");
    FAILS(gv_less(loose, x, VECTOR(GV_F64, 1)), GV_ERR_TYPE, "b is f64, but a is f32");
    FAILS(gv_div(loose, loose, loose), GV_ERR_TYPE, "div takes floats");
    HOLDS(result_of("logical_and", loose, VECTOR(GV_BOOL, 1)), 1, 1);
    HOLDS(result_of("bitwise_invert", loose, NULL), 0, 0);
}
END_TEST

START_TEST(linspace_includes_both_ends) {
    gv_vec *x = new_vector(GV_F64, 50), *few = new_vector(GV_F16, 5), *one = new_vector(GV_F32, 1);
    OK(gv_linspace(x, 0, 1));
    ck_assert(element_at(x, 0) == 0 && element_at(x, 7) == (long double)(7 * (1.0 / 49)) &&
              element_at(x, 49) == 1);
    OK(gv_linspace(few, 1, -1));
    HOLDS(few, 1, 0.5L, 0, -0.5L, -1);
    OK(gv_linspace(one, 3, 4));
    HOLDS(one, 3);
    OK(gv_linspace(new_vector(GV_F32, 0), 3, 4));
    FAILS(gv_linspace(x, 0, (double)INFINITY), GV_ERR_INVALID, "stop is inf");
    FAILS(gv_linspace(new_vector(GV_I32, 2), 0, 1), GV_ERR_TYPE, "linspace takes floats");
}
END_TEST

START_TEST(sequences_reach_both_ends_of_the_range) {
    const long double least = (long double)DBL_TRUE_MIN, most = (long double)DBL_MAX;
    gv_vec *x = new_vector(GV_F64, 13), *three = new_vector(GV_F64, 3), *four = new_vector(GV_F64, 4);
    OK(gv_linspace(x, 0, 1.5e-323));
    for (size_t i = 0; i < 13; i++) ck_assert(element_at(x, i) == rintl((long double)i / 4) * least);
    OK(gv_linspace(x, 0, 18 * DBL_TRUE_MIN)); /* a rounded step would overshoot */
    for (size_t i = 0; i < 13; i++) ck_assert(element_at(x, i) == rintl((long double)i * 1.5L) * least);
    OK(gv_linspace(three, -DBL_MAX, DBL_MAX));
    HOLDS(three, -most, 0, most);
    OK(gv_linspace(three, DBL_MAX, DBL_MAX));
    HOLDS(three, most, most, most);
    OK(gv_linspace(three, DBL_TRUE_MIN, DBL_MAX));
    HOLDS(three, least, most / 2, most);
    OK(gv_arange(four, DBL_MAX, -DBL_MAX));
    HOLDS(four, most, 0, -most, -INF);
    OK(gv_arange(three, DBL_TRUE_MIN, DBL_MAX));
    HOLDS(three, least, most, INF);
}
END_TEST

START_TEST(a_weak_value_is_compared_in_the_narrow_dtype) {
    const char *const values[] = {"0.3", "a", "(index() < 9 ? 0.3 : 1)", "mean(x) * (1 + 1e-5)"};
    gv_vec *x = new_vector((gv_dtype)_i, 2), *y = new_vector(GV_BOOL, 2);
    const double a = 0.3;
    OK(gv_fill(x, a));
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        char source[256];
        snprintf(source, sizeof source,
                 "v = %s; y = x == v && v == x && x <= v && v <= x && x >= v && v >= x && a > 0 && "
                 "!(x != v || v != x || x < v || v < x || x > v || v > x)",
                 values[i]);
        OK(GV_EVAL(source, x, y, a));
        HOLDS(y, 1, 1);
    }
    OK(gv_fill(x, 2049) || GV_EVAL("y = equal(x, 2049) && x < 1e39 && x != f32(2049) && x != 2100", x, y));
    HOLDS(y, 1, 1);
}
END_TEST

/* These are computed in f32, and must give what f64 would, for every input. */
START_TEST(small_integers_need_no_f64) {
    enum { N = 1 << 16 };
    static const struct {
        const char *source;
        double divisor;
    } cases[] = {{"y = k", 1}, {"y = k / 255", 255}, {"y = k / 4095.0", 4095}};
    gv_dtype to = (gv_dtype)(GV_F16 + _i % 3);
    gv_vec *k = new_vector(_i < 3 ? GV_I16 : GV_U16, N), *y = new_vector(to, N);
    const int first = _i < 3 ? INT16_MIN : 0;
    OK(gv_arange(k, first, 1));
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        gv_arg args[] = {gv_arg_vec("k", k), gv_arg_vec("y", y)};
        char *text;
        OK(gv_eval(cases[c].source, args, 2) || gv_explain(&text, cases[c].source, args, 2, 0));
        bool has_f64 = strstr(text, "uses f64");
        free(text);
        ck_assert(!has_f64);
        const void *got = downloaded(y);
        for (int i = 0; i < N; i++)
            EXPECT(same_value(read_element(to, got, (size_t)i),
                              rounded_to(to, (long double)((first + i) / cases[c].divisor))),
                   "%s for %d", cases[c].source, first + i);
    }
}
END_TEST

START_TEST(a_copy_within_a_dtype_keeps_every_bit) {
    uint16_t bits[] = {0x7c01, 0xfe55, 0x8000}; /* NaNs with payloads */
    gv_vec *out = new_vector(GV_F16, 3);
    OK(gv_copy(out, vector_from(GV_F16, 3, bits)));
    ck_assert(memcmp(downloaded(out), bits, sizeof bits) == 0);
}
END_TEST

START_TEST(host_helpers_convert_16_bit_floats) {
    enum { N = 1 << 16 };
    gv_dtype dtype = (gv_dtype)_i;
    uint16_t *halves = scratch(N * sizeof *halves);
    float *floats = scratch(N * sizeof *floats);
    for (size_t i = 0; i < N; i++) halves[i] = (uint16_t)i;
    OK((dtype == GV_F16 ? gv_f16_to_float : gv_bf16_to_float)(floats, halves, N));
    for (size_t i = 0; i < N; i++) {
        EXPECT(same_value((long double)floats[i], read_element(dtype, halves, i)), "widening %#zx", i);
        floats[i] *= 1 + (float)random_below(9) * 0x1p-12F;
    }
    OK((dtype == GV_F16 ? gv_f16_from_float : gv_bf16_from_float)(halves, floats, N));
    for (size_t i = 0; i < N; i++)
        EXPECT(same_value(read_element(dtype, halves, i), rounded_to(dtype, (long double)floats[i])),
               "narrowing %a", (double)floats[i]);
    FAILS(gv_f16_from_float(NULL, floats, 1), GV_ERR_INVALID, "dst is NULL");
}
END_TEST

void add_values_tests(TCase *tests) {
    tcase_add_loop_test(tests, signed_zeros_and_nans, GV_F16, GV_F64 + 1);
    tcase_add_test(tests, integers_never_trap);
    tcase_add_test(tests, tails_neither_overflow_nor_vanish);
    tcase_add_test(tests, subnormals_are_kept);
    tcase_add_test(tests, axpy_rounds_its_product);
    tcase_add_loop_test(tests, ops_with_scalars, GV_I8, GV_F64 + 1);
    tcase_add_test(tests, scalars_are_taken_in_the_compute_type);
    tcase_add_test(tests, scalars_that_integers_cannot_hold);
    tcase_add_test(tests, bool_operands);
    tcase_add_test(tests, linspace_includes_both_ends);
    tcase_add_test(tests, sequences_reach_both_ends_of_the_range);
    tcase_add_loop_test(tests, a_weak_value_is_compared_in_the_narrow_dtype, GV_F16, GV_BF16 + 1);
    tcase_add_loop_test(tests, small_integers_need_no_f64, 0, 6);
    tcase_add_test(tests, a_copy_within_a_dtype_keeps_every_bit);
    tcase_add_loop_test(tests, host_helpers_convert_16_bit_floats, GV_F16, GV_BF16 + 1);
}
