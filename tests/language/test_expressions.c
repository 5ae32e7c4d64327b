/* What expressions mean. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include "support/kernel_kinds.h"
#include "support/numbers.h"

#define INF ((long double)INFINITY)

START_TEST(a_conjugate_gradient_step_is_one_launch) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F32, 1, 2, 3), *r = VECTOR(GV_F32, 4, 5, 6);
    const gv_vec *p = VECTOR(GV_F32, 2, 4, 6), *q = VECTOR(GV_F32, 2, 2, 2);
    float alpha = 0.5F;
    double rr = 0;
    OK(GV_EVAL("x += alpha*p; r -= alpha*q; rr = sum(r*r)", x, r, p, q, alpha, &rr));
    ck_assert_uint_eq(gv_last_launches(), 1);
    ck_assert_uint_eq(gv_last_bodies(), !on_gpu()                            ? GV_BODY_CPU
                                        : _i == GV_JIT_ALWAYS && has_nvrtc() ? GV_BODY_GENERATED
                                                                             : GV_BODY_INTERPRETER);
    HOLDS(x, 2, 4, 6);
    HOLDS(r, 3, 4, 5);
    ck_assert(rr == 50);
}
END_TEST

/* With x = 2 in f32, k = 7 in i32 and b = 200 in u8. */
static const struct {
    const char *source, *type;
    long double value;
} meanings[] = {
    {"1 + 2 * 3 - 4", "weak i64", 3},
    {"-x**2", "f32", -4},
    {"2**3**2", "weak i64", 512},
    {"(-2)**63", "weak i64", -0x1p63L},
    {"(-1)**-3 + 1**9999999999999", "weak i64", 0},
    {"2.0**-3", "weak f64", 0.125L},
    {"k**-1", "i32", 0},
    {"x**-1", "f32", 0.5L},
    {"k / 2", "f64", 3.5L},
    {"-k // 2", "i32", -4},
    {"-k % 4", "i32", 1},
    {"7.5 % -x", "f32", -0.5L},
    {"1 / 4", "weak f64", 0.25L},
    {"k & 3 == 3", "bool", 1},
    {"1 | 2 ^ 3 & 4", "weak i64", 3},
    {"1 << 2 + 1", "weak i64", 8},
    {"~k", "i32", -8},
    {"k > 9 || !x && 1", "bool", 0},
    {"~(k > 9)", "bool", 1},
    {"k < 0 ? 1 : k < 9 ? 2.5 : 3", "weak f64", 2.5L},
    {"(x > 0 ? 0.1 : 0.2) * x", "f32", (long double)0.2F},
    {"(k > 1) + (k > 2)", "i32", 2},
    {"(k > 1) * x", "f32", 2},
    {"0.1 * x", "f32", (long double)0.2F},
    {"k * x", "f32", 14},
    {"k * 0.5", "f64", 3.5L},
    {"k**2.0", "f64", 49},
    {"sqrt(k + 2)", "f64", 3},
    {"b + b", "i32", 400},
    {"b - 300", "i32", -100},
    {"u8(b + b)", "u8", 144},
    {"k + u32(1)", "i64", 8},
    {"b + u64(1)", "u64", 201},
    {"f16(x) + bf16(x)", "f32", 4},
    {"f16(2049)", "f16", 2048},
    {"i8(1e9)", "i8", 127},
    {"bool(x)", "bool", 1},
    {"nextafter(f16(x), f16(3))", "f32", 2 + 0x1p-9L},
    {"x / sum(x)", "f32", (long double)(1.0F / 3)},
    {"sum(x)", "weak f64", 6},
    {"sum(b)", "u64", 600},
    {"sum(-b)", "i64", -600},
    {"dot(b, -1)", "i64", -600},
    {"dot(k, x)", "weak f64", 42},
    {"max(b)", "u8", 200},
    {"min(k, x)", "f32", 2},
    {"max(x, 3)", "f32", 3},
    {"mean(index())", "weak f64", 1},
    {"argmax(index())", "i64", 2},
    {"var(index(), 1)", "weak f64", 1},
    {"std(k)", "weak f64", 0},
    {"all(k)", "bool", 1},
    {"sum(4)", "i64", 4},
    {"prod(x) + sum(max(x))", "weak f64", 10},
    {"0xff + 010 + 0b11 + 1u", "weak i64", 267},
    {".5 + 5. + 1e1 + 0x1p-1", "weak f64", 16},
    {"0.1f", "weak f64", (long double)0.1F},
    {"-9223372036854775808", "weak i64", -0x1p63L},
    {"u64(k) | 0xffffffffffffffff", "u64", 0x1p64L - 1},
    {"-inf", "weak f64", -INF},
    {"floor(pi)", "weak f64", 3},
    {"clip(k, 0, x)", "f32", 2},
    {"axpby(2, x, 3, k)", "f32", 25},
    {"divide(scale(x, 3), 4)", "f32", 1.5L},
    {"1e30 * x * 1e30 / 1e30", "f32", INF},
    {"fma(x + 0x1p-11, x + 0x1p-11, -4) - ((x + 0x1p-11)**2 - 4)", "f32", 0x1p-22L},
    {"k // 0 + k % 0", "i32", 0},
    {"(i64(k) >> 64) + (i64(k) << -1) + (-i64(k) >> 64)", "i64", -1},
    {"minimum(x * 0, -0.0)", "f32", -0.0L},
    {"(i64(k) << 63) // (k - 8)", "i64", -0x1p63L},
    {"(i64(k) << 63) % (k - 8)", "i64", 0},
    {"i32(x * nan)", "i32", 0},
    {"i32(x * 0x1p30)", "i32", INT32_MAX},
    {"i32(x * -inf)", "i32", INT32_MIN},
    {"gelu(x * 10.3125)", "f32", 20.625L},
    {"softplus(x * 50)", "f32", 100},
    {"gelu(x * -5) < 0 && softplus(x * -40) > 0 && sigmoid(x * -45) > 0", "bool", 1},
    {"abs(hypot(x * 1.5e30, x * 2e30) / 5e30 - 1) < 1e-6", "bool", 1},
    {"0x1p-126 / x", "f32", 0x1p-127L},
    {"argmax(x + 1) + argmin(k + 1)", "i64", 0},
    {"sum(index() == 0 ? x * 0x1p23 : 1)", "weak f64", 0x1p24L + 2},
    {"var(f32(index()) + x * 0x1p22, 1)", "weak f64", 1},
};

