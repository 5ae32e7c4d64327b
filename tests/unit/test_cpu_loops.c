/* The CPU's own loops give the bits of the scalar definitions, on each instruction set that is here. */
#include <float.h>
#include <stdio.h>

#include "cpu/loops.h"
#include "support/numbers.h"
#include "support/support.h"

enum { N = 38 * GVI_GROUP };

static gvi_loops loops;

static bool choose(int instruction_set) {
    static const char *const names[] = {"portable", "avx2", "avx512"};
    gvi_choose_loops(&loops, instruction_set);
    bool is_here = strcmp(loops.name, names[instruction_set]) == 0;
    if (!is_here) printf("SKIP: this processor has no %s\n", names[instruction_set]);
    return is_here;
}

/* An argument of one value is given as one group. Where it can, the loop writes over an argument. */
static void compare(gvi_op op, gv_dtype type, const gvi_value *a, bool a_varies, const gvi_value *b,
                    bool b_varies, size_t n) {
    size_t size = gvi_size_of(type),
           result_size = gvi_ops[op].result ? gvi_size_of(gvi_ops[op].result) : size;
    static gvi_value memory[3][N];
    char *first = (char *)memory[0], *second = (char *)memory[1], *out = (char *)memory[2];
    for (size_t i = 0; i < n; i++) {
        memcpy(first + i * size, &a[a_varies ? i : 0], size);
        memcpy(second + i * size, &b[b_varies ? i : 0], size);
    }
    if (size == result_size && random_below(2)) out = b_varies ? second : a_varies ? first : out;
    gvi_column args[GVI_MAX_ARITY] = {{first, a_varies * size * GVI_GROUP},
                                      {second, b_varies * size * GVI_GROUP}};
    loops.apply[op][type](out, args, n / GVI_GROUP);
    for (size_t i = 0; i < n; i++) {
        gvi_value x[GVI_MAX_ARITY] = {a[a_varies ? i : 0], b[b_varies ? i : 0]},
                  want = gvi_evaluate(op, type, x);
        EXPECT(memcmp(out + i * result_size, &want, result_size) == 0,
               "%s: %s of %s %#llx and %#llx is wrong", loops.name, gvi_ops[op].name, gvi_name_of(type),
               x[0].u64, x[1].u64);
    }
}

static gvi_u64 of_any_magnitude(void) {
    gvi_u64 value = random_bits() >> random_below(64);
    return random_below(2) ? value : 0 - value;
}

static void compare_divisions_by(gvi_u64 divisor, gv_dtype type) {
    static const gvi_op ops[] = {GVI_OP_floor_divide, GVI_OP_remainder, GVI_OP_fmod};
    enum { COUNT = 6 * GVI_GROUP };
    gvi_u64 top = (gvi_u64)1 << (8 * gvi_size_of(type) - 1), all = 2 * top - 1;
    gvi_u64 magnitude = (is_signed_dtype(type) && divisor & top ? 0 - divisor : divisor) & all,
            unit = magnitude ? magnitude : 1;
    /* A multiplier that is slightly off fails first beside the greatest multiples. */
    gvi_u64 edges[] = {0, top, unit, top / unit * unit, all / unit * unit, of_any_magnitude() / unit * unit};
    gvi_value a[COUNT], b[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        a[i].u64 = i < 6 * COUNT_OF(edges) ? (i % 2 ? edges[i / 6] : 0 - edges[i / 6]) + i % 3 - 1
                                           : of_any_magnitude();
        b[i].u64 = i ? of_any_magnitude() : divisor;
    }
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        compare(ops[i], type, a, true, b, false, COUNT);
        compare(ops[i], type, a, divisor % 2, b, true, GVI_GROUP);
    }
}

/* Each term is up to 60 binary places below its target's largest, and half of them are ties or nearly so. */
START_TEST(terms_are_rounded_to_their_grid) {
    if (!choose(_i)) return;
    gvi_value terms[N], keys[N];
    for (gvi_u64 key = 2; key <= 2050; key += key == 60 ? 1980 : 1) {
        for (size_t i = 0; i < N; i++) {
            gvi_u64 gap = random_below(60), field = key > gap + 1 ? key - gap - 1 : 0,
                    fraction = random_bits() >> 12;
            if (i % 2) fraction = (i % 4 == 1 ? fraction : ~0ULL >> 12) & ~((1ULL << gap >> 1) - 1);
            terms[i].u64 = i % 50 ? random_bits() << 63 | (field > 2047 ? 2047 : field) << 52 | fraction : 0;
            keys[i].u64 = key;
        }
        compare(GVI_OP_to_fixed_point, GV_I64, terms, true, keys, key % 3, N);
    }
}
END_TEST

START_TEST(integer_division_is_exact) {
    static const gv_dtype types[] = {GV_I32, GV_U32, GV_I64, GV_U64};
    if (!choose(_i)) return;
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (gvi_u64 near = 0; near < 6; near++) {
            for (int shift = 0; shift < 64; shift++) {
                gvi_u64 divisor = ((gvi_u64)1 << shift) + near % 3 - 1;
                compare_divisions_by(near % 2 ? divisor : 0 - divisor, types[t]);
            }
        }
        for (int trial = 0; trial < 1000; trial++) compare_divisions_by(of_any_magnitude(), types[t]);
    }
}
END_TEST

static gvi_value as_type(gv_dtype type, double value) {
    gvi_value typed = {.f64 = value};
    if (type == GV_F32) typed.f32 = (float)value;
    return typed;
}

