#include "language/calls.h"

#include "ir/convert.h"
#include "ir/statistics.h"

static gv_status call_index(gvi_typer *typer, gvi_site site, gvi_term *result) {
    if (typer->source->length == GVI_LENGTH_UNKNOWN)
        return gvi_fail_in(typer, site.offset, GV_ERR_LENGTH,
                           "%.*s needs a length, but no vector is bound; pass gv_arg_range",
                           GVI_SHOW(site.spelling));
    for (const gvi_binding *binding = typer->source->bindings;
         binding < typer->source->bindings + typer->source->binding_count; binding++)
        if (binding->kind == GVI_BINDS_VECTOR && binding->varying_axes != typer->source->varying_axes)
            return gvi_fail_in(typer, site.offset, GV_ERR_LENGTH,
                               "%.*s counts through one shape, but %s has shape %s and is broadcast to %s; "
                               "bind a vector of counters from gv_arange",
                               GVI_SHOW(site.spelling), binding->name, gvi_format_shape(binding->layout).text,
                               gvi_format_shape(typer->source->shape).text);
    bool is_alone = typer->source->length == GVI_LENGTH_ONE;
    *result =
        (gvi_term){is_alone ? gvi_constant(typer->graph, GV_I64, (gvi_value){0}) : gvi_index(typer->graph),
                   GV_I64, false, site.offset};
    return GV_OK;
}

static gv_status call_generator(gvi_typer *typer, gvi_site site, gvi_op op, gvi_term *args, unsigned count) {
    if (count == 1) GVI_TRY(call_index(typer, site, &args[1]));
    gvi_node_id nodes[GVI_MAX_ARITY] = {0};
    for (int i = 0; i < 2; i++) {
        if (gvi_is_float(args[i].dtype))
            return gvi_fail_in(typer, args[i].offset, GV_ERR_TYPE, "the %s of %.*s is an integer, not %s",
                               i ? "counter" : "seed", GVI_SHOW(site.spelling), gvi_name_of(args[i].dtype));
        nodes[i] = gvi_cast(typer->graph, args[i].node, GV_I64);
    }
    unsigned known = typer->graph->count;
    args[0] = (gvi_term){gvi_apply_on_device(typer->graph, op, nodes), (uint8_t)gvi_ops[op].result, false,
                         site.offset};
    if (args[0].node < known && !typer->graph->full)
        return gvi_fail_in(typer, site.offset, GV_ERR_SYNTAX,
                           "this draw repeats an earlier one, so it would give the same numbers; use another "
                           "seed, or keep the first in a temporary");
    return GV_OK;
}

/* A pass would meet each element of a broadcast value several times. */
static gv_status check_reduced_shape(gvi_typer *typer, gvi_site site, gvi_statistic statistic,
                                     const gvi_term *args) {
    bool is_dot = statistic == GVI_STATISTIC_dot;
    unsigned axes =
        gvi_node_of(typer, args[0])->varying_axes | (is_dot ? gvi_node_of(typer, args[1])->varying_axes : 0U);
    if (axes && is_dot && typer->source->is_multidimensional)
        return gvi_fail_in(typer, site.offset, GV_ERR_LENGTH,
                           "dot takes one axis, but the call's shape is %s, where NumPy's is a matrix "
                           "product; for all the products, write sum(a*b)",
                           gvi_format_shape(typer->source->shape).text);
    if (axes == 0 || axes == typer->source->varying_axes) return GV_OK;
    return gvi_fail_in(typer, site.offset, GV_ERR_UNSUPPORTED,
                       "the argument of %.*s has shape %s, but the call's vectors broadcast to %s; reduce it "
                       "in a call of its own",
                       GVI_SHOW(site.spelling), gvi_shape_along(typer, axes).text,
                       gvi_format_shape(typer->source->shape).text);
}

static gv_status call_statistic(gvi_typer *typer, gvi_site site, gvi_statistic statistic, gvi_term *args,
                                unsigned count) {
    bool is_extreme = statistic == GVI_STATISTIC_min || statistic == GVI_STATISTIC_max;
    if (is_extreme && count == 2)
        return gvi_type_op(typer, site, statistic == GVI_STATISTIC_min ? GVI_OP_minimum : GVI_OP_maximum,
                           args);
    GVI_TRY(check_reduced_shape(typer, site, statistic, args));
    gvi_node_id second = 0;
    if (statistic == GVI_STATISTIC_dot) {
        bool has_weak =
            args[0].weak || args[1].weak; /* which may be negative beside a narrow unsigned dtype */
        GVI_TRY(gvi_unify(typer, site, GVI_DOMAIN_ANY, args, 2));
        if (has_weak) args[0].dtype = (uint8_t)gvi_compute_type(args[0].dtype);
        second = args[1].node;
    } else if (statistic == GVI_STATISTIC_var || statistic == GVI_STATISTIC_std) {
        if (count == 2 && !gvi_node_of(typer, args[1])->on_host)
            return gvi_fail_in(typer, args[1].offset, GV_ERR_TYPE,
                               "the correction of %.*s must be a literal or a scalar",
                               GVI_SHOW(site.spelling));
        second = count == 2 ? gvi_cast(typer->graph, args[1].node, GV_F64)
                            : gvi_constant(typer->graph, GV_F64, (gvi_value){0});
    }
    args[0].node = gvi_build_statistic(typer->graph, statistic, args[0].dtype, args[0].node, second);
    args[0].offset = site.offset;
    if (is_extreme) return GV_OK;
    bool is_test = statistic == GVI_STATISTIC_any || statistic == GVI_STATISTIC_all;
    args[0].dtype = (uint8_t)(is_test ? GV_BOOL : gvi_type_of(typer->graph, args[0].node));
    args[0].weak = args[0].dtype == GV_F64;
    return GV_OK;
}

gv_status gvi_call_function(gvi_typer *typer, gvi_site site, gvi_function function, gvi_term *args,
                            unsigned count) {
    switch (function.kind) {
    case GVI_CALLS_OP: return gvi_type_op(typer, site, function.code, args);
    case GVI_CALLS_STATISTIC: return call_statistic(typer, site, function.code, args, count);
    case GVI_CALLS_GENERATOR: return call_generator(typer, site, function.code, args, count);
    case GVI_CALLS_INDEX: return call_index(typer, site, args);
    default:
        args[0] = (gvi_term){gvi_convert(typer->graph, args[0].node, function.code), (uint8_t)function.code,
                             false, site.offset};
        return GV_OK;
    }
}