START_TEST(operators_functions_and_types) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F32, 2, 2, 2), *k = VECTOR(GV_I32, 7, 7, 7), *b = VECTOR(GV_U8, 200, 200, 200),
           *sink = new_vector(GV_F32, 3);
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        char source[256], type[32], *explanation;
        snprintf(source, sizeof source, "t = %s; y = t; sink = x + k + b", meanings[i].source);
        snprintf(type, sizeof type, "  t: %s,", meanings[i].type);
        gv_vec *y = new_vector(strstr(type, "u64") ? GV_U64 : GV_F64, 3);
        gv_arg args[] = {gv_arg_vec("x", x), gv_arg_vec("k", k), gv_arg_vec("b", b), gv_arg_vec("y", y),
                         gv_arg_vec("sink", sink)};
        OK(gv_eval(source, args, COUNT_OF(args)));
        OK(gv_explain(&explanation, source, args, COUNT_OF(args), 0));
        bool typed = strstr(explanation, type);
        free(explanation);
        EXPECT(typed && same_value(element_at(y, 2), meanings[i].value), "%s is %Lg%s", meanings[i].source,
               element_at(y, 2), typed ? "" : " of another type");
    }
}
END_TEST

START_TEST(statements_see_what_was_stored) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F32, 1.75L, 300), *b = new_vector(GV_U8, 2), *y = new_vector(GV_F32, 2),
           *same = slice_of(y, 0, 2, 1);
    OK(GV_EVAL("b = x; y = b; same *= 2; x = y + 1", x, b, y, same));
    HOLDS(x, 3, 511);
    OK(GV_EVAL("t = x; x = y; y = t", x, y));
    HOLDS(x, 2, 510);
    HOLDS(y, 3, 511);
    OK(GV_EVAL("old = x; x = 1; s = sum(x); y = old * s", x, y));
    HOLDS(y, 4, 1020);
    int pi = 3, sum = 4; /* variables shadow constants, and functions have their own names */
    OK(GV_EVAL("y = pi + sum + sum(x)", x, y, pi, sum));
    HOLDS(y, 9, 9);
}
END_TEST

