/* Complex ops against the C library's in long double, and everything else against the same work on each part.
 */
#include <complex.h>
#include <math.h>
#include <stdio.h>

#include "support/inputs.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/shaped.h"

typedef long double complex number;

static gv_dtype part_of(gv_dtype dtype) {
    return dtype == GV_C64 ? GV_F32 : GV_F64;
}

static number from_parts(long double x, long double y) {
    number z;
    return *(number *)memcpy(&z, (long double[]){x, y}, sizeof z);
}

static number number_at(gv_dtype dtype, const void *array, size_t i) {
    return from_parts(read_element(part_of(dtype), array, 2 * i),
                      read_element(part_of(dtype), array, 2 * i + 1));
}

static gv_vec *complex_of(gv_dtype dtype, size_t count, const long double *parts) {
    void *array = scratch(count * sizeof(double));
    for (size_t i = 0; i < count; i++) write_element(part_of(dtype), array, i, parts[i]);
    return vector_from(dtype, count / 2, array);
}
#define COMPLEX(dtype, ...) complex_of(dtype, VALUES(__VA_ARGS__))

static gv_vec *parts_of(const gv_vec *z) {
    return vector_from(part_of(gv_vec_dtype(z)), 2 * gv_vec_length(z), downloaded(z));
}

static number quotient(number a, number b) {
    return a / b;
}
static number product(number a, number b) {
    return a * b;
}

/* The bounds are docs/numerics.md's, in ulps of the result's magnitude. */
static const struct {
    const char *name;
    gv_status (*unary)(gv_vec *, const gv_vec *);
    number (*of_one)(number);
    gv_status (*binary)(gv_vec *, const gv_vec *, const gv_vec *);
    number (*of_two)(number, number);
    double bound;
} ops[] = {{"sqrt", gv_sqrt, csqrtl, .bound = 3},  {"exp", gv_exp, cexpl, .bound = 6},
           {"log", gv_log, clogl, .bound = 4},     {"sin", gv_sin, csinl, .bound = 6},
           {"cos", gv_cos, ccosl, .bound = 6},     {"tanh", gv_tanh, ctanhl, .bound = 8},
           {"div", .binary = gv_div, quotient, 4}, {"mul", .binary = gv_mul, product, 3},
           {"pow", .binary = gv_pow, cpowl, 8}};

/* Annex G leaves open the sign of a 0 or an infinity that stands beside a NaN, or that comes of one. */
static bool part_agrees(gv_dtype part, long double got, long double want, long double allowed,
                        bool any_sign) {
    const long double rounded = rounded_to(part, want);
    if (isfinite(rounded) && want != 0) return fabsl(got - want) <= allowed;
    return same_value(got, rounded) || (any_sign && same_value(got, -rounded));
}

static void check_op(int row, gv_dtype dtype, size_t n, const long double *parts) {
    const gv_dtype part = part_of(dtype);
    gv_vec *a = complex_of(dtype, 2 * n, parts), *b = complex_of(dtype, 2 * n, parts + 2 * n),
           *out = new_vector(dtype, n);
    OK(ops[row].unary ? ops[row].unary(out, a) : ops[row].binary(out, a, b));
    const void *as = downloaded(a), *bs = downloaded(b), *results = downloaded(out);
    for (size_t i = 0; i < n; i++) {
        const number z = number_at(dtype, as, i), w = number_at(dtype, bs, i),
                     got = number_at(dtype, results, i);
        const number want = ops[row].unary ? ops[row].of_one(z) : ops[row].of_two(z, w);
        const long double size = fmaxl(fabsl(creall(want)), fabsl(cimagl(want))),
                          growth = ops[row].binary == gv_pow ? 1 + cabsl(w * clogl(z)) : 1;
        const long double allowed = (long double)ops[row].bound * growth * ulp_at(part, size);
        const bool any_sign = !isfinite(cabsl(z)) && (isnan(creall(z) + creall(want)) ||
                                                      !isfinite(cimagl(z)) || isnan(cimagl(want)));
        EXPECT(part_agrees(part, creall(got), creall(want), allowed, any_sign || ops[row].binary) &&
                   part_agrees(part, cimagl(got), cimagl(want), allowed, any_sign || ops[row].binary),
               "%s %s(%La%+Laj, %La%+Laj) is %La%+Laj, not %La%+Laj", gv_dtype_name(dtype), ops[row].name,
               creall(z), cimagl(z), creall(w), cimagl(w), creall(got), cimagl(got), creall(want),
               cimagl(want));
    }
}

