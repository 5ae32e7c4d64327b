/* Elementwise loops, left to the compiler to vectorise. */
#include "cpu/loops.h"

#include "scalar/ops.h"

#define LANE(type, column) ((const GVI_JOIN(gvi_, type) *)(const void *)in[column].data)[lane]

#define DEFINE_FOR_TYPE(type, constant, name, arguments, result)                                    \
    static void name##_##type(void *out, const gvi_column *args, size_t groups) {                   \
        GVI_JOIN(gvi_, GVI_RESULT_##result(type)) *results = out;                                   \
        gvi_column in[GVI_MAX_ARITY];                                                               \
        for (int i = 0; i < GVI_ARITY_##arguments; i++) in[i] = args[i];                            \
        for (; groups > 0; groups--, results += GVI_GROUP) {                                        \
            GVI_EACH_LANE                                                                           \
            for (int lane = 0; lane < GVI_GROUP; lane++)                                            \
                results[lane] =                                                                     \
                    GVI_CALL_##arguments(gvi_##name##_##type, LANE(GVI_FIRST_##arguments(type), 0), \
                                         LANE(type, 1), LANE(type, 2), LANE(type, 3));              \
            for (int i = 0; i < GVI_ARITY_##arguments; i++) in[i].data += in[i].step;               \
        }                                                                                           \
    }
#define DEFINE_OP(name, arguments, domain, result, ...) \
    GVI_TYPES_##domain(DEFINE_FOR_TYPE, name, arguments, result)
GVI_OPS(DEFINE_OP)

#define PAIR_ADD(a, b) ((a) + (b))
#define PAIR_MUL(a, b) ((a) * (b))
#define PAIR_SUB(a, b) ((a) - (b))
#define PAIR_SUB_FROM(a, b) ((b) - (a))
#define PAIR_WIDEN(a, b) (gvi_f64) LANE(f32, 0)
#define AFTER(X, type, first) \
    X(type, first, ADD) X(type, first, MUL) X(type, first, SUB) X(type, first, SUB_FROM)
#define PAIRS(X, type) AFTER(X, type, ADD) AFTER(X, type, MUL) AFTER(X, type, SUB)

#define DEFINE_PAIR(type, first, second)                                                                  \
    static void first##_##second##_##type(void *out, const gvi_column *args, size_t groups) {             \
        gvi_##type *results = out;                                                                        \
        gvi_column in[] = {args[0], args[1], args[2]};                                                    \
        for (; groups > 0; groups--, results += GVI_GROUP) {                                              \
            GVI_EACH_LANE                                                                                 \
            for (int lane = 0; lane < GVI_GROUP; lane++)                                                  \
                results[lane] = PAIR_##second(PAIR_##first(LANE(type, 0), LANE(type, 1)), LANE(type, 2)); \
            for (int i = 0; i < 3; i++) in[i].data += in[i].step;                                         \
        }                                                                                                 \
    }
PAIRS(DEFINE_PAIR, f32)
PAIRS(DEFINE_PAIR, f64)
AFTER(DEFINE_PAIR, f64, WIDEN)

#define ADD_PAIR(type, first, second) \
    loops->pairs[sizeof(gvi_##type) == 8][GVI_PAIR_##first][GVI_PAIR_##second] = first##_##second##_##type;
#define ADD_FOR_TYPE(type, constant, name) loops->apply[GVI_OP_##name][GV_##constant] = name##_##type;
#define ADD_OP(name, arguments, domain, ...) GVI_TYPES_##domain(ADD_FOR_TYPE, name)

void GVI_JOIN(gvi_add_op_loops_, GVI_ISA)(gvi_loops *loops) {
    GVI_OPS(ADD_OP)
    PAIRS(ADD_PAIR, f32)
    PAIRS(ADD_PAIR, f64)
    AFTER(ADD_PAIR, f64, WIDEN)
}
