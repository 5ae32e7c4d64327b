/* The names of one source: those that are bound, its temporaries, and those of its functions. */
#ifndef GVI_LANGUAGE_SCOPE_H
#define GVI_LANGUAGE_SCOPE_H

#include "language/term.h"

typedef struct {
    gvi_word word;              /* with a NULL start in an empty place of the table */
    const gvi_binding *binding; /* NULL for a temporary */
    gvi_term term;              /* its value, unless it is a scalar or a vector that the caller has made */
    /* Of a function's own name: the function, counting from 1, and the call that last assigned it. */
    unsigned function, call;
    bool used, assigned;
    bool is_counter;       /* of a loop that has not ended */
    bool is_from_loop;     /* a loop assigns it, and it had no value before */
    bool has_own_memory;   /* its value is in a temporary that was made for it */
    bool is_single_target; /* it had one element when it was last read as a target */
} gvi_name;

/* Both are 0 outside functions. No function is in two calls at once. */
typedef struct {
    unsigned function, call;
} gvi_frame;

typedef struct {
    gvi_typer *typer;
    gvi_name *names; /* by hash */
    size_t capacity;
    gvi_frame frame;
    gvi_node_id write_mask; /* a bool without which the next assignment to a part does nothing, or GVI_NONE */
} gvi_scope;

/* Adds the source's variables to the graph. It has room for that many other names. The caller frees
 * scope->names, even on failure. */
gv_status gvi_open_scope(gvi_scope *scope, gvi_typer *typer, size_t max_assigned);

/* `hint` follows the message for an unknown name. */
gv_status gvi_read_name(gvi_scope *scope, gvi_site site, const char *hint, gvi_term *term);

/* The frame's own name, which is added with no value if it is new. */
gvi_name *gvi_own_name(const gvi_scope *scope, gvi_word word);

/* The same as gvi_read_name, but it does not count as a use. */
gv_status gvi_read_value(gvi_scope *scope, gvi_site site, const gvi_name *name, gvi_term *term);

static inline bool gvi_is_callers_vector(const gvi_binding *binding) {
    return binding && (binding->kind == GVI_BINDS_VECTOR || binding->kind == GVI_BINDS_SINGLE);
}

/* Leaves in `term` what later statements will see. */
gv_status gvi_assign_name(gvi_scope *scope, gvi_site site, gvi_term *term);

/* Gives a parameter of the frame's function its value. */
void gvi_bind_parameter(gvi_scope *scope, gvi_word word, gvi_term value);

/* Fails if the frame is a function's, and the name is from outside it. */
gv_status gvi_require_own(const gvi_scope *scope, gvi_site site);

/* For a name that is about to be assigned through a subscript. Unless it has one element, the term is a load.
 */
gv_status gvi_read_target(gvi_scope *scope, gvi_site site, gvi_term *term);

/* `target` is what the subscript made of that. */
gv_status gvi_assign_part(gvi_scope *scope, gvi_site site, gvi_term target, gvi_term value);

/* For scatters. The first gives a load of such a target, and the second takes one after they have written it.
 */
gvi_node_id gvi_memory_of(gvi_scope *scope, gvi_site site, gvi_term target);
gv_status gvi_assign_memory(gvi_scope *scope, gvi_site site, gvi_node_id load);

/* Checks that every name was used, and stores the new vectors. */
gv_status gvi_close_scope(gvi_scope *scope);

#endif
