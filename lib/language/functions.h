/* The built-in functions. They have a namespace of their own. */
#ifndef GVI_LANGUAGE_FUNCTIONS_H
#define GVI_LANGUAGE_FUNCTIONS_H

#include "language/diagnostics.h"

#define GVI_KEYWORDS(X) X(axis) X(keepdims) X(dtype) X(correction) X(fill) X(weights)

#define GVI_KEYWORD_CONSTANT(name) GVI_KEYWORD_##name,
typedef enum { GVI_NO_KEYWORD, GVI_KEYWORDS(GVI_KEYWORD_CONSTANT) GVI_KEYWORD_END } gvi_keyword;

#define GVI_TAKES(name) (1U << GVI_KEYWORD_##name)

/* X(name, the gvi_call_ function that types it, least and most arguments, keywords, tuple_at) */
/* clang-format off */
#define GVI_ARRAY_FUNCTIONS(X) \
    X(index,       index,     0, 1, GVI_TAKES(axis),                       0) \
    X(size,        size,      1, 1, GVI_TAKES(axis),                       0) \
    X(arange,      arange,    1, 3, GVI_TAKES(dtype),                      0) \
    X(zeros,       zeros,     1, 1, GVI_TAKES(dtype),                      1) \
    X(transpose,   transpose, 1, 2, 0,                                     2) \
    X(reshape,     reshape,   2, 2, 0,                                     2) \
    X(roll,        roll,      2, 2, GVI_TAKES(axis),                       0) \
    X(shift,       roll,      2, 2, GVI_TAKES(axis) | GVI_TAKES(fill),     0) \
    X(stack,       stack,     1, 1, GVI_TAKES(axis),                       1) \
    X(concat,      concat,    1, 1, GVI_TAKES(axis),                       1) \
    X(bitcast,     bitcast,   1, 1, GVI_TAKES(dtype),                      0) \
    X(vdot,        vdot,      2, 2, GVI_TAKES(axis) | GVI_TAKES(keepdims), 0) \
    X(softmax,     softmax,   1, 1, GVI_TAKES(axis),                       0) \
    X(log_softmax, softmax,   1, 1, GVI_TAKES(axis),                       0) \
    X(logsumexp,   softmax,   1, 1, GVI_TAKES(axis) | GVI_TAKES(keepdims), 0) \
    X(take,        take,      2, 2, GVI_TAKES(axis) | GVI_TAKES(fill),     0) \
    X(segment_sum, segments,  3, 3, 0,                                     0) \
    X(segment_min, segments,  3, 3, 0,                                     0) \
    X(segment_max, segments,  3, 3, 0,                                     0) \
    X(bincount,    bincount,  2, 2, GVI_TAKES(weights),                    0) \
    X(histogram,   histogram, 4, 4, GVI_TAKES(weights),                    0) \
    X(cumsum,      scan,      1, 1, GVI_TAKES(axis),                       0) \
    X(cumprod,     scan,      1, 1, GVI_TAKES(axis),                       0) \
    X(cummin,      scan,      1, 1, GVI_TAKES(axis),                       0) \
    X(cummax,      scan,      1, 1, GVI_TAKES(axis),                       0) \
    X(compress,    compress,  2, 2, 0,                                     0)
/* clang-format on */

#define GVI_FUNCTION_CONSTANT(name, ...) GVI_FUNCTION_##name,
enum { GVI_ARRAY_FUNCTIONS(GVI_FUNCTION_CONSTANT) };

typedef struct {
    enum {
        GVI_CALLS_OP,
        GVI_CALLS_CAST,
        GVI_CALLS_STATISTIC,
        GVI_CALLS_GENERATOR,
        GVI_CALLS_ARRAY_FUNCTION
    } kind;
    unsigned code; /* the op, dtype, statistic or GVI_FUNCTION_ constant */
    uint8_t min_args, max_args;
    uint8_t keywords; /* a bit for each that it takes */
    uint8_t tuple_at; /* the argument that may be a tuple, counting from 1 */
} gvi_function;

/* GVI_NO_KEYWORD if there is none of that name. */
gvi_keyword gvi_find_keyword(gvi_word name);

/* Fails, and lists those that the function does take. */
gv_status gvi_refuse_keyword(const char *text, gvi_site function_site, gvi_function function, gvi_site site);

bool gvi_find_function(gvi_word name, gvi_function *function);

/* Fails, with the nearest name if there is one. `guess` has considered the source's own functions. */
gv_status gvi_refuse_function(const char *text, gvi_site site, gvi_guess guess, bool is_in_function);

#endif
