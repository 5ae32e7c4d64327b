/* Quotients and remainders that a compiler cannot vectorise. They give the bits of the scalar definitions. */
#include <string.h>

#include "cpu/loops.h"
#include "cpu/simd.h"

#include "scalar/ops.h"

typedef gvi_register_u32 lanes_u32;

GVI_INLINE lanes_u32 multiply_high_u32(lanes_u32 a, gvi_u32 b) {
    gvi_register_u64 pairs = (gvi_register_u64)a, factor = gvi_broadcast_u64(b);
    return (gvi_register_u32)(gvi_multiply_low_halves(pairs, factor) >> 32 |
                              (gvi_multiply_low_halves(pairs >> 32, factor) & 0xffffffff00000000U));
}

__extension__ typedef unsigned __int128 u128;

#if GVI_REGISTER_BYTES == 16 /* two lanes of four multiplications would lose to the scalar multiplier */
typedef gvi_u64 lanes_u64;

GVI_INLINE lanes_u64 multiply_high_u64(lanes_u64 a, gvi_u64 b) {
    return (gvi_u64)((u128)a * b >> 64);
}
#else
typedef gvi_register_u64 lanes_u64;

GVI_INLINE lanes_u64 multiply_high_u64(lanes_u64 a, gvi_u64 b) {
    gvi_register_u64 low = gvi_broadcast_u64(b), high = gvi_broadcast_u64(b >> 32);
    gvi_register_u64 middle = gvi_multiply_low_halves(a >> 32, low) + (gvi_multiply_low_halves(a, low) >> 32);
    gvi_register_u64 other_middle = gvi_multiply_low_halves(a, high) + (middle & 0xffffffffU);
    return gvi_multiply_low_halves(a >> 32, high) + (middle >> 32) + (other_middle >> 32);
}
#endif

#define UNSIGNED u32
#define DOUBLE_WIDTH gvi_u64
#include "cpu/divide_by_scalar.inc"
#define UNSIGNED u64
#define DOUBLE_WIDTH u128
#include "cpu/divide_by_scalar.inc"

#define GROUP_OF(type, column, group) \
    ((const gvi_##type *)(const void *)((column).data + (group) * (column).step))

#define DEFINE_INTEGER(name, type, unsigned_type, is_signed)                                             \
    static void name##_##type(void *out, const gvi_column *args, size_t groups) {                        \
        const gvi_column a = args[0], b = args[1];                                                       \
        gvi_##unsigned_type divisor = *GROUP_OF(unsigned_type, b, 0);                                    \
        if (a.step && !b.step && divisor) {                                                              \
            divide_by_scalar_##unsigned_type(out, a.data, groups, divisor, GVI_OP_##name, is_signed);    \
            return;                                                                                      \
        }                                                                                                \
        gvi_##type *results = out;                                                                       \
        for (size_t group = 0; group < groups; group++, results += GVI_GROUP)                            \
            for (int lane = 0; lane < GVI_GROUP; lane++)                                                 \
                results[lane] =                                                                          \
                    gvi_##name##_##type(GROUP_OF(type, a, group)[lane], GROUP_OF(type, b, group)[lane]); \
    }
#define EACH_INTEGER(X, name) \
    X(name, i32, u32, true) X(name, u32, u32, false) X(name, i64, u64, true) X(name, u64, u64, false)
EACH_INTEGER(DEFINE_INTEGER, floor_divide)
EACH_INTEGER(DEFINE_INTEGER, remainder)
EACH_INTEGER(DEFINE_INTEGER, fmod)

#if defined(__FMA__) || defined(__aarch64__)

/* While every whole number up to the quotient exists, the rounded quotient is the true one or the next, and a
 * fused multiply-add leaves the exact rest. Any other lane comes out as NaN, and takes the scalar definition.
 */
#define DEFINE_FLOAT(name, type, math, last_odd)                                                            \
    static void name##_##type(void *out, const gvi_column *args, size_t groups) {                           \
        const gvi_column dividends = args[0], divisors = args[1];                                           \
        for (size_t group = 0; group < groups; group++) {                                                   \
            const gvi_##type *a = GROUP_OF(type, dividends, group), *b = GROUP_OF(type, divisors, group);   \
            gvi_##type results[GVI_GROUP];                                                                  \
            GVI_EACH_LANE                                                                                   \
            for (int lane = 0; lane < GVI_GROUP; lane++) {                                                  \
                gvi_##type x = fabs##math(a[lane]), y = fabs##math(b[lane]), quotient = trunc##math(x / y); \
                gvi_##type rest = fma##math(quotient < (last_odd) ? -quotient : (gvi_##type)NAN, y, x);     \
                rest = copysign##math(rest < 0 ? rest + y : rest, a[lane]);                                 \
                bool opposes = (rest != 0) & (copysign##math(1, rest) != copysign##math(1, b[lane]));       \
                results[lane] = GVI_OP_##name == GVI_OP_fmod                                                \
                                    ? rest                                                                  \
                                    : copysign##math(opposes ? rest + b[lane] : rest, b[lane]);             \
            }                                                                                               \
            int missing = 0;                                                                                \
            _Pragma("omp simd reduction(| : missing)") for (int lane = 0; lane < GVI_GROUP; lane++)         \
                missing |= results[lane] != results[lane];                                                  \
            for (int lane = 0; missing && lane < GVI_GROUP; lane++)                                         \
                if (isnan(results[lane])) results[lane] = gvi_##name##_##type(a[lane], b[lane]);            \
            memcpy((char *)out + group * sizeof results, results, sizeof results);                          \
        }                                                                                                   \
    }
#define EACH_FLOAT(X, name) X(name, f32, f, 0x1p24F) X(name, f64, , 0x1p53)

#else
#define EACH_FLOAT(X, name)
#endif

EACH_FLOAT(DEFINE_FLOAT, remainder)
EACH_FLOAT(DEFINE_FLOAT, fmod)

enum {
    TYPE_i32 = GV_I32,
    TYPE_u32 = GV_U32,
    TYPE_i64 = GV_I64,
    TYPE_u64 = GV_U64,
    TYPE_f32 = GV_F32,
    TYPE_f64 = GV_F64
};
#define ADD(name, type, ...) loops->apply[GVI_OP_##name][TYPE_##type] = name##_##type;

void GVI_JOIN(gvi_add_division_loops_, GVI_ISA)(gvi_loops *loops) {
    EACH_INTEGER(ADD, floor_divide)
    EACH_INTEGER(ADD, remainder)
    EACH_INTEGER(ADD, fmod)
    EACH_FLOAT(ADD, remainder)
    EACH_FLOAT(ADD, fmod)
}