START_TEST(an_op_is_within_its_bound) {
    enum { N = 5000, PARTS = 4 * N };
    long double *parts = scratch(PARTS * sizeof *parts);
    const bool takes_any_size = ops[_i].unary == gv_sqrt || ops[_i].unary == gv_log ||
                                ops[_i].unary == gv_tanh || ops[_i].binary == gv_div;
    for (gv_dtype dtype = GV_C64; dtype <= GV_C128; dtype++) {
        const long double largest = ops[_i].binary ? 4 : dtype == GV_C64 ? 100 : 720;
        for (size_t i = 0; i < PARTS; i++) {
            const long double any = any_value(part_of(dtype)), unit = 2 * (long double)random_unit() - 1;
            parts[i] = takes_any_size && isfinite(any) && any != 0 ? any : i / 2 % 2 ? unit * largest : unit;
            if (i / 2 % 16 == 0 && takes_any_size)
                parts[i] =
                    unit * (i / 32 % 2 ? highest_of(part_of(dtype)) : 1000 * ulp_at(part_of(dtype), 0));
        }
        check_op(_i, dtype, N, parts);
    }
}
END_TEST

START_TEST(special_values_follow_annex_g) {
    const long double values[] = {0,  -0.0L,     0.5L,       -0.5L,           2, -2, 4,
                                  -4, HUGE_VALL, -HUGE_VALL, (long double)NAN};
    enum { COUNT = COUNT_OF(values), N = COUNT * COUNT };
    long double parts[4 * N] = {0};
    for (size_t i = 0; i < N; i++) parts[2 * i] = values[i / COUNT], parts[2 * i + 1] = values[i % COUNT];
    for (gv_dtype dtype = GV_C64; dtype <= GV_C128; dtype++) check_op(_i, dtype, N, parts);
}
END_TEST

START_TEST(the_sign_of_a_nan_reaches_no_number) {
    const float values[] = {0, -0.0F, 2, -2, INFINITY, -INFINITY, NAN};
    enum { COUNT = COUNT_OF(values), N = COUNT * COUNT };
    float parts[2][N][2];
    gv_vec *results[2];
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < 2 * (size_t)N; i++) {
            const float value = values[i % 2 ? i / 2 % COUNT : i / 2 / COUNT];
            parts[side][i / 2][i % 2] = side && isnan(value) ? -value : value;
        }
        gv_vec *z = vector_from(GV_C64, N, parts[side]), *y = new_vector(GV_C64, N);
        OK(ops[_i].unary ? ops[_i].unary(y, z) : ops[_i].binary(y, z, COMPLEX(GV_C64, -HUGE_VALL, 1)));
        results[side] = parts_of(y);
    }
    const float *first = downloaded(results[0]), *second = downloaded(results[1]);
    for (size_t i = 0; i < 2 * (size_t)N; i++)
        EXPECT(same_value((long double)first[i], (long double)second[i]), "%s, in part %zu", ops[_i].name, i);
}
END_TEST

START_TEST(cuts_quotients_and_powers) {
    const long double inf = HUGE_VALL, nan = (long double)NAN;
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *z = COMPLEX(GV_C64, -9, -0.0L, -9, 0), *y = new_vector(GV_C64, 2);
    OK(gv_sqrt(y, z));
    HOLDS(parts_of(y), 0, -3, 0, 3);
    gv_vec *a = COMPLEX(GV_C64, 3e-30L, 4e-30L, 3e38L, 3e38L, 1, 0, 1, 1),
           *b = COMPLEX(GV_C64, 0, 1e-30L, 3e38L, 3e38L, 0, 0, inf, inf);
    OK(gv_div(a, a, b));
    HOLDS(parts_of(a), 4, -3, 1, 0, inf, nan, 0, 0);
    OK(GV_EVAL("y = stack((complex(inf, 1) * 2, (1 + 2j)**3 + 0j**2.5 + z[0]**(z[0] - z[0]) + 1j**-1))", y,
               z));
    HOLDS(parts_of(y), inf, 2, -10, -3);
}
END_TEST

