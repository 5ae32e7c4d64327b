#include "language/calls.h"

#include "ir/convert.h"
#include "language/bitcast.h"
#include "language/creation.h"
#include "language/index_arrays.h"
#include "language/manipulation.h"
#include "language/reductions.h"
#include "language/scans.h"
#include "language/segments.h"
#include "language/typing.h"

static gv_status sort_arguments(gvi_function_call *call, gvi_function function, const gvi_term *terms,
                                unsigned count) {
    for (unsigned i = 0; i < GVI_MAX_ARITY; i++) call->args[i].kind = GVI_TERM_NONE;
    for (unsigned i = 0; i < GVI_KEYWORD_END; i++) call->keywords[i].kind = GVI_TERM_NONE;
    for (const gvi_term *term = terms; term < terms + count; term++) {
        if (term->keyword)
            call->keywords[term->keyword] = *term;
        else
            call->args[call->count++] = *term;
        if (!term->keyword && call->count != function.tuple_at)
            GVI_TRY(gvi_require_value(call->typer, *term));
    }
    return GV_OK;
}

#define HANDLER(name, handler, ...) [GVI_FUNCTION_##name] = gvi_call_##handler,
static gv_status (*const array_functions[])(gvi_function_call *) = {GVI_ARRAY_FUNCTIONS(HANDLER)};

static gv_status call_by_kind(gvi_function_call *call, gvi_function function) {
    gvi_term *x = &call->args[0];
    switch (function.kind) {
    case GVI_CALLS_OP: return gvi_type_op(call->typer, call->site, call->code, call->args);
    case GVI_CALLS_STATISTIC: return gvi_call_statistic(call);
    case GVI_CALLS_GENERATOR: return gvi_call_generator(call);
    case GVI_CALLS_ARRAY_FUNCTION: return array_functions[call->code](call);
    default:
        GVI_TRY(gvi_keep_imaginary_part(call->typer, *x, call->code));
        x->node = gvi_convert(call->typer->graph, x->node, call->code);
        x->dtype = (uint8_t)call->code;
        x->weak = false;
        return GV_OK;
    }
}

gv_status gvi_call_function(gvi_typer *typer, gvi_site site, gvi_function function, gvi_term *args,
                            unsigned count) {
    gvi_function_call call = {typer, site, .code = function.code};
    GVI_TRY(sort_arguments(&call, function, args, count));
    GVI_TRY(call_by_kind(&call, function));
    uint32_t offset = count ? GVI_MIN(args[0].offset, site.offset) : site.offset; /* x.T starts at x */
    args[0] = call.args[0];
    args[0].offset = offset;
    return GV_OK;
}
