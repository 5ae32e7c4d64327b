/* Loops over the math functions that spare a processor its slow paths. They change no result. */
#include "cpu/loops.h"

#include "scalar/ops.h"

#define FOR_EACH_LANE(type, result)                                                       \
    gvi_##type *results = out;                                                            \
    const gvi_column in = args[0];                                                        \
    for (size_t group = 0; group < groups; group++, results += GVI_GROUP) {               \
        const gvi_##type *lanes = (const void *)(in.data + group * in.step);              \
        GVI_EACH_LANE                                                                     \
        for (int lane = 0; lane < GVI_GROUP; lane++) results[lane] = result(lanes[lane]); \
    }

/* Some processors take a hundred times as long over a subnormal, whether it is an argument or a tiny one's
 * square. Below this, these ops give x itself, or what they give for 0. */
#define TINY(type) (sizeof(gvi_##type) == 4 ? (gvi_##type)0x1p-30 : (gvi_##type)0x1p-60)
#define GIVES_X(X) X(expm1) X(log1p) X(asin) X(atan) X(sinh) X(tanh) X(asinh) X(atanh)
#define GIVES_SAME_AS_0(X) X(exp) X(exp2) X(cospi) X(acos) X(cosh) X(erfc) X(normcdf) X(sigmoid) X(softplus)

/* A mask clears the argument, since a compiler would see through a choice. */
#define DEFINE_FOR_TYPE(type, bits, name, gives_x)                                                   \
    GVI_INLINE gvi_##type guarded_##name##_##type(gvi_##type x) {                                    \
        const bits kept = 0 - (bits) !(gvi_magnitude_##type(x) < TINY(type));                        \
        gvi_##type result = gvi_##name##_##type(gvi_from_bits_##type(gvi_bits_of_##type(x) & kept)); \
        return (gives_x) && !kept ? x : result;                                                      \
    }                                                                                                \
    static void name##_##type(void *out, const gvi_column *args, size_t groups) {                    \
        FOR_EACH_LANE(type, guarded_##name##_##type)                                                 \
    }
#define DEFINE_GIVING_X(name) \
    DEFINE_FOR_TYPE(f32, gvi_u32, name, true) DEFINE_FOR_TYPE(f64, gvi_u64, name, true)
#define DEFINE_AS_FOR_0(name) \
    DEFINE_FOR_TYPE(f32, gvi_u32, name, false) DEFINE_FOR_TYPE(f64, gvi_u64, name, false)
GIVES_X(DEFINE_GIVING_X)
GIVES_SAME_AS_0(DEFINE_AS_FOR_0)
DEFINE_GIVING_X(moderate_sin)
DEFINE_AS_FOR_0(moderate_cos)
DEFINE_GIVING_X(moderate_tan)

/* A large angle takes a call, which no loop can vectorise. */
#define DEFINE_TRIGONOMETRY(type, name)                                           \
    static void name##_##type(void *out, const gvi_column *args, size_t groups) { \
        const gvi_##type *angles = (const void *)args[0].data;                    \
        gvi_i32 has_large = 0;                                                    \
        for (size_t i = 0; i < (args[0].step ? groups : 1) * GVI_GROUP; i++)      \
            has_large |= gvi_is_large_angle_##type(angles[i]);                    \
        if (has_large) {                                                          \
            FOR_EACH_LANE(type, gvi_##name##_##type)                              \
        } else {                                                                  \
            moderate_##name##_##type(out, args, groups);                          \
        }                                                                         \
    }
#define TRIGONOMETRY(X) X(sin) X(cos) X(tan)
#define DEFINE_BOTH(name) DEFINE_TRIGONOMETRY(f32, name) DEFINE_TRIGONOMETRY(f64, name)
TRIGONOMETRY(DEFINE_BOTH)

#define ADD(name)                                     \
    loops->apply[GVI_OP_##name][GV_F32] = name##_f32; \
    loops->apply[GVI_OP_##name][GV_F64] = name##_f64;
#define ADD_NATIVE(name) loops->apply[GVI_OP_native_##name][GV_F32] = name##_f32;

void GVI_JOIN(gvi_add_math_loops_, GVI_ISA)(gvi_loops *loops) {
    GIVES_X(ADD)
    GIVES_SAME_AS_0(ADD)
    TRIGONOMETRY(ADD)
    ADD_NATIVE(exp)
    ADD_NATIVE(sin)
    ADD_NATIVE(cos)
    ADD_NATIVE(tanh)
}
