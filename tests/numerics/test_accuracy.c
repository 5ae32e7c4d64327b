/* Every op on every dtype, against the reference. $GV_TEST_SAMPLES sets the number of random inputs, and
 * makes the suite print each inexact op's worst error. */
#include <math.h>
#include <stdio.h>

#include "scalar/op.h"
#include "support/inputs.h"
#include "support/numbers.h"
#include "support/reference.h"
#include "support/support.h"

typedef struct {
    const reference_op *op;
    gv_dtype dtype;
    size_t n;
    void *args[3];
} batch;

static batch new_batch(const reference_op *op, gv_dtype dtype, size_t n) {
    batch made = {op, dtype, n, {NULL}};
    for (int i = 0; i < op->arity; i++) made.args[i] = scratch(n * sizeof(uint64_t));
    return made;
}

static void set_argument(const batch *inputs, int position, size_t index, long double value) {
    write_element(argument_dtype(inputs->op, position, inputs->dtype), inputs->args[position], index, value);
}

/* The worst case of each batch that is out of bounds. A test goes on, so that it reports all its dtypes. */
static char complaints[2048];

static double worst_error(const batch *inputs) {
    const reference_op *op = inputs->op;
    gv_vec *out = new_vector(op->gives_bool ? GV_BOOL : inputs->dtype, inputs->n), *vectors[3];
    for (int i = 0; i < op->arity; i++)
        vectors[i] = vector_from(argument_dtype(op, i, inputs->dtype), inputs->n, inputs->args[i]);
    OK(call_op(op, out, vectors));
    bool is_common = inputs->dtype < GV_U16 || (inputs->dtype > GV_U64 && inputs->dtype <= GV_F64);
    EXPECT(!on_gpu() || !is_common || fuses_by_default() || gv_last_bodies() == GV_BODY_DIRECT,
           "%s %s ran in kernel kind %u", gv_dtype_name(inputs->dtype), op->name, gv_last_bodies());
    const void *results = downloaded(out);
    double worst = 0, bound = bound_in_ulps(op, inputs->dtype);
    char words[256] = "";
    for (size_t at = 0; at < inputs->n; at++) {
        long double args[3] = {0}, got = read_element(gv_vec_dtype(out), results, at);
        for (int i = 0; i < op->arity; i++)
            args[i] = read_element(gv_vec_dtype(vectors[i]), inputs->args[i], at);
        long double truth = reference_result(op, inputs->dtype, args);
        double error = error_in_ulps(op, inputs->dtype, args, truth, got);
        if (error <= worst) continue;
        worst = error;
        snprintf(words, sizeof words, "%s %s(%.21Lg, %.21Lg, %.21Lg) is %.21Lg, not %.21Lg: %.3g ulps",
                 gv_dtype_name(inputs->dtype), op->name, args[0], args[1], args[2], got, truth, error);
    }
    if (!(worst <= bound))
        snprintf(complaints + strlen(complaints), sizeof complaints - strlen(complaints), "\n    %s", words);
    free_test_objects();
    return worst;
}

static double every_combination_of_special_values(const reference_op *op, gv_dtype dtype) {
    long double values[MAX_SPECIAL_VALUES];
    size_t count = special_values(dtype, values);
    batch inputs = new_batch(op, dtype, (size_t)pow((double)count, op->arity));
    for (size_t at = 0; at < inputs.n; at++)
        for (size_t i = 0, digits = at; i < (size_t)op->arity; i++, digits /= count)
            set_argument(&inputs, (int)i, at, values[digits % count]);
    return worst_error(&inputs);
}

static double random_values(const reference_op *op, gv_dtype dtype, size_t n) {
    batch inputs = new_batch(op, dtype, n);
    for (size_t at = 0; at < n; at++)
        for (int i = 0; i < op->arity; i++)
            set_argument(&inputs, i, at, any_value(argument_dtype(op, i, dtype)));
    return worst_error(&inputs);
}

/* For 8-bit floats, that is every argument or pair of them. */
static double every_16_bit_value(const reference_op *op, gv_dtype dtype) {
    batch inputs = new_batch(op, dtype, 1 << 16);
    const size_t size = gv_dtype_size(dtype);
    for (int i = 0; i < 2 && inputs.args[i]; i++)
        for (size_t at = 0; at < inputs.n; at++)
            memcpy((char *)inputs.args[i] + at * size, &(uint16_t){(uint16_t)(at >> 8 * i)}, size);
    if (op->arity == 1 && size == 1) inputs.n = 256;
    return worst_error(&inputs);
}

