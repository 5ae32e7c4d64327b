/* The types of values, and what ops make of them. */
#ifndef GVI_LANGUAGE_TYPING_H
#define GVI_LANGUAGE_TYPING_H

#include "ir/graph.h"
#include "language/diagnostics.h"
#include "language/source.h"

typedef struct {
    gvi_node_id node;
    uint8_t dtype; /* narrow only straight from a load or a cast; the node has its compute type */
    bool weak;     /* an f64, i64 or u64 that takes the type of what it meets */
    uint32_t offset;
} gvi_term;

typedef struct {
    gvi_graph *graph;
    const gvi_source *source;
    gvi_warning warning;
} gvi_typer;

#define gvi_fail_in(typer, offset, ...) gvi_fail_at((typer)->source->text, offset, __VA_ARGS__)

/* Brings `count` terms to the one dtype that they promote to within `domain`. */
gv_status gvi_unify(gvi_typer *typer, gvi_site site, unsigned domain, gvi_term *terms, unsigned count);

/* args[0] = op(args...) */
gv_status gvi_type_op(gvi_typer *typer, gvi_site site, gvi_op op, gvi_term *args);

/* The term's value if it is made of literals alone and has that type, else NULL. */
const gvi_value *gvi_literal_of(const gvi_typer *typer, gvi_term term, gv_dtype type);

/* Whoever writes 10**-3 or 10**20 means a float, and would otherwise get 0 or a wrapped integer. */
gv_status gvi_check_power(gvi_typer *typer, gvi_site site, const gvi_term args[2]);

/* Gives a weak term the compute type of `dtype`. A weak integer that `dtype` cannot hold is an error. */
gv_status gvi_resolve_weak(gvi_typer *typer, gvi_term *term, gv_dtype dtype);

/* For messages: the shape of a value that varies along those of the call's axes. */
gvi_shape_text gvi_shape_along(const gvi_typer *typer, unsigned axes);

static inline const gvi_node *gvi_node_of(const gvi_typer *typer, gvi_term term) {
    return &typer->graph->nodes[term.node];
}

#endif
