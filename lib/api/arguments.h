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
    gvi_value scalars[2 * GVI_MAX_VARIABLES];
    gvi_bound bound[GVI_MAX_VARIABLES];   /* by variable, and then the aliases */
    gvi_bound aliases[GVI_MAX_VARIABLES]; /* a variable's memory, wrapped a second time */
    /* The rest are by variable too. */
    gv_arg outputs[GVI_MAX_VARIABLES]; /* results and new vectors */
    const gv_vec
        *wholes[GVI_MAX_VARIABLES];  /* as the caller has them, or NULL for an imaginary part or a result */
    gv_vec parts[GVI_MAX_VARIABLES]; /* of complex vectors, which `bound` has in their place */
} gvi_arguments;

gv_status gvi_sort_arguments(gvi_arguments *sorted, const char *source, const gv_arg *args, size_t count);

/* Binds a vector to its variable. A complex one has the variable `imaginary` too. */
void gvi_bind_vector(gvi_arguments *sorted, gvi_bound vector, unsigned number, unsigned imaginary);

/* Sets the caller's pointers to NULL. The arguments need not be valid. */
void gvi_clear_new_vectors(const gv_arg *args, size_t count);

#endif