START_TEST(named_ops_take_complex_vectors) {
    gv_vec *z = COMPLEX(GV_C128, 3, 4, 0, -2), *w = new_vector(GV_C128, 2), *x = new_vector(GV_F64, 2),
           *flags = new_vector(GV_BOOL, 2);
    OK(gv_abs(x, z));
    HOLDS(x, 5, 2);
    OK(gv_complex(w, x, VECTOR(GV_F64, 1)) || gv_conj(w, w) || gv_axpby(w, 2, z, -1) || gv_scale(w, w, 10));
    HOLDS(parts_of(w), 10, 90, -20, -30);
    OK(gv_imag(x, w));
    HOLDS(x, 90, -30);
    OK(gv_angle(x, COMPLEX(GV_C128, -1, -0.0L, 0, 2)));
    HOLDS(x, -M_PIl, M_PIl / 2);
    OK(gv_fill(w, 3) || gv_equal(flags, w, COMPLEX(GV_C128, 3, 0, 3, 1)) || gv_where(w, flags, w, z) ||
       gv_real(x, w));
    HOLDS(x, 3, 0);
    OK(gv_sub(slice_of(w, 1, 2, -1), w, slice_of(z, 0, 1, 1)));
    HOLDS(parts_of(w), -3, -6, 0, -4);
    double norm, variance;
    int any;
    OK(gv_norm(&norm, COMPLEX(GV_C64, 3, 0, 0, 4)) || gv_var(&variance, z, 0) ||
       gv_any(&any, COMPLEX(GV_C64, 0, 0, 0, 1)));
    ck_assert(norm == 5 && variance == 11.25 && any);
    double memory[] = {1, 2};
    gv_vec *reals, *same_place;
    OK(gv_vec_wrap(&reals, test_stream, GV_F64, 2, memory, GV_WRAP_HOST) ||
       gv_vec_wrap(&same_place, test_stream, GV_C64, 2, memory, GV_WRAP_HOST));
    OK(gv_copy(kept(same_place), kept(reals)));
    HOLDS(parts_of(same_place), 1, 0, 2, 0);
}
END_TEST

START_TEST(scalars_and_results_are_complex) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *z = COMPLEX(GV_C64, 1, 2, 3, -1, 0, 1), *x = VECTOR(GV_F16, 1, 2, 3), *narrow = NULL,
           *wide = NULL;
    const float complex scale = 2 + 3 * I;
    double complex sum, product, dot, vdot, from_real;
    float complex mean;
    OK(GV_EVAL("sum = sum(z * scale); product = prod(z); dot = dot(z, z); vdot = vdot(z, z + 1); mean = "
               "mean(3 * z)\n"
               "from_real = max(x); narrow = x * 1j + sum; wide = i32(x) * scale",
               z, x, scale, &sum, &product, &dot, &vdot, &mean, &from_real, &narrow, &wide));
    const double complex results[] = {sum, product, dot, vdot, (double complex)mean, from_real};
    HOLDS(vector_from(GV_F64, 2 * COUNT_OF(results), results), 2, 16, -5, 5, 4, -2, 20, -2, 4, 2, 3, 0);
    ck_assert(gv_vec_dtype(kept(narrow)) == GV_C64 && gv_vec_dtype(kept(wide)) == GV_C128);
    HOLDS(parts_of(narrow), 2, 17, 2, 18, 2, 19);
    HOLDS(parts_of(wide), 2, 3, 4, 6, 6, 9);
}
END_TEST

