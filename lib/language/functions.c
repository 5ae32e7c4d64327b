#include "language/functions.h"

#include <stdio.h>

#include "ir/statistics.h"

#define ALONG_AXES (GVI_TAKES(axis) | GVI_TAKES(keepdims))
#define REDUCTION(name, least, most, keywords) \
    {#name, {GVI_CALLS_STATISTIC, GVI_STATISTIC_##name, least, most, ALONG_AXES | (keywords), 0}},
#define STATISTIC(name) REDUCTION(name, 1, 1, 0)
#define ARRAY_FUNCTION(name, handler, ...) \
    {#name, {GVI_CALLS_ARRAY_FUNCTION, GVI_FUNCTION_##name, __VA_ARGS__}},
#define GENERATOR(name) {#name, {GVI_CALLS_GENERATOR, GVI_OP_##name, 1, 2, 0, 0}},
#define CAST(token, constant, name, ...) {name, {GVI_CALLS_CAST, GV_##constant, 1, 1, 0, 0}},
#define COMPLEX_CAST(token, constant, ...) CAST(token, constant, #token, 0)
#define OP_TAKING(name, arguments) \
    {#name, {GVI_CALLS_OP, GVI_OP_##name, GVI_ARITY_##arguments, GVI_ARITY_##arguments, 0, 0}},
#define OP(name, arguments, ...) OP_TAKING(name, arguments)
#define SYNONYM(name, op) {#name, {GVI_CALLS_OP, GVI_OP_##op, 2, 2, 0, 0}},

/* The first row with a name counts. */
static const struct {
    const char *name;
    gvi_function function;
} functions[] = {
    /* clang-format off */
    REDUCTION(sum, 1, 1, GVI_TAKES(dtype)) REDUCTION(mean, 1, 1, GVI_TAKES(dtype)) REDUCTION(dot, 2, 2, GVI_TAKES(dtype))
    REDUCTION(min, 1, 2, 0) REDUCTION(max, 1, 2, 0)
    REDUCTION(var, 1, 2, GVI_TAKES(correction)) REDUCTION(std, 1, 2, GVI_TAKES(correction))
    GVI_STATISTICS(STATISTIC) GVI_PUBLIC_OPS(OP) GVI_COMPLEX_OPS(OP_TAKING) OP_TAKING(ldexp, BINARY)
    GVI_ALL_DTYPES(CAST, COMPLEX_CAST) GVI_ARRAY_FUNCTIONS(ARRAY_FUNCTION)
    GENERATOR(uniform) GENERATOR(uniformf) GENERATOR(normal) GENERATOR(normalf)
    SYNONYM(subtract, sub) SYNONYM(multiply, mul) SYNONYM(divide, div) SYNONYM(scale, mul)
    /* clang-format on */
};

enum { FUNCTION_COUNT = sizeof functions / sizeof functions[0] };

/* Other languages' names that spelling alone would not lead from. */
static const char *const foreign_names[][2] = {{"ln", "log"},
                                               {"power", "pow"},
                                               {"fabs", "abs"},
                                               {"absolute", "abs"},
                                               {"clamp", "clip"},
                                               {"mod", "remainder"},
                                               {"rint", "round"},
                                               {"arcsin", "asin"},
                                               {"arccos", "acos"},
                                               {"arctan", "atan"},
                                               {"arctan2", "atan2"},
                                               {"arcsinh", "asinh"},
                                               {"arccosh", "acosh"},
                                               {"arctanh", "atanh"},
                                               {"float", "f32"},
                                               {"double", "f64"},
                                               {"int", "i32"},
                                               {"float32", "f32"},
                                               {"float64", "f64"},
                                               {"rand", "uniform"},
                                               {"randn", "normal"},
                                               {"average", "mean"},
                                               {"concatenate", "concat"},
                                               {"cat", "concat"},
                                               {"permute", "transpose"},
                                               {"len", "size"},
                                               {"gather", "take"},
                                               {"scatter_add", "segment_sum"},
                                               {"cumulative_sum", "cumsum"},
                                               {"scan", "cumsum"},
                                               {"histc", "histogram"},
                                               {"extract", "compress"},
                                               {"filter", "compress"},
                                               {"masked_select", "compress"},
                                               {"gamma", "tgamma"},
                                               {"neg", "negative"},
                                               {"expit", "sigmoid"},
                                               {"if", "where"},
                                               {"iif", "where"},
                                               {"ifelse", "where"},
                                               {"stdev", "std"},
                                               {"ceiling", "ceil"},
                                               {"conjugate", "conj"},
                                               {"arg", "angle"},
                                               {"phase", "angle"},
                                               {"complex64", "c64"},
                                               {"complex128", "c128"},
                                               {"ndtri", "normcdfinv"},
                                               {"scalbn", "ldexp"},
                                               {"view", "bitcast"}};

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

#define KEYWORD_NAME(name) [GVI_KEYWORD_##name] = #name,
static const char *const keyword_names[] = {GVI_KEYWORDS(KEYWORD_NAME)};

gvi_keyword gvi_find_keyword(gvi_word name) {
    for (gvi_keyword keyword = GVI_NO_KEYWORD + 1; keyword < GVI_KEYWORD_END; keyword++)
        if (gvi_word_is(name, keyword_names[keyword])) return keyword;
    return gvi_word_is(name, "ddof") ? GVI_KEYWORD_correction : GVI_NO_KEYWORD;
}

gv_status gvi_refuse_keyword(const char *text, gvi_site function_site, gvi_function function, gvi_site site) {
    char taken[64] = "";
    for (int keyword = GVI_NO_KEYWORD + 1, used = 0; keyword < GVI_KEYWORD_END; keyword++)
        if (function.keywords >> keyword & 1)
            used += snprintf(taken + used, sizeof taken - (size_t)used, "%s%s=", used ? " " : ", only ",
                             keyword_names[keyword]);
    return gvi_fail_at(text, site.offset, GV_ERR_SYNTAX, "%.*s takes no %.*s=%s",
                       GVI_SHOW(function_site.spelling), GVI_SHOW(site.spelling), taken);
}

gv_status gvi_refuse_function(const char *text, gvi_site site, gvi_guess guess, bool is_in_function) {
    if (gvi_word_is_like(site.spelling, "pi"))
        return gvi_fail_at(text, site.offset, GV_ERR_SYNTAX,
                           "there is no function '%.*s'; write pi, with no parentheses",
                           GVI_SHOW(site.spelling));
    if (gvi_word_is_like(site.spelling, "linspace"))
        return gvi_fail_at(text, site.offset, GV_ERR_SYNTAX,
                           "there is no linspace; write start + step * arange(n)");
    for (size_t i = 0; i < sizeof absent_names / sizeof absent_names[0]; i++)
        if (gvi_word_is_like(site.spelling, absent_names[i]))
            return gvi_fail_at(
                text, site.offset, GV_ERR_SYNTAX,
                "there is no %s; expressions only work element by element, reduce, index and scan",
                absent_names[i]);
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
        return gvi_fail_at(text, site.offset, GV_ERR_SYNTAX, "there is no function '%.*s'%s",
                           GVI_SHOW(site.spelling),
                           is_in_function ? "; a function sees only those before it" : "");
    return gvi_fail_at(text, site.offset, GV_ERR_SYNTAX, "there is no function '%.*s'; did you mean %.*s?",
                       GVI_SHOW(site.spelling), GVI_SHOW(guess.best));
}
