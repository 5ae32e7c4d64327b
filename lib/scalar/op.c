#include "scalar/op.h"

#include <math.h>

#include "scalar/ops.h"

#define GV_SAME 0
#define INFO(name, arguments, domain, result, cost) \
    {#name, GVI_ARITY_##arguments, GVI_DOMAIN_##domain, GV_##result, GVI_COST_##cost},
#define COMPLEX_INFO(name, arguments) \
    {#name, GVI_ARITY_##arguments, GVI_DOMAIN_FLOAT, GV_SAME, GVI_COST_CHEAP},
const gvi_op_info gvi_ops[GVI_OP_END] = {GVI_OPS(INFO) GVI_COMPLEX_OPS(COMPLEX_INFO)};

#define REDUCTION_INFO(name, arguments, domain, combiner, result) \
    {#name, GVI_COMBINER_##combiner, GV_##result},
const gvi_reduction_info gvi_reductions[GVI_REDUCTION_COUNT] = {GVI_REDUCTIONS(REDUCTION_INFO)};

/* A new float dtype does not compile until it has these. */
#define FORMS_f16 GVI_OP_nextafter_f16, GVI_OP_uniform_f16, GVI_OP_normalf
#define FORMS_bf16 GVI_OP_nextafter_bf16, GVI_OP_uniform_bf16, GVI_OP_normalf
#define FORMS_f8e4m3 GVI_OP_nextafter_f8e4m3, GVI_OP_uniform_f8e4m3, GVI_OP_normalf
#define FORMS_f8e5m2 GVI_OP_nextafter_f8e5m2, GVI_OP_uniform_f8e5m2, GVI_OP_normalf
#define FORMS_f32 GVI_OP_nextafter, GVI_OP_uniformf, GVI_OP_normalf
#define FORMS_f64 GVI_OP_nextafter, GVI_OP_uniform, GVI_OP_normal
#define FORMS(token, constant, name, c_type, wide, compute, kind, ...) \
    GVI_IF_IN(FLOAT, kind)([GV_##constant] = {FORMS_##token}, )

static const struct { gvi_op nextafter, uniform, normal; } float_forms[GVI_DTYPE_END] = {GVI_DTYPES(FORMS)};

gvi_op gvi_op_for_dtype(gvi_op op, gv_dtype dtype) {
    if (op == GVI_OP_bitwise_invert && dtype == GV_BOOL) return GVI_OP_logical_not;
    if (!gvi_is_float(dtype)) return op;
    return op == GVI_OP_nextafter ? float_forms[dtype].nextafter
           : op == GVI_OP_uniform ? float_forms[dtype].uniform
           : op == GVI_OP_normal  ? float_forms[dtype].normal
                                  : op;
}

#define DEFINE_FOR_TYPE(type, constant, name, arguments, result)                                         \
    static gvi_value evaluate_##name##_##type(const gvi_value *args) {                                   \
        gvi_value value = {0};                                                                           \
        value.GVI_RESULT_##result(type) =                                                                \
            GVI_CALL_##arguments(gvi_##name##_##type, args[0].GVI_FIRST_##arguments(type), args[1].type, \
                                 args[2].type, args[3].type);                                            \
        return value;                                                                                    \
    }
#define DEFINE(name, arguments, domain, result, ...) \
    GVI_TYPES_##domain(DEFINE_FOR_TYPE, name, arguments, result)
GVI_OPS(DEFINE)

#define LIST_FOR_TYPE(type, constant, name) [GVI_OP_##name][GV_##constant] = evaluate_##name##_##type,
#define LIST(name, arguments, domain, ...) GVI_TYPES_##domain(LIST_FOR_TYPE, name)
static gvi_value (*const evaluators[GVI_OP_COUNT][GVI_DTYPE_END])(const gvi_value *) = {GVI_OPS(LIST)};

gvi_value gvi_evaluate(gvi_op op, gv_dtype type, const gvi_value *args) {
    return evaluators[op][type](args);
}
