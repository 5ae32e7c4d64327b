#include "language/shapes.h"

#include <stdio.h>
#include <string.h>

#include "ir/convert.h"
#include "ir/views.h"

static void note_mismatch(gvi_typer *typer, size_t offset) {
    if (typer->mismatch[0]) return;
    (void)snprintf(typer->mismatch, sizeof typer->mismatch, "%s", gvi_pending_error());
    typer->mismatch_offset = offset;
}

gv_status gvi_broadcast_terms(gvi_typer *typer, gvi_site site, gvi_term *terms, unsigned count) {
    gvi_graph *graph = typer->graph;
    gvi_term all = terms[0];
    for (const gvi_term *term = terms + 1; term < terms + count; term++) {
        for (const gvi_term *earlier = terms; earlier < term; earlier++) {
            if (gvi_decide_lengths_agree(graph, earlier->shape, term->shape)) continue;
            gvi_set_error("%.*s has shape %s, but %.*s has shape %s; %s must be equal, or 1",
                          GVI_SHOW(gvi_name_or(typer, *earlier, "one operand")),
                          gvi_shape_of(typer, *earlier).text,
                          GVI_SHOW(gvi_name_or(typer, *term, "the other")), gvi_shape_of(typer, *term).text,
                          earlier->rank > 1 || term->rank > 1 ? "from the last axis back, their lengths"
                                                              : "their lengths");
            note_mismatch(typer, site.offset);
        }
        unsigned before = gvi_axes_in(graph, all.shape), added = gvi_axes_in(graph, term->shape);
        all.shape = gvi_join_shapes(graph, all.shape, term->shape);
        all.rank = GVI_MAX(all.rank, term->rank);
        if (before & ~added && added & ~before) GVI_TRY(gvi_check_count(typer, site, all));
    }
    for (gvi_term *term = terms; term < terms + count; term++) {
        term->shape = all.shape;
        term->rank = all.rank;
    }
    return GV_OK;
}

void gvi_check_broadcasts_to(gvi_typer *typer, gvi_term target, gvi_term value) {
    gvi_graph *graph = typer->graph;
    if (!(gvi_axes_in(graph, value.shape) & ~gvi_axes_in(graph, target.shape)) &&
        gvi_decide_lengths_agree(graph, target.shape, value.shape))
        return;
    gvi_set_error("%.*s has shape %s, so it cannot hold %.*s, which has shape %s",
                  GVI_SHOW(gvi_name_or(typer, target, "the target")), gvi_shape_of(typer, target).text,
                  GVI_SHOW(gvi_name_or(typer, value, "the value")), gvi_shape_of(typer, value).text);
    note_mismatch(typer, target.offset);
}

gv_status gvi_check_rank(gvi_typer *typer, gvi_site site, unsigned rank) {
    if (rank <= GV_MAX_RANK) return GV_OK;
    return gvi_fail_in(typer, site.offset, GV_ERR_LIMIT, "this would have %u axes, but the most is %d", rank,
                       GV_MAX_RANK);
}

/* As for a vector, an empty axis does not excuse the others. */
gv_status gvi_check_count(gvi_typer *typer, gvi_site site, gvi_term term) {
    gvi_graph *graph = typer->graph;
    gvi_node_id room = gvi_integer(graph, PTRDIFF_MAX / 2), one = gvi_integer(graph, 1);
    for (unsigned axes = gvi_axes_in(graph, term.shape); axes; axes &= axes - 1) {
        gvi_node_id length = graph->layouts[term.shape].lengths[__builtin_ctz(axes)];
        room = GVI_APPLY_TO(graph, floor_divide, room, GVI_APPLY_TO(graph, maximum, length, one));
    }
    if (GVI_DECIDE(graph, greater_equal, room, one)) return GV_OK;
    return gvi_fail_in(typer, site.offset, GV_ERR_LIMIT,
                       "this would have the shape %s, whose indices would overflow",
                       gvi_shape_of(typer, term).text);
}

gv_status gvi_set_shape(gvi_typer *typer, gvi_site site, gvi_term *term, unsigned rank,
                        const gvi_node_id *lengths) {
    gvi_symbolic_layout shape = gvi_blank_layout();
    for (unsigned axis = 0; axis < rank; axis++)
        shape.lengths[axis] = gvi_as_length(typer->graph, lengths[axis]);
    term->shape = gvi_add_layout(typer->graph, &shape);
    term->rank = (uint8_t)rank;
    return gvi_check_count(typer, site, *term);
}

gv_status gvi_read_integer(gvi_typer *typer, gvi_term term, const char *role, gvi_node_id *integer) {
    gvi_graph *graph = typer->graph;
    GVI_TRY(gvi_require_value(typer, term));
    if (!gvi_dtype_in(term.dtype, GVI_DOMAIN_INTEGER))
        return gvi_fail_in(
            typer, term.offset, GV_ERR_TYPE, "%s is an integer, not %s%s", role, gvi_name_of(term.dtype),
            term.dtype == GV_BOOL ? "; to choose by a condition, use where()" : "; to divide, write //");
    if (term.shape != GVI_NO_AXES)
        return gvi_fail_in(typer, term.offset, GV_ERR_TYPE, "%s is one integer, but this has shape %s", role,
                           gvi_shape_of(typer, term).text);
    if (term.dtype == GV_U64)
        term.node = GVI_APPLY_TO(graph, minimum, term.node,
                                 gvi_constant(graph, GV_U64, (gvi_value){.u64 = INT64_MAX}));
    *integer = gvi_cast(graph, term.node, GV_I64);
    return GV_OK;
}

