/* Elementwise loops, loads and stores, left to the compiler to vectorise. */
#include "cpu/loops.h"

#include "base/scalar/ops.h"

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
#define DEFINE_OP(name, arguments, domain, result, cost) \
    GVI_TYPES_##domain(DEFINE_FOR_TYPE, name, arguments, result)
GVI_OPS(DEFINE_OP)

#define DEFINE_MOVES(dtype, constant, name, c_type, wide, ...)                                           \
    static void load_##dtype(void *values, gvi_operand from, size_t count) {                             \
        gvi_##wide *restrict out = values;                                                               \
        const gvi_##dtype *restrict in = (const void *)from.data;                                        \
        if (from.stride == 1)                                                                            \
            for (size_t i = 0; i < count; i++) out[i] = gvi_widen_##dtype(in[i]);                        \
        else                                                                                             \
            for (size_t i = 0; i < count; i++) out[i] = gvi_widen_##dtype(in[(gvi_i64)i * from.stride]); \
    }                                                                                                    \
    static void store_##dtype(gvi_operand to, gvi_column values, size_t count) {                         \
        gvi_##dtype *out = (void *)to.data;                                                              \
        const gvi_##wide *in = (const void *)values.data;                                                \
        gvi_##dtype first = gvi_narrow_##dtype(in[0]);                                                   \
        if (to.stride == 1 && values.step == 0)                                                          \
            for (size_t i = 0; i < count; i++) out[i] = first;                                           \
        else if (to.stride == 1)                                                                         \
            for (size_t i = 0; i < count; i++) out[i] = gvi_narrow_##dtype(in[i]);                       \
        else                                                                                             \
            for (size_t i = 0; i < count; i++)                                                           \
                out[(gvi_i64)i * to.stride] = values.step ? gvi_narrow_##dtype(in[i]) : first;           \
    }
GVI_DTYPES(DEFINE_MOVES)

#define ADD_FOR_TYPE(type, constant, name) loops->apply[GVI_OP_##name][GV_##constant] = name##_##type;
#define ADD_OP(name, arguments, domain, ...) GVI_TYPES_##domain(ADD_FOR_TYPE, name)
#define ADD_MOVES(dtype, constant, ...)        \
    loops->load[GV_##constant] = load_##dtype; \
    loops->store[GV_##constant] = store_##dtype;

void GVI_JOIN(gvi_add_op_loops_, GVI_ISA)(gvi_loops *loops) {
    GVI_OPS(ADD_OP)
    GVI_DTYPES(ADD_MOVES)
}
