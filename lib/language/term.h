/* What typing knows of each part of an expression. */
#ifndef GVI_LANGUAGE_TERM_H
#define GVI_LANGUAGE_TERM_H

#include "base/tuning.h"
#include "ir/scans.h"
#include "language/diagnostics.h"
#include "language/source.h"

/* All but the first are only for subscripts, arguments and assignments. What a slice leaves out is None. */
typedef enum {
    GVI_TERM_VALUE,
    GVI_TERM_NONE,
    GVI_TERM_ELLIPSIS,
    GVI_TERM_SLICE,
    GVI_TERM_TUPLE,
    GVI_TERM_SELECTION, /* a target with index arrays or a mask */
    GVI_TERM_COMPRESSED /* what compress gives; its node is the values, and the typer has the mask */
} gvi_term_kind;

typedef struct gvi_term {
    gvi_node_id node;
    uint8_t dtype; /* narrow only straight from a load or a cast; the node has its compute type */
    bool weak;     /* an f64, i64, u64 or c128 that takes the type of what it meets */
    uint32_t offset;
    gvi_layout_id shape; /* the node may lack some of its axes, and is then broadcast */
    uint8_t rank;
    uint8_t name_length; /* if it is just a name, for messages */
    uint8_t kind, keyword, item_count;
    const struct gvi_term *items; /* of a slice or tuple */
} gvi_term;

/* What concat gave, if its parts have one shape. */
typedef struct {
    gvi_node_id node;
    gvi_layout_id shape, part_shape;
    unsigned count; /* or 0 */
    int axis;
    gvi_node_id parts[GVI_MAX_STORED_PARTS];
} gvi_concatenation;

typedef struct {
    gvi_graph *graph;
    const gvi_source *source;
    gvi_warning warning;
    /* The first shapes that did not broadcast. Typing goes on, since a later mistake may be why they met. */
    char mismatch[GVI_MESSAGE_SIZE];
    size_t mismatch_offset;
    /* The latest mask that compress was given, as it was written and as it is counted. */
    gvi_term mask;
    gvi_counted_mask counted;
    gvi_concatenation latest_concat; /* outside any loop */
} gvi_typer;

#define gvi_fail_in(typer, offset, ...) gvi_fail_at((typer)->source->text, offset, __VA_ARGS__)

static inline const gvi_node *gvi_node_of(const gvi_typer *typer, gvi_term term) {
    return &typer->graph->nodes[term.node];
}

/* The term's value if it is made of literals alone and has that type, else NULL. */
static inline const gvi_value *gvi_literal_of(const gvi_typer *typer, gvi_term term, gv_dtype type) {
    const gvi_node *node = gvi_node_of(typer, term);
    return term.weak && term.dtype == type && node->instruction.kind == GVI_CONSTANT ? &node->value : NULL;
}

static inline gv_status gvi_require_value(const gvi_typer *typer, gvi_term term) {
    if (term.kind == GVI_TERM_VALUE) return GV_OK;
    const char *problem =
        term.kind == GVI_TERM_NONE         ? "None adds an axis in a subscript, but a value is needed here"
        : term.kind == GVI_TERM_SELECTION  ? "an index array or mask must be in a target's last subscript"
        : term.kind == GVI_TERM_COMPRESSED ? "compress is a whole statement, as in out = compress(mask, x), "
                                             "since its length depends on the data"
                                           : "this is a tuple, but a value is needed here";
    return gvi_fail_in(typer, term.offset, GV_ERR_SYNTAX, "%s", problem);
}

#endif