/* Powers of i and of 2 multiply exactly, in any order. */
START_TEST(products_along_any_axis) {
    gv_set_jit((gv_jit_mode)_i);
    const size_t shapes[][2] = {{3, 70001}, {700, 5}, {40, 600}};
    for (size_t i = 0; i < COUNT_OF(shapes) && !skips_case(i == 0); i++) {
        gv_vec *k = counting(GV_I64, 2, shapes[i]);
        bool is_right;
        OK(GV_EVAL("def turned(n) { return c64(n % 2 ? 1j : 1) * (n % 4 > 1 ? -1 : 1) }\n"
                   "q = k * k // 7 % 4; z = turned(q)\n"
                   "is_right = all(prod(z, axis=0) == turned(sum(q, axis=0))) && all(prod(z, axis=1) == "
                   "turned(sum(q, axis=1))) && prod(z) == turned(sum(q))",
                   k, &is_right));
        EXPECT(is_right, "shape %zu", i);
    }
}
END_TEST

/* Each is linear in z and y, so it does to each part what it does to a real vector. */
static const char *const linear_sources[] = {
    "y = 2 * z - y / 4",
    "y = z[::-1] + z[:, 3:4]; y[1:, ::2] = y[:-1, ::2]",
    "y = roll(z, 3, axis=1) + shift(z, 1, axis=0) + reshape(z.T, (size(z, axis=0), -1))",
    "y = z - mean(z, axis=1, keepdims=true) + 0 * y; y[0] = sum(z, axis=0)",
    "y = cumsum(z, axis=1); y[0] = concat((z[1, 5:], z[2, :5]))",
    "k = arange(size(z, axis=0)) * 5 % 3; y[k] += z; y[k[:2] + 3] = z[k[:2]]; y[-1] -= segment_sum(z, k, "
    "3)[1]",
    "y[0] = compress(index(z) % 7 == 0, z); y[index(y) % 3 == 1] = z[0, 0]",
    "y[1] = compress(index(y[1]) % 2 == 0, y[1]); t = 0 * z; t[2] = y[1]; y = stack((t, z))[0] + take(z, 9, "
    "axis=0, fill=z[0, 1])",
    "t = 0; for k in range(5) { t = t / 2 + z * k }; y = t",
    "for k in range(index(z) % 4) { y, z = z, y + z }",
    "for k in range(9) { if (k > sum(index(z)) % 4 + 2) break; y[:, 1:] = y[:, :-1] + z[:, 1:] }",
    "t = z; s = 0; for k in range(4) { if (k > sum(index(z)) % 2 + 1) break; t[k] = t[k + 1] + s; s = "
    "sum(t[0]) / 64 }; y = t",
};

START_TEST(linear_work_treats_each_part_alike) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t trial = 0; trial < 2 * COUNT_OF(linear_sources); trial++) {
        if (skips_case(trial == 0 || trial == 9) || (_i == GV_JIT_ALWAYS && trial % 4 > 1)) continue;
        const gv_dtype dtype = trial % 2 ? GV_C128 : GV_C64, part = part_of(dtype);
        const shape size = {2, {7, 150}};
        const size_t n = count_in(size), bytes = gv_dtype_size(part);
        char *values = scratch(4 * n * bytes), *one_part = scratch(n * bytes);
        fill_random(part, values, 4 * n);
        gv_vec *vectors[3][2];
        for (size_t i = 0; i < 2; i++) {
            const char *own = values + i * 2 * n * bytes;
            gv_vec *whole = vector_in(trial % 5 == 2 && trial < 8 ? PAGEABLE : ON_DEVICE, dtype, n, own);
            vectors[2][i] = reshaped(whole, size.rank, size.lengths);
            for (size_t which = 0; which < 2; which++) {
                for (size_t at = 0; at < n; at++)
                    memcpy(one_part + at * bytes, own + (2 * at + which) * bytes, bytes);
                vectors[which][i] = reshaped(vector_from(part, n, one_part), size.rank, size.lengths);
            }
        }
        for (size_t i = 3; i-- > 0; gv_set_jit(GV_JIT_NEVER))
            OK(GV_EVAL(linear_sources[trial / 2], gv_arg_vec("z", vectors[i][0]),
                       gv_arg_vec("y", vectors[i][1])));
        const void *got = downloaded(vectors[2][1]),
                   *wanted[] = {downloaded(vectors[0][1]), downloaded(vectors[1][1])};
        for (size_t at = 0; at < 2 * n; at++)
            EXPECT(read_element(part, got, at) == read_element(part, wanted[at % 2], at / 2),
                   "%s: part %zu of %s differs", gv_dtype_name(dtype), at, linear_sources[trial / 2]);
        gv_set_jit((gv_jit_mode)_i);
    }
}
END_TEST

