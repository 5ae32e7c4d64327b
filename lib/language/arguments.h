/* The arguments of one call of a built-in function. */
#ifndef GVI_LANGUAGE_ARGUMENTS_H
#define GVI_LANGUAGE_ARGUMENTS_H

#include "language/functions.h"
#include "language/term.h"

/* Whatever was not given is None. The result replaces args[0]. */
typedef struct {
    gvi_typer *typer;
    gvi_site site;
    unsigned code, count;
    gvi_term args[GVI_MAX_ARITY], keywords[GVI_KEYWORD_END];
} gvi_function_call;

static inline bool gvi_is_given(const gvi_function_call *call, gvi_keyword keyword) {
    return call->keywords[keyword].kind != GVI_TERM_NONE;
}

/* The caret goes under the function's name, which starts the message. */
#define gvi_fail_call(call, status, format, ...)                                                             \
    gvi_fail_in((call)->typer, (call)->site.offset, status, "%.*s " format, GVI_SHOW((call)->site.spelling), \
                __VA_ARGS__)

#endif
