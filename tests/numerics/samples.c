#include "samples.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "scalar/op_table.h"

enum { N = 2048, MAX_AT_ONCE = 24 };
enum { BOOL = 1, INTEGER = 2, FLOAT = 4, COMPLEX = 8, F32 = 0, BITS = 3, NUMBER = 6, ANY = 7 };

#define CALL_UNARY "(a)"
#define CALL_BINARY "(a, b)"
#define CALL_TERNARY "(a, b, c)"
#define CALL_SELECT "(c, a, b)"
#define CALL_QUATERNARY "(a, b, c, a)"
#define ROW(name, arguments, domain, ...) {#name, #name CALL_##arguments, domain},
#define COMPLEX_ROW(name, arguments) ROW(name, arguments, COMPLEX, 0)

/* The native ops' domain holds nothing here, since their bits do differ. */
static const struct {
    const char *name, *call;
    unsigned domain;
} ops[] = {
    /* clang-format off */
    GVI_PUBLIC_OPS(ROW)
    {"ldexp", "ldexp(a, i32(b))", FLOAT}, {"normal", "normal(1, index(a))", FLOAT}, {"normalf", "normalf(1, index(a))", FLOAT},
    {"uniform", "uniform(1, index(a))", FLOAT}, {"uniformf", "uniformf(1, index(a))", FLOAT},
    COMPLEX_ROW(add, BINARY) COMPLEX_ROW(sub, BINARY) COMPLEX_ROW(mul, BINARY) COMPLEX_ROW(div, BINARY) COMPLEX_ROW(pow, BINARY)
    COMPLEX_ROW(equal, BINARY) COMPLEX_ROW(not_equal, BINARY) COMPLEX_ROW(where, SELECT) COMPLEX_ROW(negative, UNARY)
    COMPLEX_ROW(square, UNARY) COMPLEX_ROW(reciprocal, UNARY) COMPLEX_ROW(abs, UNARY) COMPLEX_ROW(angle, UNARY)
    COMPLEX_ROW(conj, UNARY) COMPLEX_ROW(real, UNARY) COMPLEX_ROW(imag, UNARY) COMPLEX_ROW(sqrt, UNARY) COMPLEX_ROW(exp, UNARY)
    COMPLEX_ROW(log, UNARY) COMPLEX_ROW(sin, UNARY) COMPLEX_ROW(cos, UNARY) COMPLEX_ROW(tanh, UNARY) COMPLEX_ROW(isnan, UNARY)
    COMPLEX_ROW(isinf, UNARY) COMPLEX_ROW(isfinite, UNARY)
    /* clang-format on */
};

static unsigned kind_of(gv_dtype dtype) {
    return dtype == GV_BOOL                      ? BOOL
           : dtype <= GV_U64                     ? INTEGER
           : dtype == GV_C64 || dtype == GV_C128 ? COMPLEX
                                                 : FLOAT;
}

/* One step of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Every step is exact, or rounds once, so that all platforms draw the same. No NaN is negative. */
static double draw_float(uint64_t bits) {
    static const double special[] = {
        0,        0.5,        1, 2, 3, 0x1.fffffffffffffp0, 0x1.fffffffffffffp1, 0x1.fffffep0, 0x1.fffffep1,
        HUGE_VAL, (double)NAN};
    static const int least[] = {-2, -3, -1, 0, -30, -155, -1080}, spans[] = {3, 6, 2, 11, 70, 285, 2104};
    const uint64_t choice = mix(bits), kind = choice % 8, which = choice >> 8;
    const double magnitude = kind == 7 ? special[which % (sizeof special / sizeof *special)]
                                       : ldexp((double)(bits >> 11 | 1ULL << 52),
                                               least[kind] + (int)(which % (uint64_t)spans[kind]) - 53);
    return bits & 1 && !isnan(magnitude) ? -magnitude : magnitude;
}

