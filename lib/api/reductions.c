/* The public reductions. */
#include "api/checks.h"
#include "api/named.h"
#include "base/float_mode.h"
#include "ir/named_programs.h"
#include "runtime/sync.h"

typedef struct {
    gvi_value value;
    gv_dtype type;
} outcome;

/* Broadcasting is left out, since a column and a row would give a sum that hardly anyone means. */
static gv_status check_shapes(const gvi_bound *a, const gvi_bound *b, const gvi_bound *longer) {
    const gvi_view *one = &a->vec->view, *other = &b->vec->view;
    if (one->layout.rank <= 1 && other->layout.rank <= 1) return gvi_check_input_shape(b, longer);
    if (one->length == 1 || other->length == 1 || gvi_same_shape(&one->layout, &other->layout)) return GV_OK;
    return gvi_fail(
        GV_ERR_LENGTH,
        "%s has shape %s, but %s has shape %s; they need one shape, unless one has a single element", b->name,
        gvi_format_shape(&other->layout).text, a->name, gvi_format_shape(&one->layout).text);
}

GVI_RARE static gv_status check_complex(gvi_statistic statistic, const gvi_bound *x) {
#define NAME(name) #name,
    static const char *const names[] = {GVI_STATISTICS(NAME)};
    if (gvi_compares(statistic)) return gvi_check_domain(x, GVI_DOMAIN_ANY, names[statistic]);
    if (!gvi_gives_complex(statistic)) return GV_OK;
    return gvi_fail(
        GV_ERR_TYPE,
        "%s is %s, and a double would drop the result's imaginary part; use gv_real or gv_abs first, or "
        "give GV_EVAL(\"s = %s(...)\") the address of a complex number",
        x->name, gvi_name_of(x->vec->view.dtype), names[statistic]);
}

static gv_status reduce(outcome *found, gvi_statistic statistic, gvi_bound a, gvi_bound b,
                        double correction) {
    GVI_TRY(gvi_require(a.vec, a.name));
    GVI_TRY(gvi_require(b.vec, b.name));
    gvi_bound bound[] = {{NULL, "result"}, a, b};
    const gvi_bound *longer = a.vec->view.length == 1 ? &b : &a;
    GVI_TRY(gvi_check_dtype(&b, a.vec->view.dtype, &a));
    if (gvi_is_complex(a.vec->view.dtype)) GVI_TRY(check_complex(statistic, &a));
    GVI_TRY(a.vec == b.vec ? GV_OK : check_shapes(&a, &b, longer));
    GVI_TRY(gvi_check_one_device(bound, 3, &a));
    gvi_value results[3];
    gvi_call call = {
        .length = longer->vec->view.length, .arguments = &(gvi_value){.f64 = correction}, .results = results};
    GVI_TRY(gvi_statistic_program(&call.program, statistic, a.vec->view.dtype));
    GVI_TRY(gvi_submit(a.vec->stream, &call, bound, GVI_MAY_BE_HELD));
    *found = (outcome){results[0], call.program->variables[0].dtype};
    return GV_OK;
}

static gv_status to_double(double *result, gvi_statistic statistic, gvi_bound a, gvi_bound b,
                           double correction) {
    outcome found;
    GVI_TRY(gvi_require(result, "result"));
    GVI_TRY(reduce(&found, statistic, a, b, correction));
    gvi_float_mode callers = gvi_enter_float_mode();
    *result = gvi_evaluate(GVI_OP_to_f64, found.type, &found.value).f64;
    gvi_leave_float_mode(callers);
    return gvi_report_bad_index(a.vec->stream);
}

static gv_status to_index(size_t *index, gvi_statistic statistic, gvi_bound x) {
    outcome found;
    GVI_TRY(gvi_require(index, "index"));
    GVI_TRY(reduce(&found, statistic, x, x, 0));
    *index = (size_t)found.value.u64;
    return gvi_report_bad_index(x.vec->stream);
}

static gv_status to_truth(int *result, gvi_statistic statistic, gvi_bound x) {
    outcome found;
    GVI_TRY(gvi_require(result, "result"));
    GVI_TRY(reduce(&found, statistic, x, x, 0));
    *result = found.value.i32;
    return gvi_report_bad_index(x.vec->stream);
}

#define BOUND(vec) ((gvi_bound){vec, #vec})
#define TO_DOUBLE(name, a, b, correction) \
    GVI_TRACED(to_double(result, GVI_STATISTIC_##name, BOUND(a), BOUND(b), correction))

gv_status gv_sum(double *result, const gv_vec *x) {
    return TO_DOUBLE(sum, x, x, 0);
}

gv_status gv_prod(double *result, const gv_vec *x) {
    return TO_DOUBLE(prod, x, x, 0);
}

gv_status gv_dot(double *result, const gv_vec *a, const gv_vec *b) {
    return TO_DOUBLE(dot, a, b, 0);
}

gv_status gv_mean(double *result, const gv_vec *x) {
    return TO_DOUBLE(mean, x, x, 0);
}

gv_status gv_norm(double *result, const gv_vec *x) {
    return TO_DOUBLE(norm, x, x, 0);
}

gv_status gv_var(double *result, const gv_vec *x, double correction) {
    return TO_DOUBLE(var, x, x, correction);
}

gv_status gv_std(double *result, const gv_vec *x, double correction) {
    return TO_DOUBLE(std, x, x, correction);
}

gv_status gv_min(double *result, const gv_vec *x) {
    return TO_DOUBLE(min, x, x, 0);
}

gv_status gv_max(double *result, const gv_vec *x) {
    return TO_DOUBLE(max, x, x, 0);
}

gv_status gv_argmin(size_t *index, const gv_vec *x) {
    return GVI_TRACED(to_index(index, GVI_STATISTIC_argmin, BOUND(x)));
}

gv_status gv_argmax(size_t *index, const gv_vec *x) {
    return GVI_TRACED(to_index(index, GVI_STATISTIC_argmax, BOUND(x)));
}

gv_status gv_any(int *result, const gv_vec *x) {
    return GVI_TRACED(to_truth(result, GVI_STATISTIC_any, BOUND(x)));
}

gv_status gv_all(int *result, const gv_vec *x) {
    return GVI_TRACED(to_truth(result, GVI_STATISTIC_all, BOUND(x)));
}
