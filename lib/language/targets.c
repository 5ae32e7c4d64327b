#include "language/targets.h"

#include <stdio.h>

#include "ir/convert.h"
#include "ir/scatter.h"
#include "language/shapes.h"
#include "language/typing.h"

/* A value has one axis for the chosen elements, where the target has all the mask's. */
static gv_status line_up(gvi_typer *typer, const gvi_selection *selection, gvi_term *value) {
    const unsigned chosen = selection->chosen_axis, after = selection->axes_after,
                   mask_rank = selection->mask.rank - after, others = selection->from.rank - mask_rank,
                   axes = gvi_axes_in(typer->graph, value->shape);
    if (axes >> chosen & 1 || axes >> (others + 1))
        return gvi_fail_in(typer, value->offset, GV_ERR_LENGTH,
                           "each element that a mask chooses gets the same value, but this has shape %s; "
                           "write x = where(mask, value, x)",
                           gvi_shape_of(typer, *value).text);
    if (axes >> GVI_MIN(chosen, after) == 0) return GV_OK;
    int to[GV_MAX_RANK];
    for (unsigned axis = 0; axis < value->rank; axis++) {
        unsigned other = axis - (axis > chosen);
        to[axis] = axes >> axis & 1 ? (int)(other < after ? other : other + mask_rank) : -1;
    }
    gvi_move_axes(typer, value, to, selection->from.rank);
    return GV_OK;
}

static gv_status assign_by_mask(gvi_scope *scope, gvi_site site, const gvi_selection *selection,
                                gvi_term value) {
    gvi_typer *typer = scope->typer;
    GVI_TRY(line_up(typer, selection, &value));
    gvi_term from = selection->from, pair[] = {from, value};
    gvi_check_broadcasts_to(typer, from, value);
    if (selection->update != GVI_OP_positive) {
        GVI_TRY(gvi_type_op(typer, selection->site, selection->update, pair));
        value = pair[0];
    }
    GVI_TRY(gvi_resolve_for_store(typer, &value, from.dtype));
    gvi_term merged = from;
    merged.node = GVI_APPLY_TO(typer->graph, where, selection->mask.node,
                               gvi_convert(typer->graph, value.node, from.dtype), from.node);
    return gvi_assign_part(scope, site, from, merged);
}

/* Each term has the type that it would have in target + term. */
static gv_status read_terms(gvi_typer *typer, const gvi_selection *selection, gvi_term *value) {
    if (selection->update != GVI_OP_add && selection->update != GVI_OP_sub)
        return gvi_fail_in(
            typer, selection->site.offset, GV_ERR_SYNTAX,
            "%.*s cannot go through an index array, since an index may repeat; only =, += and -= can",
            GVI_SHOW(selection->site.spelling));
    gvi_term pair[] = {selection->from, *value};
    if (!gvi_is_complex(pair[0].dtype)) GVI_TRY(gvi_require_real(typer, selection->site, *value));
    GVI_TRY(gvi_unify(typer, selection->site, GVI_DOMAIN_NUMBER, pair, 2));
    gvi_parts terms = gvi_parts_of(typer->graph, pair[1].node);
    for (unsigned i = 0; i < terms.count && selection->update == GVI_OP_sub; i++)
        terms.at[i] = GVI_APPLY_TO(typer->graph, negative, terms.at[i]);
    value->node = gvi_join_parts(typer->graph, terms);
    return GV_OK;
}

/* value = target op value, where no index can repeat. */
static gv_status update_slice(gvi_typer *typer, const gvi_selection *selection, gvi_term target,
                              gvi_term *value) {
    gvi_term pair[] = {target, *value};
    pair[0].kind = GVI_TERM_VALUE;
    pair[0].node = gvi_take_indexed(typer->graph, selection->from.node, &selection->indexing);
    GVI_TRY(gvi_type_op(typer, selection->site, selection->update, pair));
    *value = pair[0];
    return GV_OK;
}

gv_status gvi_assign_selection(gvi_scope *scope, gvi_site site, const gvi_selection *selection,
                               gvi_term target, gvi_term value) {
    gvi_typer *typer = scope->typer;
    if (selection->has_mask) return assign_by_mask(scope, site, selection, value);
    bool updates = selection->update != GVI_OP_positive, stores = !updates || selection->is_slice;
    gvi_check_broadcasts_to(typer, target, value);
    if (updates && stores) GVI_TRY(update_slice(typer, selection, target, &value));
    GVI_TRY(stores ? gvi_resolve_for_store(typer, &value, target.dtype)
                   : read_terms(typer, selection, &value));
    if (typer->mismatch[0]) return GV_OK;
    gvi_indexing indexing = selection->indexing;
    if (scope->write_mask != GVI_NONE)
        indexing.mask = GVI_APPLY_TO(typer->graph, where, scope->write_mask, indexing.mask,
                                     gvi_integer(typer->graph, -1));
    const gvi_node_id load = gvi_memory_of(scope, site, selection->from);
    gvi_parts loads = gvi_parts_of(typer->graph, load),
              values = gvi_parts_for(typer->graph, load, value.node);
    for (unsigned i = 0; i < loads.count; i++)
        loads.at[i] =
            (stores ? gvi_store_at : gvi_add_at)(typer->graph, loads.at[i], &indexing, values.at[i]);
    return gvi_assign_memory(scope, site, gvi_join_parts(typer->graph, loads));
}

gv_status gvi_assign_compressed(gvi_scope *scope, gvi_site site, gvi_term target, gvi_term values) {
    gvi_typer *typer = scope->typer;
    if (target.kind == GVI_TERM_SELECTION)
        return gvi_fail_in(
            typer, site.offset, GV_ERR_SYNTAX,
            "compress fills a vector or a slice of one, and cannot go through an index array or mask");
    GVI_TRY(gvi_resolve_for_store(typer, &values, target.dtype));
    if (typer->mismatch[0]) return GV_OK;
    char phrase[192];
    (void)snprintf(phrase, sizeof phrase, "the output %.*s of compress",
                   (int)GVI_MIN(site.spelling.length, GVI_LONGEST_NAME), site.spelling.start);
    gvi_node_id room = gvi_count_along(typer->graph, target.shape, ~0U),
                load = gvi_memory_of(scope, site, target);
    gvi_parts loads = gvi_parts_of(typer->graph, load),
              chosen = gvi_parts_for(typer->graph, load, values.node);
    for (unsigned i = 0; i < loads.count; i++)
        loads.at[i] = gvi_compress(typer->graph, loads.at[i], (gvi_indexed_axis){room, room, false, phrase},
                                   &typer->counted, chosen.at[i]);
    return gvi_assign_memory(scope, site, gvi_join_parts(typer->graph, loads));
}