START_TEST(a_loop_makes_a_value_complex) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *c = COMPLEX(GV_C64, 0, 1, 0.5L, 0.5L, 2, 1), *count = new_vector(GV_I32, 3),
           *last = new_vector(GV_C64, 3);
    OK(GV_EVAL(
        "z, count = 0, 0; for k in range(20) { if (abs(z) > 2) break; z = z*z + c; count += 1 }; last = z", c,
        count, last));
    HOLDS(count, 20, 5, 1);
    HOLDS(parts_of(last), -1, 1, 3.28515625L, 1.34375L, 2, 1);
}
END_TEST

/* With a stride, off the alignment of a whole element, in a plan, and as host memory that is copied in
 * pieces. */
START_TEST(any_place_gives_the_same_bits) {
    enum { N = 3001 };
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype dtype = GV_C64; dtype <= GV_C128; dtype++) {
        const size_t bytes = N * gv_dtype_size(dtype);
        char *values = scratch(bytes + 8), *shifted = values + gv_dtype_size(part_of(dtype));
        fill_random(part_of(dtype), shifted, 2 * (size_t)N);
        gv_vec *z = vector_from(dtype, N, shifted), *wanted = new_vector(dtype, N), *host;
        OK(gv_mul(wanted, z, z) || gv_add(wanted, wanted, z));
        OK(gv_vec_wrap(&host, test_stream, dtype, N, shifted, GV_WRAP_HOST));
        gv_vec *places[] = {slice_of(new_vector(dtype, 3 * (size_t)N), 3 * (size_t)N - 1, N, -3),
                            slice_of(new_vector(dtype, N + 1), 1, N, 1), kept(host)};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            gv_plan *plan = NULL;
            OK(gv_upload(places[i], downloaded(z), N));
            if (places[i] != host) OK(gv_record_begin(test_stream));
            OK(gv_square(places[i], places[i]) || gv_add(places[i], places[i], z));
            if (places[i] != host) OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan));
            gv_plan_free(plan);
            ck_assert_mem_eq(downloaded(places[i]), downloaded(wanted), bytes);
        }
    }
}
END_TEST

