/* The names that a loop assigns, and the types of those that it carries from round to round. */
#ifndef GVI_LANGUAGE_CARRIED_NAMES_H
#define GVI_LANGUAGE_CARRIED_NAMES_H

#include "ir/loops.h"
#include "language/scope.h"
#include "language/syntax_tree.h"

typedef struct {
    gvi_name *name;
    gvi_site site; /* of its first assignment in the loop */
    gvi_term entering;
    gvi_term type;     /* that the body is being typed with; it has no node */
    gvi_term next;     /* that the body gives it */
    bool was_narrowed; /* at a break, by a conversion to `type` */
    /* A name that is or has been complex is carried twice, once for each part. Both have its whole type. */
    bool is_imaginary;
    uint8_t other_part; /* or its own number */
} gvi_carried_name;

/* They are numbered as `loop` carries them. */
typedef struct {
    gvi_scope *scope;
    const gvi_syntax_node *head; /* the GVI_SYNTAX_FOR */
    gvi_loop loop;
    gvi_carried_name names[GVI_MAX_CARRIED];
} gvi_carried_names;

/* Finds those that have a value now. Each starts with the type of that. */
gv_status gvi_find_carried_names(gvi_carried_names *carried);

/* Takes away the values of the others, and of the counters. */
void gvi_unset_other_names(const gvi_carried_names *carried);

/* Broadcasts the types with the loop's shape, and gives the loop its entering values. */
gv_status gvi_give_entering_values(gvi_carried_names *carried, gvi_term shape);

/* Gives the loop the names' values where it may be left, and notes their types. */
gv_status gvi_give_values(gvi_carried_names *carried);

/* The first name to which the body gives another type, or NULL. Each then takes the new one. */
const gvi_carried_name *gvi_update_types(gvi_carried_names *carried);

/* Whether the name has the very type that is carried. */
bool gvi_has_carried_type(const gvi_carried_names *carried, unsigned number);

/* Gives the loop a name's value, which has the type that is carried. */
void gvi_give_value(gvi_carried_names *carried, unsigned number);

/* Gives a name the loop's value. */
void gvi_take_value(const gvi_carried_names *carried, unsigned number);

#endif
