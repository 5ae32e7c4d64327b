/* The built-in functions: ops, casts, reductions, generators and index(). They have a namespace of their own.
 */
#ifndef GVI_LANGUAGE_FUNCTIONS_H
#define GVI_LANGUAGE_FUNCTIONS_H

#include "language/diagnostics.h"

typedef struct {
    enum { GVI_CALLS_OP, GVI_CALLS_CAST, GVI_CALLS_STATISTIC, GVI_CALLS_GENERATOR, GVI_CALLS_INDEX } kind;
    unsigned code; /* the op, dtype or statistic */
    unsigned min_args, max_args;
} gvi_function;

bool gvi_find_function(gvi_word name, gvi_function *function);

/* Fails, with the nearest name if there is one. */
gv_status gvi_refuse_function(const char *text, gvi_site site);

#endif
