#include "language/functions.h"

#include "ir/convert.h"
#include "ir/statistics.h"

#define STATISTIC(name) {#name, {GVI_CALLS_STATISTIC, GVI_STATISTIC_##name, 1, 1}},
#define GENERATOR(name) {#name, {GVI_CALLS_GENERATOR, GVI_OP_##name, 1, 2}},
#define CAST(token, constant, name, ...) {name, {GVI_CALLS_CAST, GV_##constant, 1, 1}},
#define OP(name, arguments, ...) \
    {#name, {GVI_CALLS_OP, GVI_OP_##name, GVI_ARITY_##arguments, GVI_ARITY_##arguments}},
#define SYNONYM(name, op) {#name, {GVI_CALLS_OP, GVI_OP_##op, 2, 2}},

/* The first row with a name counts. */
static const struct {
    const char *name;
    gvi_function function;
} functions[] = {
    {"index", {GVI_CALLS_INDEX, 0, 0, 0}},
    {"dot", {GVI_CALLS_STATISTIC, GVI_STATISTIC_dot, 2, 2}},
    {"min", {GVI_CALLS_STATISTIC, GVI_STATISTIC_min, 1, 2}},
    {"max", {GVI_CALLS_STATISTIC, GVI_STATISTIC_max, 1, 2}},
    {"var", {GVI_CALLS_STATISTIC, GVI_STATISTIC_var, 1, 2}},
    {"std", {GVI_CALLS_STATISTIC, GVI_STATISTIC_std, 1, 2}},
    /* clang-format off */
    GVI_STATISTICS(STATISTIC) GVI_PUBLIC_OPS(OP) GVI_DTYPES(CAST)
    GENERATOR(uniform) GENERATOR(uniformf) GENERATOR(normal) GENERATOR(normalf)
    SYNONYM(subtract, sub) SYNONYM(multiply, mul) SYNONYM(divide, div) SYNONYM(scale, mul)
    /* clang-format on */
};

enum { FUNCTION_COUNT = sizeof functions / sizeof functions[0] };

/* Other languages' names that spelling alone would not lead from. */
static const char *const foreign_names[][2] = {
    {"ln", "log"},        {"power", "pow"},     {"fabs", "abs"},       {"absolute", "abs"},
    {"clamp", "clip"},    {"mod", "remainder"}, {"rint", "round"},     {"arcsin", "asin"},
    {"arccos", "acos"},   {"arctan", "atan"},   {"arctan2", "atan2"},  {"arcsinh", "asinh"},
    {"arccosh", "acosh"}, {"arctanh", "atanh"}, {"float", "f32"},      {"double", "f64"},
    {"int", "i32"},       {"float32", "f32"},   {"float64", "f64"},    {"rand", "uniform"},
    {"randn", "normal"},  {"average", "mean"},  {"arange", "index"},   {"gamma", "tgamma"},
    {"neg", "negative"},  {"expit", "sigmoid"}, {"linspace", "index"}, {"if", "where"},
    {"iif", "where"},     {"ifelse", "where"},  {"stdev", "std"},      {"ceiling", "ceil"}};

/* What the language leaves out. A near spelling, such as sqrt for sort, would be no help. */
static const char *const absent_names[] = {"sort", "sorted", "argsort", "median", "fft", "matmul"};

bool gvi_find_function(gvi_word name, gvi_function *function) {
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        if (functions[i].name[0] != name.start[0] || !gvi_word_is(name, functions[i].name)) continue;
        *function = functions[i].function;
        return true;
    }
    return false;
}

gv_status gvi_refuse_function(gvi_typer *typer, gvi_site site) {
    if (gvi_word_is_like(site.spelling, "pi"))
        return gvi_fail_in(typer, site.offset, GV_ERR_SYNTAX,
                           "there is no function '%.*s'; write pi, with no parentheses",
                           GVI_SHOW(site.spelling));
    for (size_t i = 0; i < sizeof absent_names / sizeof absent_names[0]; i++)
        if (gvi_word_is_like(site.spelling, absent_names[i]))
            return gvi_fail_in(typer, site.offset, GV_ERR_SYNTAX,
                               "there is no %s; expressions only work element by element, and reduce",
                               absent_names[i]);
    gvi_guess guess = {.wanted = site.spelling};
    gvi_word stem = site.spelling; /* sinf is C's sin for floats */
    stem.length -= stem.start[stem.length - 1] == 'f' && stem.length > 1;
    gvi_function unused;
    for (size_t i = 0; i < FUNCTION_COUNT; i++) gvi_consider(&guess, gvi_word_of(functions[i].name));
    if (gvi_find_function(stem, &unused)) guess.best = stem;
    for (size_t i = 0; i < sizeof foreign_names / sizeof foreign_names[0]; i++)
        if (gvi_word_is_like(stem, foreign_names[i][0]) ||
            gvi_word_is_like(site.spelling, foreign_names[i][0]))
            guess.best = gvi_word_of(foreign_names[i][1]);
    if (!guess.best.start)
        return gvi_fail_in(typer, site.offset, GV_ERR_SYNTAX, "there is no function '%.*s'",
                           GVI_SHOW(site.spelling));
    return gvi_fail_in(typer, site.offset, GV_ERR_SYNTAX, "there is no function '%.*s'; did you mean %.*s?",
                       GVI_SHOW(site.spelling), GVI_SHOW(guess.best));
}

static gv_status call_index(gvi_typer *typer, gvi_site site, gvi_term *result) {
    if (typer->source->length == GVI_LENGTH_UNKNOWN)
        return gvi_fail_in(typer, site.offset, GV_ERR_LENGTH,
                           "%.*s needs a length, but no vector is bound; pass gv_arg_range",
                           GVI_SHOW(site.spelling));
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

static gv_status call_statistic(gvi_typer *typer, gvi_site site, gvi_statistic statistic, gvi_term *args,
                                unsigned count) {
    bool is_extreme = statistic == GVI_STATISTIC_min || statistic == GVI_STATISTIC_max;
    if (is_extreme && count == 2)
        return gvi_type_op(typer, site, statistic == GVI_STATISTIC_min ? GVI_OP_minimum : GVI_OP_maximum,
                           args);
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
