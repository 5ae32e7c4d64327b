/* What the command and the Python module share, since both run sources that their users write. */
#ifndef GPUVEC_FRONT_END_H
#define GPUVEC_FRONT_END_H

#include <gpuvec.h>
#include <stdbool.h>
#include <string.h>

/* "gv_eval: the cause" becomes "the cause". The message must be that of a failure. */
static inline const char *without_function_name(const char *message) {
    return strchr(message, ' ') + 1;
}

/* Whether the user gets this value without asking for it. */
static inline bool is_default_output(const gv_name *name) {
    return name->flags & (GV_NAME_OUTPUT | GV_NAME_IMPLIED) && !(name->flags & GV_NAME_INPUT);
}

/* As in "sum(result)", which would overwrite its input. */
static inline bool is_result_an_input(const gv_name *name) {
    return name->flags & GV_NAME_IMPLIED && name->flags & GV_NAME_INPUT;
}

#define RESULT_IS_AN_INPUT \
    "an expression alone is assigned to 'result', which this one reads; rename that input"

#endif