START_TEST(single_values_stay_on_the_device) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F32, 1, 2, 5), *s = VECTOR(GV_F32, 2), *half = new_vector(GV_F16, 1);
    OK(GV_EVAL("x *= s; s = sum(x)", x, s));
    ck_assert(fuses_by_default() || gv_last_launches() == 1);
    HOLDS(s, 16);
    OK(GV_EVAL("before = s; s = sum(x*x); x = x * before / s * 15; half = s / before", x, s, half));
    HOLDS(x, 4, 8, 20);
    HOLDS(s, 120);
    HOLDS(half, 7.5L);
    OK(GV_EVAL("s = s + index() + sum(half)", s, half));
    HOLDS(s, 127.5L);
}
END_TEST

START_TEST(results_reach_the_host_in_any_c_type) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_I64, 0x1p60L, 1, -2);
    int64_t exact = 0;
    size_t where = 0;
    float rounded = 0;
    signed char wrapped = 0;
    bool found = false;
    uint16_t half = 0;
    OK(GV_EVAL("exact = sum(x); where = argmin(x); rounded = mean(x); wrapped = exact; found = any(x < 0); "
               "half = wrapped * 2",
               x, &exact, &where, &rounded, &wrapped, &found, gv_arg_out("half", GV_F16, &half)));
    ck_assert(exact == (1LL << 60) - 1 && where == 2 && rounded == 0x1p60F / 3 && wrapped == -1 && found &&
              half == 0xc000);
    ck_assert_uint_eq(gv_last_launches(), gv_last_bodies() == GV_BODY_GENERATED ? 1 : 2);
    gv_vec *none = new_vector(GV_F32, 0);
    OK(GV_EVAL("none += 1; rounded = sum(none) + prod(none)", none, &rounded));
    ck_assert(rounded == 1);
}
END_TEST

START_TEST(softmax_and_rms) {
    gv_set_jit((gv_jit_mode)_i);
    enum { N = 48000 };
    gv_vec *x = VECTOR(GV_F32, 1000, 1000, -INF, 1000, 1000), *audio = new_vector(GV_I16, N);
    OK(GV_EVAL("m = max(x); e = exp(x - m); x = e / sum(e)", x));
    ck_assert(fuses_by_default() || gv_last_launches() == (gv_last_bodies() == GV_BODY_GENERATED ? 1 : 3));
    HOLDS(x, 0.25L, 0.25L, 0, 0.25L, 0.25L);
    double rms = 0;
    OK(GV_EVAL("audio = round(10000 * sin(index() * (2*pi / 100)))", audio));
    OK(GV_EVAL("rms = sqrt(mean(audio*audio))", audio, &rms));
    ck_assert(fabs(rms - 7071) < 0.2);
}
END_TEST

START_TEST(generators_need_no_vector) {
    gv_set_jit((gv_jit_mode)_i);
    enum { N = 5000 };
    gv_vec *named = new_vector(GV_F32, N), *fused = new_vector(GV_F32, N), *wide = new_vector(GV_F64, N);
    uint64_t seed = UINT64_MAX - 5;
    double want, got;
    OK(gv_normal(named, seed));
    OK(GV_EVAL("fused = normalf(seed, 4999 - index())", fused, seed));
    ck_assert_mem_eq(downloaded(named), downloaded(slice_of(fused, N - 1, N, -1)), N * sizeof(float));
    OK(gv_uniform(wide, seed));
    OK(gv_sum(&want, wide));
    OK(GV_EVAL("got = sum(uniform(seed))", seed, &got, gv_arg_range(test_stream, N)));
    ck_assert(got == want);
}
END_TEST