static gv_vec *new_inputs(gv_stream *stream, gv_dtype dtype, uint64_t seed) {
    const unsigned kind = kind_of(dtype);
    static union {
        double floats[2 * N];
        uint64_t integers[2 * N];
    } values;
    for (uint64_t i = 0; i < 2 * (size_t)N; i++) {
        const uint64_t bits = mix(seed << 32 | i);
        if (kind >= FLOAT)
            values.floats[i] = draw_float(bits);
        else
            values.integers[i] = (bits >> (i % 2 ? mix(bits) % 64 : 61)) - (bits % 3 == 0 ? 4 : 0);
    }
    gv_vec *wide, *inputs;
    gv_vec_from_host(&wide, stream, kind == COMPLEX ? GV_C128 : kind == FLOAT ? GV_F64 : GV_I64, N, &values);
    gv_vec_create(&inputs, stream, dtype, N);
    gv_copy(inputs, wide);
    gv_vec_free(wide);
    return inputs;
}

/* All NaNs count as one. */
static uint64_t checksum_of(const gv_vec *results) {
    static double values[2 * N];
    const bool is_float = kind_of(gv_vec_dtype(results)) >= FLOAT;
    gv_vec *wide;
    gv_vec_wrap(&wide, gv_vec_stream(results), is_float ? GV_C128 : GV_I64, N,
                memset(values, 0, sizeof values), GV_WRAP_HOST);
    gv_copy(wide, results);
    gv_vec_free(wide);
    uint64_t checksum = 0, bits;
    for (size_t i = 0; i < 2 * (size_t)N; i++) {
        memcpy(&bits, &values[i], sizeof bits);
        checksum = mix(checksum ^ (is_float && isnan(values[i]) ? 1 : bits));
    }
    return checksum;
}

static void evaluate(sampled_op *found, const char *const *calls, size_t count, gv_vec *const inputs[3]) {
    static const char *const input_names[] = {"a", "b", "c"};
    char source[MAX_AT_ONCE * 64] = "_ = a; _ = b; _ = c", names[MAX_AT_ONCE][8];
    gv_arg args[3 + MAX_AT_ONCE];
    gv_vec *outputs[MAX_AT_ONCE];
    for (size_t i = 0; i < 3; i++) args[i] = gv_arg_vec(input_names[i], inputs[i]);
    for (size_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "y%u", (unsigned char)i);
        snprintf(source + strlen(source), sizeof source - strlen(source), "; %s = %s", names[i], calls[i]);
        gv_vec_create(&outputs[i], gv_vec_stream(inputs[0]), gv_vec_dtype(inputs[0]), N);
        args[3 + i] = gv_arg_vec(names[i], outputs[i]);
    }
    const gv_jit_mode mode = gv_get_jit();
    gv_vec *copy = NULL;
    if (count == 1 && mode == GV_JIT_ALWAYS) { /* a second output forces a generated kernel */
        snprintf(source + strlen(source), sizeof source - strlen(source), "; copy = a");
        gv_vec_create(&copy, gv_vec_stream(inputs[0]), gv_vec_dtype(inputs[0]), N);
        args[3 + count] = gv_arg_vec("copy", copy);
    }
    gv_eval(source, args, 3 + count + (copy != NULL));
    const unsigned kinds = gv_last_bodies();
    gv_vec_free(copy);
    gv_set_jit(GV_JIT_NEVER);
    for (size_t i = 0; i < count; i++) {
        found[i].checksum = checksum_of(outputs[i]);
        found[i].kernel_kinds = kinds;
        gv_vec_free(outputs[i]);
    }
    gv_set_jit(mode);
}

size_t sample_ops(sampled_op found[MAX_SAMPLED_OPS], gv_stream *stream, gv_dtype dtype, bool together) {
    const char *calls[MAX_SAMPLED_OPS];
    size_t count = 0;
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        if (!(ops[i].domain & kind_of(dtype))) continue;
        found[count] = (sampled_op){.op = ops[i].name};
        calls[count++] = ops[i].call;
    }
    const gv_jit_mode mode = gv_get_jit();
    gv_set_jit(GV_JIT_NEVER);
    gv_vec *inputs[] = {new_inputs(stream, dtype, 1), new_inputs(stream, dtype, 2),
                        new_inputs(stream, dtype, 3)};
    gv_set_jit(mode);
    const size_t calls_made = together ? (count + MAX_AT_ONCE - 1) / MAX_AT_ONCE : count;
    for (size_t i = 0, first = 0, end; i < calls_made; i++, first = end)
        evaluate(found + first, calls + first, (end = (i + 1) * count / calls_made) - first, inputs);
    for (size_t i = 0; i < 3; i++) gv_vec_free(inputs[i]);
    return gv_take_error(NULL) == GV_OK ? count : 0;
}
