/* The names of one source: those that are bound, and its temporaries. */
#ifndef GVI_LANGUAGE_SCOPE_H
#define GVI_LANGUAGE_SCOPE_H

#include "language/typing.h"

typedef struct {
    gvi_word word;              /* with a NULL start in an empty place of the table */
    const gvi_binding *binding; /* NULL for a temporary */
    gvi_term term;              /* a temporary's value, or a result's once it has one */
    bool used, assigned;
} gvi_name;

typedef struct {
    gvi_typer *typer;
    gvi_name *names; /* by hash */
    size_t capacity;
} gvi_scope;

/* Adds the source's variables to the graph. The caller frees scope->names, even on failure. */
gv_status gvi_open_scope(gvi_scope *scope, gvi_typer *typer);

/* `hint` follows the message for an unknown name. */
gv_status gvi_read_name(gvi_scope *scope, gvi_site site, const char *hint, gvi_term *term);

/* Leaves in `term` what later statements will see. */
gv_status gvi_assign_name(gvi_scope *scope, gvi_site site, gvi_term *term);

gv_status gvi_check_all_used(const gvi_scope *scope);

#endif
