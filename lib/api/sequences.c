/* The public functions whose elements depend on their index alone. */
#include <float.h>
#include <math.h>

#include "api/checks.h"
#include "api/named.h"
#include "base/float_mode.h"
#include "ir/named_programs.h"

static gv_status check_output(const gv_vec *out, unsigned domain, const char *name) {
    GVI_TRY(gvi_require_output((gvi_bound){out, "out"}));
    return gvi_check_domain(&(gvi_bound){out, "out"}, domain, name);
}

static gv_status generate(gv_vec *out, gvi_sequence sequence, const gvi_value *arguments) {
    gvi_call call = {.length = out->view.length, .arguments = arguments};
    GVI_TRY(gvi_sequence_program(&call.program, sequence, out->view.dtype));
    return gvi_submit(out->stream, &call, &(gvi_bound){out, "out"}, GVI_MAY_BE_HELD);
}

static gv_status arange(gv_vec *out, double start, double step) {
    GVI_TRY(check_output(out, GVI_DOMAIN_NUMBER, "arange"));
    GVI_TRY(gvi_check_scalar(start, "start", out->view.dtype));
    if (!gvi_is_float(out->view.dtype)) GVI_TRY(gvi_check_scalar(step, "step", GV_I64));
    /* i * step may overflow where start + i * step does not. Halving numbers this large changes no bits. */
    const double large = 0x1p900;
    if (isgreater(fabs(start), large) && isgreater(fabs(step), large))
        return generate(out, GVI_SCALED_ARANGE,
                        (gvi_value[]){{.f64 = start / 2}, {.f64 = step / 2}, {.f64 = 2}});
    return generate(out, GVI_ARANGE, (gvi_value[]){{.f64 = start}, {.f64 = step}});
}

gv_status gv_arange(gv_vec *out, double start, double step) {
    return GVI_TRACED(arange(out, start, step));
}

static gv_status linspace(gv_vec *out, double start, double stop) {
    GVI_TRY(check_output(out, GVI_DOMAIN_FLOAT, "linspace"));
    if (out->view.length <= 1)
        return gvi_named_op(GVI_OP_positive, (gvi_bound){out, "out"},
                            (gvi_input[GVI_MAX_ARITY]){GVI_SCALAR_INPUT(start)});
    if (!isfinite(start) || !isfinite(stop))
        return gvi_fail(GV_ERR_INVALID, "start is %g and stop is %g, but both must be finite", start, stop);
    /* The distance may overflow, and a subnormal step has too few digits. Both are worked out at another
     * scale. */
    double gaps = (double)(out->view.length - 1), distance = fabs(stop - start);
    double unit = isinf(distance) ? 2 : distance != 0 && distance / gaps < DBL_MIN ? 0x1p-200 : 1;
    double first = start / unit, step = (stop / unit - first) / gaps;
    return generate(out, unit == 1 ? GVI_LINSPACE : GVI_SCALED_LINSPACE,
                    (gvi_value[]){{.f64 = first}, {.f64 = step}, {.f64 = unit}, {.f64 = stop}});
}

gv_status gv_linspace(gv_vec *out, double start, double stop) {
    gvi_float_mode callers = gvi_enter_float_mode();
    volatile double ends[] = {start, stop}; /* or the arithmetic could move ahead of the change of mode */
    gv_status status = GVI_TRACED(linspace(out, ends[0], ends[1]));
    gvi_leave_float_mode(callers);
    return status;
}

static gv_status draw(gv_vec *out, gvi_sequence sequence, uint64_t seed) {
    GVI_TRY(check_output(out, GVI_DOMAIN_FLOAT, sequence == GVI_NORMAL ? "normal" : "uniform"));
    return generate(out, sequence, &(gvi_value){.u64 = seed});
}

gv_status gv_uniform(gv_vec *out, uint64_t seed) {
    return GVI_TRACED(draw(out, GVI_UNIFORM, seed));
}

gv_status gv_normal(gv_vec *out, uint64_t seed) {
    return GVI_TRACED(draw(out, GVI_NORMAL, seed));
}