static char *repeated(const char *before, const char *format, int count, const char *after) {
    char *source = scratch(65536), *end = stpcpy(source, before);
    for (int i = 0; i < count; i++) {
        for (const char *at = format; *at; at++)
            end += *at == '@'   ? sprintf(end, "%d", i)
                   : *at == '$' ? sprintf(end, "%d", i + 1)
                                : sprintf(end, "%c", *at);
    }
    stpcpy(end, after);
    return source;
}

START_TEST(long_sources) {
    gv_set_jit((gv_jit_mode)_i);
    enum { N = 3000 };
    gv_vec *x = new_vector(GV_F64, N), *y = new_vector(GV_F64, N);
    OK(gv_arange(x, 0, 1));
    OK(GV_EVAL(repeated("y = 0", " + $*x", 650, ""), x, y));
    ck_assert(element_at(y, N - 1) == (N - 1) * 650.0L * 651 / 2);
    /* 120 values live at once, which is more than the interpreter has slots for */
    OK(GV_EVAL(repeated(repeated("", "t@ = x + @;", 120, "y = 0"), " + t@", 120, ""), x, y));
    ck_assert(element_at(y, N - 1) == 120.0L * (N - 1) + 119 * 60 &&
              element_at(y, 700) == 120 * 700 + 119 * 60);
    /* more reductions than one pass takes */
    OK(GV_EVAL(repeated("y = 0", " + max(x + @)", 40, ""), x, y));
    ck_assert(element_at(y, 5) == 40 * (N - 1) + 39 * 20);
    /* a chain of reductions, which must keep values rather than repeat all that came before */
    gv_set_jit(GV_JIT_NEVER);
    OK(GV_EVAL(repeated("t = x; s = 0;", "t = t - min(t) + 1; s = s / 2 + max(t);", 200, "y = t + s"), x, y));
    ck_assert(element_at(y, 7) == 8 + 2 * N);
}
END_TEST

START_TEST(a_bool_scalar_is_a_truth_value) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *mask = VECTOR(GV_BOOL, 0, 1), *x = VECTOR(GV_F32, 1, 2);
    bool flag = true;
    OK(GV_EVAL("mask = ~(mask & flag); x = x * flag + ~flag + two", mask, x, flag, gv_arg_bool("two", 2)));
    HOLDS(mask, 1, 0);
    HOLDS(x, 2, 3);
}
END_TEST

static int occurrences(const char *text, const char *phrase) {
    int count = 0;
    for (const char *at = strstr(text, phrase); at; at = strstr(at + 1, phrase)) count++;
    return count;
}

START_TEST(equal_parts_are_computed_once) {
    gv_vec *x = new_vector(GV_F32, 2), *y = new_vector(GV_BF16, 2);
    char *text;
    OK(gv_explain(&text, "y = exp(x*2) + 1/exp(x*2)", (gv_arg[]){gv_arg_vec("x", x), gv_arg_vec("y", y)}, 2,
                  GV_EXPLAIN_CUDA));
    char *copy = memcpy(scratch(strlen(text) + 1), text, strlen(text) + 1);
    free(text);
    ck_assert_msg(strstr(copy, "computes mul f32, exp f32, div f32, add f32\n") &&
                      strstr(copy, "1 pass, 6 bytes for each element"),
                  "%s", copy);
    int elements = occurrences(copy, "in0.get(");
    ck_assert_msg(elements > 0 && occurrences(copy, "gvi_exp_f32(") == elements, "%s", copy);
}
END_TEST