START_TEST(an_imaginary_part_is_never_dropped) {
    gv_vec *z = COMPLEX(GV_C64, 1, 2, 3, 4), *x = VECTOR(GV_F32, 1, 2);
    const char *const dropping[] = {"x = z",
                                    "x = f32(z)",
                                    "x[0] = z[1]",
                                    "x[arange(2)] = z",
                                    "x[arange(2)] += z",
                                    "x[x > 0] = z[0]",
                                    "x = compress(x > 0, z)",
                                    "x = real(sum(z, dtype=f32))",
                                    "for k in range(2) { x *= z }",
                                    "x = z < 1",
                                    "x = real(max(z))",
                                    "x = real(floor(z))",
                                    "x = real(softmax(z))",
                                    "x = real(cumprod(z))",
                                    "x = histogram(z, 2, 0, 1)",
                                    "x = real(segment_max(z, arange(2), 2))",
                                    "x = real(complex(z, x))",
                                    "x = real(z % 2)",
                                    "x = real(ldexp(z, 1))"};
    for (size_t i = 0; i < COUNT_OF(dropping); i++)
        FAILS(GV_EVAL(dropping[i], z, x), GV_ERR_TYPE, "real()", "abs()");
    const char *const counting_by[] = {"x = x[z]", "x = uniform(z)", "for k in range(z[0]) { x += 1 }",
                                       "x = roll(x, z[0])", "x = ldexp(x, z)"};
    for (size_t i = 0; i < COUNT_OF(counting_by); i++)
        FAILS(GV_EVAL(counting_by[i], z, x), GV_ERR_TYPE, "c64");
    double result;
    FAILS(GV_EVAL("result = sum(z)", z, &result), GV_ERR_TYPE, "f64 would drop its imaginary part");
    FAILS(GV_EVAL("z = 2i", z), GV_ERR_SYNTAX, "2j");
    FAILS(gv_copy(x, z), GV_ERR_TYPE, "gv_real or gv_abs");
    FAILS(gv_sum(&result, z), GV_ERR_TYPE, "x is c64", "gv_real or gv_abs", "sum(");
    FAILS(gv_dot(&result, z, z), GV_ERR_TYPE, "a is c64");
    FAILS(gv_max(&result, z), GV_ERR_TYPE, "max takes real numbers");
    FAILS(gv_floor(z, z), GV_ERR_TYPE, "floor takes real numbers");
    FAILS(gv_uniform(z, 1), GV_ERR_TYPE, "uniform takes real floats");
    FAILS(gv_abs(z, z), GV_ERR_TYPE, "out is c64, but it must be f32");
    FAILS(gv_real(x, x), GV_ERR_TYPE, "real takes c64 or c128");
    FAILS(gv_complex(z, z, z), GV_ERR_TYPE, "complex takes f32 or f64");
    HOLDS(x, 1, 2);
    HOLDS(parts_of(z), 1, 2, 3, 4);
}
END_TEST

START_TEST(each_part_counts_towards_the_limit) {
    enum { MOST = GV_MAX_ARGS / 2 };
    char source[512] = "y = 0", names[MOST + 1][8];
    gv_vec *y = NULL;
    gv_arg args[MOST + 2] = {gv_arg_new("y", &y)};
    for (size_t i = 1; i <= MOST; i++) {
        snprintf(names[i], sizeof names[i], "z%zu", i);
        snprintf(source + strlen(source), sizeof source - strlen(source), "+%s", names[i]);
        args[i] = gv_arg_vec(names[i], COMPLEX(GV_C64, 1, 2, 3, 4));
        if (i == MOST - 1) OK(gv_eval(source, args, i + 1));
    }
    HOLDS(parts_of(kept(y)), 31, 62, 93, 124);
    FAILS(gv_eval(source, args, MOST + 1), GV_ERR_LIMIT, "each complex one twice");
    args[MOST] = gv_arg_vec(names[MOST], VECTOR(GV_F32, 1, 2));
    FAILS(gv_eval(source, args, MOST + 1), GV_ERR_LIMIT, "each complex one twice");
}
END_TEST

void add_complex_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_op_is_within_its_bound, 0, (int)COUNT_OF(ops));
    for (int i = 0; ops[i].unary; i++) tcase_add_loop_test(tests, special_values_follow_annex_g, i, i + 1);
    tcase_add_loop_test(tests, the_sign_of_a_nan_reaches_no_number, 0, (int)COUNT_OF(ops));
    add_test_for_each_kernel_kind(tests, cuts_quotients_and_powers);
    tcase_add_test(tests, named_ops_take_complex_vectors);
    add_test_for_each_kernel_kind(tests, scalars_and_results_are_complex);
    add_test_for_each_kernel_kind(tests, products_along_any_axis);
    add_test_for_each_kernel_kind(tests, linear_work_treats_each_part_alike);
    add_test_for_each_kernel_kind(tests, a_loop_makes_a_value_complex);
    add_test_for_each_kernel_kind(tests, any_place_gives_the_same_bits);
    tcase_add_test(tests, an_imaginary_part_is_never_dropped);
    tcase_add_test(tests, each_part_counts_towards_the_limit);
}
