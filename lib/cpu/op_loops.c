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

#define ADD_FOR_TYPE(type, constant, name) loops->apply[GVI_OP_##name][GV_##constant] = name##_##type;
#define ADD_OP(name, arguments, domain, ...) GVI_TYPES_##domain(ADD_FOR_TYPE, name)

void GVI_JOIN(gvi_add_op_loops_, GVI_ISA)(gvi_loops *loops) {
    GVI_OPS(ADD_OP)
}
