/* Checks the arguments of an expression, and sorts them into what typing sees and what a run needs. */
#ifndef GVI_API_ARGUMENTS_H
#define GVI_API_ARGUMENTS_H

#include "language/source.h"
#include "runtime/submit.h"

typedef struct {
    gvi_source source;
    const gv_arg *range; /* or NULL */
    unsigned variable_count, alias_count;
    gvi_binding bindings[GVI_MAX_VARIABLES];
    gvi_value scalars[GVI_MAX_VARIABLES];
    gvi_bound bound[GVI_MAX_VARIABLES];       /* by variable, and then the aliases */
    gvi_bound aliases[GVI_MAX_VARIABLES];     /* a variable's memory, wrapped a second time */
    const gv_arg *outputs[GVI_MAX_VARIABLES]; /* by variable, for results and new vectors */
} gvi_arguments;

gv_status gvi_sort_arguments(gvi_arguments *sorted, const char *source, const gv_arg *args, size_t count);

/* Sets the caller's pointers to NULL. The arguments need not be valid. */
void gvi_clear_new_vectors(const gv_arg *args, size_t count);

#endif