gv_status gvi_read_host_integer(gvi_typer *typer, gvi_term term, const char *role, gvi_node_id *integer) {
    GVI_TRY(gvi_read_integer(typer, term, role, integer));
    if (typer->graph->nodes[*integer].on_host) return GV_OK;
    return gvi_fail_in(
        typer, term.offset, GV_ERR_TYPE,
        "%s must be known on the host, but this comes from a vector; make it of literals, scalars and size()",
        role);
}

gv_status gvi_read_lengths(gvi_typer *typer, gvi_term written, gvi_node_id *lengths, int *unknown) {
    gvi_graph *graph = typer->graph;
    unsigned rank = gvi_count_items(&written);
    GVI_TRY(gvi_check_rank(typer, (gvi_site){.offset = written.offset}, rank));
    for (unsigned i = 0; i < rank; i++) {
        gvi_term item = gvi_item_of(&written, i);
        gvi_node_id *length = &lengths[rank - 1 - i];
        GVI_TRY(gvi_read_host_integer(typer, item, "a length", length));
        if (GVI_DECIDE(graph, greater_equal, *length, gvi_integer(graph, 0))) continue;
        if (!unknown || *unknown >= 0 || !GVI_DECIDE(graph, equal, *length, gvi_integer(graph, -1)))
            return gvi_fail_in(typer, item.offset, GV_ERR_LENGTH, "the length %lld is negative%s",
                               (long long)gvi_integer_in(graph, *length),
                               unknown ? "; only one may be -1" : "");
        *unknown = (int)(rank - 1 - i);
        *length = gvi_integer(graph, 1);
    }
    return GV_OK;
}

gv_status gvi_read_axis(gvi_typer *typer, gvi_term written, gvi_term of, bool added, int *axis) {
    const gvi_value *literal = written.kind == GVI_TERM_VALUE ? gvi_literal_of(typer, written, GV_I64) : NULL;
    if (!literal)
        return gvi_fail_in(typer, written.offset, GV_ERR_TYPE,
                           "an axis is an integer literal, such as 0 or -1");
    int rank = of.rank + added;
    if (literal->i64 < -rank || literal->i64 >= rank)
        return gvi_fail_in(typer, written.offset, GV_ERR_INVALID, "there is no axis %lld%s the shape %s",
                           literal->i64, added ? " to add to" : " in", gvi_shape_of(typer, of).text);
    *axis = (int)(literal->i64 < 0 ? -1 - literal->i64 : rank - 1 - literal->i64);
    return GV_OK;
}

gv_status gvi_read_axes(gvi_typer *typer, gvi_term written, gvi_term of, unsigned *axes) {
    *axes = written.kind == GVI_TERM_NONE ? (1U << of.rank) - 1 : 0;
    for (unsigned i = 0; written.kind != GVI_TERM_NONE && i < gvi_count_items(&written); i++) {
        int axis;
        GVI_TRY(gvi_read_axis(typer, gvi_item_of(&written, i), of, false, &axis));
        if (*axes >> axis & 1)
            return gvi_fail_in(typer, written.items[i].offset, GV_ERR_INVALID,
                               "axis %d of the shape %s is given twice", of.rank - 1 - axis,
                               gvi_shape_of(typer, of).text);
        *axes |= 1U << axis;
    }
    return GV_OK;
}

void gvi_move_axes(gvi_typer *typer, gvi_term *term, const int *to, unsigned rank) {
    gvi_symbolic_layout shape = gvi_blank_layout();
    for (unsigned axis = 0; axis < term->rank; axis++)
        if (to[axis] >= 0) shape.lengths[to[axis]] = typer->graph->layouts[term->shape].lengths[axis];
    gvi_slicing slicing = gvi_whole_slicing(gvi_add_layout(typer->graph, &shape));
    memcpy(slicing.to, to, term->rank * sizeof *to);
    term->node = gvi_slice(typer->graph, term->node, &slicing);
    term->shape = slicing.shape;
    term->rank = (uint8_t)rank;
}

void gvi_append_axes(gvi_typer *typer, gvi_term *term, unsigned count) {
    int to[GV_MAX_RANK];
    for (unsigned axis = 0; axis < term->rank; axis++) to[axis] = (int)(axis + count);
    gvi_move_axes(typer, term, to, term->rank + count);
}

void gvi_flatten(gvi_typer *typer, gvi_term *term) {
    gvi_graph *graph = typer->graph;
    if (term->rank > 1) {
        gvi_layout_id flat = gvi_flat_shape(graph, gvi_count_along(graph, term->shape, ~0U));
        term->node = gvi_change_shape(graph, term->node, term->shape, flat);
        term->shape = flat;
    }
    term->rank = 1;
}
