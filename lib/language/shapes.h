/* The shapes of terms, and the integers and axes that they are made from. Axes here count from the last. */
#ifndef GVI_LANGUAGE_SHAPES_H
#define GVI_LANGUAGE_SHAPES_H

#include "ir/lengths.h"
#include "language/term.h"

static inline gvi_shape_text gvi_shape_of(const gvi_typer *typer, gvi_term term) {
    return gvi_describe_shape(typer->graph, term.shape, term.rank);
}

static inline gvi_word gvi_name_or(const gvi_typer *typer, gvi_term term, const char *otherwise) {
    return term.name_length ? (gvi_word){typer->source->text + term.offset, term.name_length}
                            : gvi_word_of(otherwise);
}

/* Gives each of the terms the shape that they broadcast to. */
gv_status gvi_broadcast_terms(gvi_typer *typer, gvi_site site, gvi_term *terms, unsigned count);

void gvi_check_broadcasts_to(gvi_typer *typer, gvi_term target, gvi_term value);

/* Gives the term `rank` axes with these lengths, which are not negative. */
gv_status gvi_set_shape(gvi_typer *typer, gvi_site site, gvi_term *term, unsigned rank,
                        const gvi_node_id *lengths);

gv_status gvi_check_rank(gvi_typer *typer, gvi_site site, unsigned rank);

/* Fails if the count of the term's elements could overflow. */
gv_status gvi_check_count(gvi_typer *typer, gvi_site site, gvi_term term);

/* A single integer as an i64, where a larger u64 saturates. `role` names it in messages. */
gv_status gvi_read_integer(gvi_typer *typer, gvi_term term, const char *role, gvi_node_id *integer);
gv_status gvi_read_host_integer(gvi_typer *typer, gvi_term term, const char *role, gvi_node_id *integer);

/* A shape, written as n or as a tuple. Unless `unknown` is NULL, one length may be -1: it is read as 1, and
 * `*unknown`, which starts as -1, gets its axis. */
gv_status gvi_read_lengths(gvi_typer *typer, gvi_term written, gvi_node_id *lengths, int *unknown);

/* One of the axes of `of`, or with `added`, of the result of adding an axis to it. */
gv_status gvi_read_axis(gvi_typer *typer, gvi_term written, gvi_term of, bool added, int *axis);

/* An axis, a tuple of them, or None for all, as a bit for each. */
gv_status gvi_read_axes(gvi_typer *typer, gvi_term written, gvi_term of, unsigned *axes);

/* A term that is no tuple stands for a tuple of itself. */
static inline unsigned gvi_count_items(const gvi_term *term) {
    return term->kind == GVI_TERM_TUPLE ? term->item_count : 1;
}

static inline gvi_term gvi_item_of(const gvi_term *term, unsigned number) {
    return term->kind == GVI_TERM_TUPLE ? term->items[number] : *term;
}

/* Moves each axis of the term to the place that `to` gives, among `rank`. It may drop one of length 1, with
 * -1. */
void gvi_move_axes(gvi_typer *typer, gvi_term *term, const int *to, unsigned rank);

/* Puts that many axes of length 1 after the term's own. */
void gvi_append_axes(gvi_typer *typer, gvi_term *term, unsigned count);

/* Gives the term one axis, in its logical order. */
void gvi_flatten(gvi_typer *typer, gvi_term *term);

#endif
