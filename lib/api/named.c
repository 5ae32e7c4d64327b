#include "api/named.h"

#include "api/named_programs.h"

gv_status gvi_check_input_length(const gvi_bound *input, const gvi_bound *out) {
    size_t have = input->vec->view.length, want = out->vec->view.length;
    if (have == want || have == 1) return GV_OK;
    return gvi_fail(GV_ERR_LENGTH,
                    "%s has %zu elements, but %s has %zu; an input needs the output's length, or 1",
                    input->name, have, out->name, want);
}

static gv_status check_input(const gvi_bound *input, const gvi_bound *out) {
    GVI_TRY(gvi_require(input->vec, input->name));
    const gvi_view *have = &input->vec->view, *want = &out->vec->view;
    if (have->dtype != want->dtype)
        return gvi_fail(GV_ERR_TYPE, "%s is %s, but %s is %s; the vectors of this call need one dtype",
                        input->name, gvi_name_of(have->dtype), out->name, gvi_name_of(want->dtype));
    return gvi_check_input_length(input, out);
}

/* An op acts as if it had read its inputs first, so one that the output would run over is copied aside. */
static gv_status submit_around_overlaps(gvi_call *call, gvi_bound *bound, unsigned count) {
    const gv_vec *out = bound[0].vec;
    gv_vec *copies[1 + GVI_MAX_ARITY] = {NULL};
    gv_status status = GV_OK;
    for (unsigned i = 1; i < count && status == GV_OK; i++) {
        const gv_vec *input = bound[i].vec;
        if (gvi_compare_views(&out->view, &input->view) != GVI_OVERLAPPING) continue;
        gvi_call copy = {.length = input->view.length};
        status = gvi_vec_create(&copies[i], input->stream, input->view.dtype, input->view.length);
        if (status == GV_OK) status = gvi_op_program(&copy.program, GVI_OP_positive, input->view.dtype, 0);
        if (status == GV_OK)
            status = gvi_submit(input->stream, &copy, (gvi_bound[]){{copies[i], "a copy"}, bound[i]});
        bound[i].vec = copies[i];
    }
    if (status == GV_OK) status = gvi_submit(out->stream, call, bound);
    for (unsigned i = 1; i < count; i++)
        if (copies[i]) gv_vec_free(copies[i]);
    return status;
}

gv_status gvi_named_op(gvi_op op, gvi_bound out, const gvi_input *inputs) {
    GVI_TRY(gvi_require(out.vec, out.name));
    gvi_bound bound[1 + GVI_MAX_ARITY] = {out};
    gvi_value arguments[GVI_MAX_ARITY];
    unsigned count = 1, scalars = 0;
    for (int i = 0; i < gvi_ops[op].arity; i++) {
        if (inputs[i].is_scalar) {
            arguments[i].f64 = inputs[i].scalar;
            scalars |= 1U << i;
        } else {
            GVI_TRY(check_input(&inputs[i].bound, &out));
            bound[count++] = inputs[i].bound;
        }
    }
    gv_dtype dtype = out.vec->view.dtype;
    if (dtype != GV_F32 && dtype != GV_F64)
        return gvi_fail(GV_ERR_TYPE, "%s is %s, but this op takes f32 or f64", out.name, gvi_name_of(dtype));
    GVI_TRY(gvi_check_one_device(bound, count, &out));
    gvi_call call = {.length = out.vec->view.length, .arguments = arguments};
    GVI_TRY(gvi_op_program(&call.program, op, dtype, scalars));
    return submit_around_overlaps(&call, bound, count);
}

gv_status gvi_copy_on_device(gv_vec *out, const gv_vec *x) {
    return gvi_named_op(GVI_OP_positive, (gvi_bound){out, "out"},
                        (gvi_input[GVI_MAX_ARITY]){GVI_VECTOR_INPUT(x)});
}