static double hard_float(void) {
    static const double special[] = {
        0,       1,       0.1,          3,         0x1p24,         0x1p53,   HUGE_VAL, (double)NAN,
        DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0x3p-1074, 0x1.fffffep127, 0x1p-126, 0x1p-149, 0x3p-149};
    int reach = (int[]){4, 150, 1075}[random_below(3)];
    double value = random_below(3) ? ldexp(1 + random_unit(), (int)random_below(2 * (size_t)reach) - reach)
                                   : special[random_below(COUNT_OF(special))];
    return random_below(2) ? value : -value;
}

/* Most dividends are within two steps of a multiple, where the rounded quotient is most often wrong. */
START_TEST(float_remainders_are_exact) {
    if (!choose(_i)) return;
    for (int trial = 0; trial < 800; trial++) {
        gv_dtype type = trial % 2 ? GV_F32 : GV_F64;
        bool b_varies = trial % 4 < 2;
        gvi_value a[N], b[N];
        for (size_t i = 0; i < N; i++) {
            b[i] = b_varies || i == 0 ? as_type(type, hard_float()) : b[0];
            double quotient = (double)(random_bits() >> (8 + random_below(56))) * (random_below(2) ? 1 : -1);
            a[i] = as_type(type,
                           i % 4 ? quotient * (type == GV_F32 ? (double)b[i].f32 : b[i].f64) : hard_float());
            if (i % 4) a[i].u64 += random_below(5) - 2;
        }
        compare(GVI_OP_fmod, type, a, true, b, b_varies, N);
        compare(GVI_OP_remainder, type, a, true, b, b_varies, N);
    }
}
END_TEST

START_TEST(uniform_draws_are_those_of_one_counter_at_a_time) {
    static const gvi_op ops[] = {GVI_OP_uniform, GVI_OP_uniformf, GVI_OP_uniform_f16, GVI_OP_uniform_bf16};
    static const gvi_u64 starts[] = {
        0, 1, 2, 0x1ffffff80, 0x3ffffff80, 0x7fffffffffffff80, 0xffffffffffffff80};
    if (!choose(_i)) return;
    for (size_t trial = 0; trial < 30 * COUNT_OF(starts); trial++) {
        gvi_value seeds[N], counters[N];
        size_t kind = trial % 5, n = GVI_GROUP * (1 + random_below(N / GVI_GROUP));
        for (size_t i = 0; i < n; i++) {
            seeds[i].u64 = of_any_magnitude();
            counters[i].u64 = kind == 0 ? of_any_magnitude() : starts[trial % COUNT_OF(starts)] + i;
        }
        if (kind == 1) counters[random_below(n)].u64 ^= (gvi_u64)1 << random_below(64);
        for (size_t i = 0; i < COUNT_OF(ops); i++)
            compare(ops[i], GV_I64, seeds, kind == 2 || (kind == 0 && trial % 2), counters, trial % 10 != 5,
                    n);
    }
}
END_TEST

/* The memory ends where the view does, so that ASan sees any access past it. */
static void compare_strided(gv_dtype dtype, gvi_i64 stride, size_t n, bool repeats) {
    size_t size = gvi_size_of(dtype), wide = gvi_size_of(gvi_compute_type(dtype));
    size_t bytes = ((n - 1) * (size_t)llabs(stride) + 1) * size, first = stride < 0 ? bytes - size : 0;
    char *memory = scratch(bytes), *want = scratch(bytes), *values = scratch(n * wide);
    gvi_value one;
    for (size_t i = 0; i < bytes; i++) memory[i] = (char)random_bits();
    loops.load[dtype](values, (gvi_operand){memory + first, stride}, n);
    for (size_t i = 0; i < n; i++) {
        loops.load[dtype](&one, (gvi_operand){memory + first + (gvi_i64)(i * size) * stride, 1}, 1);
        EXPECT(memcmp(&one, values + i * wide, wide) == 0, "%s: load %zu of %zu %s at step %lld", loops.name,
               i, n, gvi_name_of(dtype), stride);
    }
    for (size_t i = 0; i < bytes; i++) want[i] = memory[i] = (char)random_bits();
    for (size_t i = 0; i < n; i++)
        loops.store[dtype]((gvi_operand){want + first + (gvi_i64)(i * size) * stride, 1},
                           (gvi_column){values + (repeats ? 0 : i * wide), GVI_GROUP * wide}, 1);
    loops.store[dtype]((gvi_operand){memory + first, stride},
                       (gvi_column){values, repeats ? 0 : GVI_GROUP * wide}, n);
    EXPECT(memcmp(memory, want, bytes) == 0, "%s: store of %zu %s at step %lld", loops.name, n,
           gvi_name_of(dtype), stride);
    free_test_objects();
}

START_TEST(strided_loads_and_stores_touch_their_own_elements) {
    static const size_t lengths[] = {1, 2, 15, 32, 65, 256, 257, 1024};
    if (!choose(_i)) return;
    for (gv_dtype dtype = GV_BOOL; dtype; dtype = next_real_dtype(dtype))
        for (gvi_i64 stride = -5; stride <= 5; stride++)
            for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++)
                compare_strided(dtype, stride, lengths[i / 2], i % 2);
}
END_TEST

void add_cpu_loops_tests(TCase *tests) {
    tcase_add_loop_test(tests, terms_are_rounded_to_their_grid, 0, GVI_INSTRUCTION_SETS);
    tcase_add_loop_test(tests, integer_division_is_exact, 0, GVI_INSTRUCTION_SETS);
    tcase_add_loop_test(tests, float_remainders_are_exact, 0, GVI_INSTRUCTION_SETS);
    tcase_add_loop_test(tests, uniform_draws_are_those_of_one_counter_at_a_time, 0, GVI_INSTRUCTION_SETS);
    tcase_add_loop_test(tests, strided_loads_and_stores_touch_their_own_elements, 0, GVI_INSTRUCTION_SETS);
}
