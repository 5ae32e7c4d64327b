/* A generated kernel lets CUDA's compilers optimise across ops, which the interpreter does not. These chains
 * of ops are of the kinds that they have got wrong. $GV_TEST_PROGRAMS sets how many random ones are tried. */
#include <math.h>
#include <stdio.h>

#include "support/inputs.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/reference.h"

/* In a generated kernel the compiler knows some values' signs, and has used that to drop checks for NaN. */
START_TEST(a_known_sign_hides_no_nan) {
    static const char *const producers[] = {"abs(x)", "-abs(x)", "copysign(x, f32(b))",
                                            "-remainder(x, f32(b))"};
    static const char *const casts[] = {"i8", "i32", "u32", "i64", "u64", "bool"};
    gv_vec *x = VECTOR(GV_F32, (long double)NAN, -2, 0.5L, (long double)-INFINITY),
           *b = VECTOR(GV_U8, 1, 0, 3, 2);
    for (size_t first = 0; first < reference_op_count + COUNT_OF(casts); first += 32) {
        char source[4096], names[32][24],
            *end = source + sprintf(source, "t = %s; unused = t + b", producers[_i]);
        gv_arg args[35] = {gv_arg_vec("x", x), gv_arg_vec("b", b),
                           gv_arg_vec("unused", new_vector(GV_F32, 4))};
        size_t count = 3;
        for (size_t i = first; i < first + 32 && i < reference_op_count + COUNT_OF(casts); i++) {
            const reference_op *op = i < reference_op_count ? &reference_ops[i] : NULL;
            if (op && (!op_accepts(op, GV_F32) || op->arity > 2 || op->unary == gv_signbit ||
                       op->binary == gv_copysign))
                continue;
            snprintf(names[i - first], sizeof names[0], "y%zu", i);
            end += sprintf(end, "; y%zu = %s(t%s)", i, op ? op->name : casts[i - reference_op_count],
                           op && op->binary ? ", t" : "");
            args[count++] = gv_arg_vec(names[i - first], new_vector(GV_F64, 4));
        }
        const void *interpreted[35];
        for (gv_jit_mode mode = GV_JIT_NEVER; mode >= GV_JIT_ALWAYS; mode--) {
            gv_set_jit(mode);
            OK(gv_eval(source, args, count));
            for (size_t i = 3; i < count; i++) {
                const void *got = downloaded(args[i].as.ptr);
                if (mode == GV_JIT_NEVER) interpreted[i] = got;
                for (size_t at = 0; at < 4; at++)
                    EXPECT(
                        same_value(read_element(GV_F64, got, at), read_element(GV_F64, interpreted[i], at)),
                        "%s[%zu] in %s", args[i].name, at, source);
            }
        }
        ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
    }
}
END_TEST

enum { LENGTH = 4096 };

static gv_vec *new_integers(gv_dtype dtype) {
    long double special[MAX_SPECIAL_VALUES];
    size_t count = special_values(dtype, special);
    void *values = scratch(LENGTH * sizeof(uint64_t));
    fill_random(dtype, values, LENGTH);
    for (size_t i = 0; i < LENGTH; i++)
        if (random_below(3) == 0) write_element(dtype, values, i, special[random_below(count)]);
    gv_vec *x = new_vector(dtype, LENGTH);
    OK(gv_upload(x, values, LENGTH));
    return x;
}

/* The source reads a, b and c, and writes y. */
static void expect_as_interpreted(const char *source, gv_dtype dtype) {
    gv_vec *y = new_vector(GV_I64, LENGTH);
    gv_arg args[] = {gv_arg_vec("y", y), gv_arg_vec("a", new_integers(dtype)),
                     gv_arg_vec("b", new_integers(dtype)), gv_arg_vec("c", new_integers(dtype))};
    gv_set_jit(GV_JIT_NEVER);
    OK(gv_eval(source, args, COUNT_OF(args)));
    const void *interpreted = downloaded(y);
    gv_set_jit(GV_JIT_ALWAYS);
    OK(gv_eval(source, args, COUNT_OF(args)));
    ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
    EXPECT(memcmp(downloaded(y), interpreted, LENGTH * sizeof(int64_t)) == 0, "in %s: %.3000s",
           gv_dtype_name(dtype), source);
    free_test_objects();
}

START_TEST(chained_extremes_keep_their_negations) {
    static const char *const sources[] = {
        "y = minimum(minimum(a, -b), c)",
        "y = relu(maximum(maximum(-a, -b), -c))",
        "y = maximum(maximum(a, -a), b) - c",
        "y = minimum(minimum(a, (b - c) - b), c)",
        "n = (b - c) - b; t = where(a < n, a, n); y = where(t < b, t, b)",
        "n = (b - c) - b; t = (a < n) * a + (a >= n) * n; y = (t < b) * t + (t >= b) * b",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) expect_as_interpreted(sources[i], (gv_dtype)_i);
}
END_TEST

START_TEST(the_least_integer_stays_negative) {
    expect_as_interpreted("y = sign(abs(a)) + 3 * sign(b * sign(b)) + 9 * sign(maximum(c, -c))",
                          (gv_dtype)_i);
    expect_as_interpreted("y = (abs(a) // b) + (b % abs(c)) + pow(a, abs(b)) + (abs(c) >> a)", (gv_dtype)_i);
}
END_TEST

/* Each # in a form is a smaller chain. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static char *write_chain(char *end, int depth) {
    static const char *const forms[] = {"(-#)",
                                        "(-#)",
                                        "(~#)",
                                        "abs(#)",
                                        "sign(#)",
                                        "relu(#)",
                                        "square(#)",
                                        "minimum(#, #)",
                                        "maximum(#, #)",
                                        "clip(#, #, #)",
                                        "(# + #)",
                                        "(# - #)",
                                        "(# * #)",
                                        "(# & #)",
                                        "(# | #)",
                                        "(# ^ #)",
                                        "(# >> #)",
                                        "(# << #)",
                                        "where(# < #, #, #)",
                                        "((# >= #) * #)",
                                        "(# + (# == #))",
                                        "(# // #)",
                                        "(# % #)"};
    if (depth == 0) return end + sprintf(end, "%c", "abc"[random_below(3)]);
    for (const char *at = forms[random_below(COUNT_OF(forms))]; *at; at++) {
        if (*at == '#')
            end = write_chain(end, random_below(3) ? depth - 1 : 0);
        else
            *end++ = *at;
    }
    return end;
}

START_TEST(random_integer_chains) {
    enum { CHAINS = 16, DEPTH = 3 };
    for (long left = count_from("GV_TEST_PROGRAMS", 30); left > 0; left--) {
        char *source = scratch(65536), *end = stpcpy(source, "y = i64(a ^ b ^ c)");
        for (int i = 0; i < CHAINS; i++) end = stpcpy(write_chain(stpcpy(end, " + i64("), DEPTH), ")");
        expect_as_interpreted(source, random_below(3) ? (gv_dtype)(GV_I8 + random_below(8)) : GV_I32);
    }
}
END_TEST

void add_miscompiles_tests(TCase *tests) {
    if (!on_real_gpu() || !has_nvrtc()) return;
    tcase_add_loop_test(tests, a_known_sign_hides_no_nan, 0, 4);
    tcase_add_loop_test(tests, chained_extremes_keep_their_negations, GV_I8, GV_U64 + 1);
    tcase_add_loop_test(tests, the_least_integer_stays_negative, GV_I8, GV_U64 + 1);
    tcase_add_test(tests, random_integer_chains);
}