START_TEST(an_op_on_each_dtype) {
    const reference_op *op = &reference_ops[_i];
    complaints[0] = '\0';
    const char *samples = getenv("GV_TEST_SAMPLES");
    for (gv_dtype dtype = GV_BOOL; dtype; dtype = next_real_dtype(dtype)) {
        if (!op_accepts(op, dtype)) continue;
        bool reports = samples && !op->exact && gv_dtype_size(dtype) >= 4;
        double worst = every_combination_of_special_values(op, dtype);
        worst = fmax(worst, random_values(op, dtype,
                                          reports                           ? strtoull(samples, NULL, 0)
                                          : op->exact || dtype >= GV_F8E4M3 ? 5003
                                                                            : 30011));
        if ((op->arity == 1 && gv_dtype_size(dtype) == 2) ||
            (op->arity == 2 && op->exact && dtype >= GV_F8E4M3) || (op->arity == 1 && dtype >= GV_F8E4M3))
            every_16_bit_value(op, dtype);
        if (reports) printf("worst %s %s %.2f\n", op->name, gv_dtype_name(dtype), worst);
    }
    ck_assert_msg(!*complaints, "%s", complaints);
}
END_TEST

START_TEST(an_op_refuses_the_other_dtypes) {
    const reference_op *op = &reference_ops[_i];
    for (gv_dtype dtype = GV_BOOL; dtype; dtype = next_real_dtype(dtype)) {
        if (op_accepts(op, dtype) || (op->binary == gv_pow && dtype != GV_BOOL)) continue;
        gv_vec *x = VECTOR(dtype, 1), *out = op->gives_bool ? VECTOR(GV_BOOL, 1) : x;
        FAILS(call_op(op, out, (gv_vec *[]){x, x, x}), GV_ERR_TYPE, op->name, gv_dtype_name(dtype),
              "with gv_copy");
        const char *advice = strstr(gv_last_error(), "convert it to ") + strlen("convert it to ");
        gv_dtype advised = GV_BOOL;
        while (advised < GV_F64 && strncmp(advice, gv_dtype_name(advised), strcspn(advice, " ")) != 0)
            advised++;
        x = VECTOR(advised, 1);
        OK(call_op(op, op->gives_bool ? out : x, (gv_vec *[]){x, x, x}));
    }
}
END_TEST

START_TEST(every_op_of_the_table_has_a_reference) {
    for (int op = 0; op < GVI_PUBLIC_OP_COUNT; op++) {
        char with_vectors[64];
        snprintf(with_vectors, sizeof with_vectors, "%s_vec", gvi_ops[op].name);
        bool takes_scalars = op == GVI_OP_axpy || op == GVI_OP_axpby; /* the values suite has these */
        ck_assert_msg(takes_scalars || gvi_is_native((gvi_op)op) || find_op(gvi_ops[op].name) ||
                          find_op(with_vectors),
                      "%s", gvi_ops[op].name);
    }
}
END_TEST

static void check_conversions_from(gv_dtype from, const void *values, size_t n) {
    gv_vec *x = vector_from(from, n, values);
    for (gv_dtype to = GV_BOOL; to; to = next_real_dtype(to)) {
        gv_vec *out = new_vector(to, n);
        OK(gv_copy(out, x));
        const void *results = downloaded(out);
        for (size_t i = 0; i < n; i++) {
            long double value = read_element(from, values, i), got = read_element(to, results, i),
                        want = reference_conversion(from, to, value);
            EXPECT(same_value(got, want), "%s %.21Lg became %s %.21Lg, not %.21Lg", gv_dtype_name(from),
                   value, gv_dtype_name(to), got, want);
        }
    }
}

/* Values a hair either side of a tie in a narrower float, which a second rounding would get wrong. */
static long double near_a_tie(gv_dtype dtype) {
    gv_dtype narrower = (gv_dtype)(GV_F16 + random_below(3));
    long double value = rounded_to(narrower, any_value(dtype)), tie = value + ulp_at(narrower, value) / 2;
    if (!(tie > lowest_of(dtype) && tie < highest_of(dtype))) return 0;
    long double hair = is_float_dtype(dtype) ? ulp_at(dtype, tie) : 1;
    return (is_float_dtype(dtype) ? tie : truncl(tie)) + hair * ((long double)random_below(3) - 1);
}

START_TEST(copy_converts_to_each_dtype) {
    enum { N = 1 << 16 };
    gv_dtype from = (gv_dtype)_i;
    void *values = scratch(N * sizeof(uint64_t));
    long double special[MAX_SPECIAL_VALUES];
    size_t n = 0;
    for (gv_dtype other = GV_BOOL; other; other = next_real_dtype(other))
        for (size_t i = 0, count = special_values(other, special); i < count; i++)
            write_element(from, values, n++, reference_conversion(other, from, special[i]));
    for (; n < N / 4; n++) write_element(from, values, n, n % 2 ? any_value(from) : near_a_tie(from));
    if (gv_dtype_size(from) == 2)
        for (n = 0; n < N; n++) ((uint16_t *)values)[n] = (uint16_t)n;
    check_conversions_from(from, values, n);
}
END_TEST

void add_accuracy_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_op_on_each_dtype, 0, (int)reference_op_count);
    tcase_add_loop_test(tests, an_op_refuses_the_other_dtypes, 0, (int)reference_op_count);
    tcase_add_loop_test(tests, copy_converts_to_each_dtype, GV_BOOL, GV_F64 + 1);
    tcase_add_loop_test(tests, copy_converts_to_each_dtype, GV_F8E4M3, GV_F8E5M2 + 1);
    tcase_add_test(tests, every_op_of_the_table_has_a_reference);
}
