#include "language/scans.h"

#include "ir/convert.h"
#include "language/shapes.h"
#include "language/typing.h"

gv_dtype gvi_accumulated_dtype(gv_dtype dtype) {
    return gvi_is_float(gvi_part_dtype(dtype))        ? gvi_compute_type(dtype)
           : gvi_dtype_in(dtype, GVI_DOMAIN_UNSIGNED) ? GV_U64
                                                      : GV_I64;
}

gv_status gvi_call_scan(gvi_function_call *call) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *x = &call->args[0];
    int axis = 0;
    if (gvi_is_given(call, GVI_KEYWORD_axis))
        GVI_TRY(gvi_read_axis(call->typer, call->keywords[GVI_KEYWORD_axis], *x, false, &axis));
    else
        gvi_flatten(call->typer, x);
    gvi_scan_mode mode = call->code == GVI_FUNCTION_cummin    ? GVI_SCAN_MIN
                         : call->code == GVI_FUNCTION_cummax  ? GVI_SCAN_MAX
                         : call->code == GVI_FUNCTION_cumprod ? GVI_SCAN_PROD
                         : x->dtype == GV_BOOL                ? GVI_SCAN_COUNT
                                                              : GVI_SCAN_SUM;
    if (mode != GVI_SCAN_SUM) GVI_TRY(gvi_require_real(call->typer, call->site, *x));
    x->dtype = (uint8_t)gvi_accumulated_dtype(x->dtype);
    x->weak &= gvi_is_float(gvi_part_dtype(x->dtype));
    gv_dtype result = mode >= GVI_SCAN_MIN ? gvi_type_of(graph, x->node) : gvi_part_dtype(x->dtype);
    gvi_parts parts = gvi_parts_of(graph, x->node);
    for (unsigned i = 0; i < parts.count; i++)
        parts.at[i] = gvi_scan(graph, mode, parts.at[i], x->shape, axis, result);
    x->node = gvi_cast(graph, gvi_join_parts(graph, parts), x->dtype);
    return GV_OK;
}

gv_status gvi_call_compress(gvi_function_call *call) {
    gvi_typer *typer = call->typer;
    gvi_term *mask = &call->args[0], *x = &call->args[1];
    if (mask->dtype != GV_BOOL)
        return gvi_fail_in(typer, mask->offset, GV_ERR_TYPE,
                           "compress takes a bool mask first, not %s, as in compress(x > 0, x)",
                           gvi_name_of(mask->dtype));
    GVI_TRY(gvi_broadcast_terms(typer, call->site, call->args, 2));
    typer->mask = *mask;
    gvi_flatten(typer, mask);
    gvi_flatten(typer, x);
    typer->counted = gvi_count_mask(typer->graph, mask->node, mask->shape);
    call->args[0] = *x;
    call->args[0].kind = GVI_TERM_COMPRESSED;
    return GV_OK;
}
