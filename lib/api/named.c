#include "api/named.h"

#include <math.h>
#include <string.h>

#include "api/checks.h"
#include "base/float_mode.h"
#include "ir/named_programs.h"
#include "runtime/elementwise.h"
#include "runtime/sync.h"

__attribute__((noinline)) static gv_status check_broadcast(const gvi_bound *input, const gvi_bound *out) {
    gvi_layout layout = input->vec->view.layout;
    if (gvi_broadcast_to(&layout, &out->vec->view.layout)) return GV_OK;
    return gvi_fail(GV_ERR_LENGTH,
                    "%s has shape %s, but %s has shape %s; from the last axis back, an input needs the "
                    "output's lengths, or 1",
                    input->name, gvi_format_shape(&layout).text, out->name,
                    gvi_format_shape(&out->vec->view.layout).text);
}

gv_status gvi_check_input_shape(const gvi_bound *input, const gvi_bound *out) {
    if (input->vec->view.layout.rank > 1 || out->vec->view.layout.rank > 1)
        return check_broadcast(input, out);
    size_t have = input->vec->view.length, want = out->vec->view.length;
    if (have == want || have == 1) return GV_OK;
    return gvi_fail(GV_ERR_LENGTH,
                    "%s has %zu elements, but %s has %zu; an input needs the output's length, or 1",
                    input->name, have, out->name, want);
}

gv_status gvi_check_domain(const gvi_bound *vector, unsigned domain, const char *name) {
    gv_dtype dtype = vector->vec->view.dtype;
    if (gvi_dtype_in(dtype, domain)) return GV_OK;
    if (gvi_is_complex(dtype))
        return gvi_fail(GV_ERR_TYPE, "%s is %s, but %s takes real %s; use gv_real, gv_imag or gv_abs first",
                        vector->name, gvi_name_of(dtype), name,
                        domain == GVI_DOMAIN_BOOL ? "values" : gvi_describe_domain(domain));
    const char *hint = strcmp(name, "div") == 0 && dtype != GV_BOOL ? ", or use gv_floor_divide" : "";
    return gvi_fail(GV_ERR_TYPE, "%s is %s, but %s takes %s; convert it to %s with gv_copy%s", vector->name,
                    gvi_name_of(dtype), name, gvi_describe_domain(domain),
                    gvi_name_of(gvi_nearest_in_domain(dtype, domain)), hint);
}

gv_status gvi_check_scalar(double value, const char *name, gv_dtype dtype) {
    if (gvi_dtype_in(dtype, GVI_DOMAIN_FLOAT | GVI_DOMAIN_COMPLEX)) return GV_OK;
    gvi_float_mode callers = gvi_enter_float_mode();
    volatile bool fits = fabs(value) < 0x1p64 && value == trunc(value) &&
                         gvi_integer_fits(dtype, value < 0, (uint64_t)fabs(value));
    gvi_leave_float_mode(callers);
    return fits ? GV_OK
                : gvi_fail(
                      GV_ERR_TYPE,
                      "%s is %.17g, which %s cannot hold exactly; convert the vectors to a dtype that can "
                      "with gv_copy",
                      name, value, gvi_name_of(dtype));
}

gv_status gvi_check_dtype(const gvi_bound *vector, gv_dtype wanted, const gvi_bound *leader) {
    gv_dtype dtype = vector->vec->view.dtype;
    if (dtype == wanted) return GV_OK;
    if (!leader)
        return gvi_fail(GV_ERR_TYPE, "%s is %s, but it must be %s", vector->name, gvi_name_of(dtype),
                        gvi_name_of(wanted));
    return gvi_fail(GV_ERR_TYPE, "%s is %s, but %s is %s; convert one with gv_copy", vector->name,
                    gvi_name_of(dtype), leader->name, gvi_name_of(wanted));
}

/* For the ops that take or make complex values. */
GVI_RARE static gv_status check_complex_op(gvi_op op, const gvi_bound *out, const gvi_bound *leader) {
    const gv_dtype dtype = leader->vec->view.dtype;
    if (op == GVI_OP_complex && dtype != GV_F32 && dtype != GV_F64)
        return gvi_fail(GV_ERR_TYPE, "%s is %s, but complex takes f32 or f64; convert it with gv_copy",
                        leader->name, gvi_name_of(dtype));
    if (op != GVI_OP_complex && !gvi_is_complex(dtype))
        return gvi_fail(GV_ERR_TYPE, "%s is %s, but %s takes c64 or c128; convert it with gv_copy",
                        leader->name, gvi_name_of(dtype), gvi_ops[op].name);
    const gv_dtype result = gvi_named_result(op, dtype);
    return result ? gvi_check_dtype(out, result, NULL)
                  : gvi_check_domain(leader, gvi_ops[op].domain, gvi_ops[op].name);
}

/* Whether the first input sets the dtype, since the result may have another. */
static bool input_leads(gvi_op op, const gv_vec *first) {
    return gvi_ops[op].result || op >= GVI_OP_COUNT ||
           (op == GVI_OP_abs && first && gvi_is_complex(first->view.dtype));
}

gv_status gvi_named_op(gvi_op op, gvi_bound out, const gvi_input *inputs) {
    const gvi_op_info *info = &gvi_ops[op];
    GVI_TRY(gvi_require_output(out));
    const gvi_bound *leader = input_leads(op, inputs[0].bound.vec) ? &inputs[0].bound : &out;
    GVI_TRY(gvi_require(leader->vec, leader->name));
    gv_dtype dtype = leader->vec->view.dtype;
    if (info->result) GVI_TRY(gvi_check_dtype(&out, GV_BOOL, NULL));

    gvi_bound bound[1 + GVI_MAX_ARITY] = {out};
    gvi_value arguments[GVI_MAX_ARITY];
    unsigned count = 1, scalars = 0;
    bool mixes_streams = false;
    for (int i = 0; i < info->arity; i++) {
        const gvi_input *input = &inputs[i];
        if (input->is_scalar) {
            GVI_TRY(gvi_check_scalar(input->scalar, input->bound.name,
                                     op == GVI_OP_positive ? dtype : gvi_compute_type(dtype)));
            arguments[i].f64 = input->scalar;
            scalars |= 1U << i;
            continue;
        }
        GVI_TRY(gvi_require(input->bound.vec, input->bound.name));
        const gv_dtype wanted = gvi_named_input(op, (unsigned)i, dtype);
        GVI_TRY(gvi_check_dtype(&input->bound, wanted, gvi_named_input(op, (unsigned)i, 0) ? NULL : leader));
        GVI_TRY(gvi_check_input_shape(&input->bound, &out));
        bound[count++] = input->bound;
        mixes_streams |= input->bound.vec->stream != out.vec->stream;
    }
    GVI_TRY(gvi_is_complex(dtype) || op >= GVI_OP_COUNT ? check_complex_op(op, &out, leader)
                                                        : gvi_check_domain(leader, info->domain, info->name));
    if (mixes_streams) GVI_TRY(gvi_check_one_device(bound, count, &out));
    gvi_call call = {.length = out.vec->view.length, .arguments = arguments};
    GVI_TRY(gvi_op_program(&call.program, op, dtype, scalars));
    GVI_TRY(gvi_submit_elementwise(&call, bound, count, GVI_MAY_BE_HELD));
    return call.on_host ? gvi_report_bad_index(out.vec->stream) : GV_OK;
}