START_TEST(literals_ignore_the_rounding_mode) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F64, 1, 1);
    fesetround(FE_DOWNWARD);
    gv_status status = GV_EVAL(_i == GV_JIT_NEVER ? "x = x * 0.1 + 1/10" : "x = x * .1 + 1/10", x);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    ck_assert(status == GV_OK && mode == FE_DOWNWARD);
    HOLDS(x, 0.2L, 0.2L);
}
END_TEST

START_TEST(macros_evaluate_each_argument_once) {
    struct {
        gv_vec *x;
    } holder = {VECTOR(GV_F32, 1, 2)};
    int calls = 0;
    unsigned short small = 2;
    long double large = 3;
    OK(GV_EVAL("x = x * n + small + large", gv_arg_vec("x", holder.x), gv_arg_int("n", ++calls), small,
               large));
    ck_assert_int_eq(calls, 1);
    HOLDS(holder.x, 6, 7);
    OK(GV_PREPARE("x = 0*x + 1", gv_arg_vec("x", holder.x)));
    HOLDS(holder.x, 6, 7);
}
END_TEST

START_TEST(only_true_overlap_is_refused) {
    gv_vec *x = VECTOR(GV_F32, 1, 2, 3, 4), *head = slice_of(x, 0, 3, 1), *tail = slice_of(x, 1, 3, 1),
           *y = new_vector(GV_F32, 3);
    gv_vec *even = slice_of(x, 0, 2, 2), *odd = slice_of(x, 1, 2, 2), *first = slice_of(x, 0, 1, 1);
    FAILS(GV_EVAL("tail = head", head, tail), GV_ERR_OVERLAP,
          "tail is assigned, and shares memory with head");
    FAILS(GV_EVAL("x /= first", x, first), GV_ERR_OVERLAP, "first");
    OK(GV_EVAL("y = tail - head", y, head, tail));
    OK(GV_EVAL("t = even; even = odd; odd = t", even, odd));
    HOLDS(y, 1, 1, 1);
    HOLDS(x, 2, 1, 4, 3);
}
END_TEST

START_TEST(the_cache_tells_calls_apart_and_forgets_safely) {
    gv_vec *x = VECTOR(GV_F32, 0, 0), *y = VECTOR(GV_F32, 1, 2), *whole = VECTOR(GV_I32, 3, 4);
    gv_vec *const others[] = {y, x, whole, slice_of(y, 1, 1, 1)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        OK(GV_EVAL("x += 1; x += b", x, gv_arg_vec("b", others[i])));
    HOLDS(x, 13, 16);
    FAILS(GV_EVAL("x += 1; x += b", x, gv_arg_vec("c", y)), GV_ERR_SYNTAX, "'b'");
    int count = is_brief() ? 25 : 2500;
    for (int i = 0; i < 2 * count; i++) {
        char source[32];
        snprintf(source, sizeof source, "whole += %d * 1", i % count);
        OK(GV_EVAL(source, whole));
    }
    HOLDS(whole, 3 + (count - 1.0L) * count, 4 + (count - 1.0L) * count);
}
END_TEST

void add_expressions_tests(TCase *tests) {
    const TTest *for_each_kernel_kind[] = {a_conjugate_gradient_step_is_one_launch,
                                           operators_functions_and_types,
                                           statements_see_what_was_stored,
                                           single_values_stay_on_the_device,
                                           results_reach_the_host_in_any_c_type,
                                           softmax_and_rms,
                                           generators_need_no_vector,
                                           long_sources,
                                           a_bool_scalar_is_a_truth_value,
                                           literals_ignore_the_rounding_mode};
    for (size_t i = 0; i < COUNT_OF(for_each_kernel_kind); i++)
        add_test_for_each_kernel_kind(tests, for_each_kernel_kind[i]);
    tcase_add_test(tests, equal_parts_are_computed_once);
    tcase_add_test(tests, only_true_overlap_is_refused);
    tcase_add_test(tests, the_cache_tells_calls_apart_and_forgets_safely);
    tcase_add_test(tests, macros_evaluate_each_argument_once);
}
