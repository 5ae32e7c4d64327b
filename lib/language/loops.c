#include "language/loops.h"

#include <string.h>

#include "ir/memory.h"
#include "language/shapes.h"
#include "language/typing.h"

static gvi_typer *typer_of(const gvi_typed_loop *loop) {
    return loop->carried.scope->typer;
}

static void save_graph(gvi_graph_state *state, const gvi_graph *graph) {
    state->count = graph->count;
    state->assignment_count = graph->assignment_count;
    state->region = graph->region;
    state->array_loop_count = graph->array_loop_count;
    state->nesting = graph->nesting;
    memcpy(state->variables, graph->variables, graph->variable_count * sizeof *graph->variables);
}

static void restore_graph(gvi_graph *graph, const gvi_graph_state *state) {
    gvi_remove_nodes(graph, state->count);
    graph->assignment_count = state->assignment_count;
    graph->region = state->region;
    graph->array_loop_count = state->array_loop_count;
    graph->nesting = state->nesting;
    graph->needs_passes = false;
    memcpy(graph->variables, state->variables, graph->variable_count * sizeof *graph->variables);
}

/* The counts of compress belong to one round, and to one try at typing it. */
static void forget_counted_mask(gvi_typer *typer) {
    typer->mask = (gvi_term){0};
}

static gv_status check_form(const gvi_typed_loop *loop) {
    gvi_typer *typer = typer_of(loop);
    if (loop->across && loop->shape.shape != GVI_NO_AXES)
        return gvi_fail_in(
            typer, loop->across->site.offset, GV_ERR_TYPE,
            "each element of the shape %s runs this loop by itself, so it cannot assign through a subscript, "
            "or reduce, scan or subscript what it changes; do that after it, or break on any() or all()",
            gvi_shape_of(typer, loop->shape).text);
    if (loop->carried.loop.form != GVI_IN_ONE_PASS && typer->graph->array_loop_count == GVI_MAX_ARRAY_LOOPS)
        return gvi_fail_in(
            typer, loop->carried.head->site.offset, GV_ERR_LIMIT,
            "there are more than %d loops over whole arrays; split the work into several calls",
            GVI_MAX_ARRAY_LOOPS);
    return GV_OK;
}

static gv_status start_body(gvi_typed_loop *loop) {
    gvi_carried_names *carried = &loop->carried;
    gvi_graph *graph = typer_of(loop)->graph;
    const gvi_site site = carried->head->site;
    GVI_TRY(check_form(loop));
    forget_counted_mask(typer_of(loop));
    gvi_unset_other_names(carried);
    GVI_TRY(gvi_give_entering_values(carried, loop->shape));
    carried->loop.shape = loop->shape.shape;
    gvi_open_loop(graph, &carried->loop);
    for (unsigned i = 0; i < carried->loop.count; i++) gvi_take_value(carried, i);
    gvi_node_id counter = gvi_plus(graph, loop->start, gvi_times(graph, carried->loop.round, loop->step));
    gvi_bind_parameter(
        carried->scope, site.spelling,
        (gvi_term){counter, GV_I64, true, site.offset, loop->bounds.shape, .rank = loop->bounds.rank});
    gvi_own_name(carried->scope, site.spelling)->is_counter = !gvi_word_is(site.spelling, "_");
    return GV_OK;
}

static gv_status restart(gvi_typed_loop *loop) {
    gvi_graph *graph = typer_of(loop)->graph;
    gvi_node_id *at_a_time = &loop->carried.loop.at_a_time;
    if (graph->full) return GV_OK;
    restore_graph(graph, &loop->before);
    if (*at_a_time >= loop->before.count) *at_a_time = graph->renamed[*at_a_time];
    return start_body(loop);
}

static gv_status read_bounds(gvi_typed_loop *loop, gvi_term *bounds, unsigned count) {
    gvi_typer *typer = typer_of(loop);
    gvi_graph *graph = typer->graph;
    gvi_node_id nodes[] = {gvi_integer(graph, 0), 0, gvi_integer(graph, 1)};
    for (unsigned i = 0; i < count; i++) {
        gvi_term element = bounds[i];
        element.shape = GVI_NO_AXES;
        GVI_TRY(gvi_read_integer(typer, element, "a bound of range", &nodes[i + (count == 1)]));
    }
    if (graph->nodes[nodes[2]].on_host && GVI_DECIDE(graph, equal, nodes[2], gvi_integer(graph, 0)))
        return gvi_fail_in(typer, bounds[2].offset, GV_ERR_INVALID,
                           "the step is 0, so the loop would never end; to count up, leave it out");
    GVI_TRY(gvi_broadcast_terms(typer, loop->carried.head->site, bounds, count));
    loop->bounds = (gvi_term){.shape = bounds[0].shape, .rank = bounds[0].rank};
    loop->start = nodes[0];
    loop->step = nodes[2];
    loop->carried.loop.rounds = gvi_count_rounds(graph, nodes[0], nodes[1], nodes[2]);
    return GV_OK;
}

/* One element, whatever its rank, leaves the ranks of carried values alone. */
static gv_status add_to_shape(gvi_typed_loop *loop, gvi_site site, gvi_term term) {
    gvi_term both[] = {loop->shape, term};
    if (term.shape == GVI_NO_AXES) return GV_OK;
    GVI_TRY(gvi_broadcast_terms(typer_of(loop), site, both, 2));
    loop->shape = both[0];
    return GV_OK;
}

gv_status gvi_start_loop(gvi_typed_loop *loop, gvi_typed_loop *outer, gvi_scope *scope,
                         const gvi_syntax_node *head, gvi_term *bounds) {
    const gvi_name *counter = gvi_own_name(scope, head->site.spelling);
    if (counter->binding || (counter->assigned && !gvi_word_is(counter->word, "_")))
        return gvi_fail_in(scope->typer, head->site.offset, GV_ERR_SYNTAX,
                           "'%.*s' is already in use; give the loop's counter a new name",
                           GVI_SHOW(head->site.spelling));
    loop->carried.scope = scope;
    loop->carried.head = head;
    loop->carried.loop.outer = outer ? &outer->carried.loop : NULL;
    loop->carried.loop.form = GVI_IN_ONE_PASS;
    loop->carried.loop.at_a_time = 0;
    loop->carried.loop.has_break = head->loop.has_break;
    loop->type_changes = 0;
    loop->across = NULL;
    loop->shape = outer ? outer->shape : (gvi_term){0};
    GVI_TRY(read_bounds(loop, bounds, head->child_count));
    GVI_TRY(add_to_shape(loop, head->site, loop->bounds));
    GVI_TRY(gvi_find_carried_names(&loop->carried));
    save_graph(&loop->before, scope->typer->graph);
    return start_body(loop);
}

gv_status gvi_restart_in_passes(gvi_typed_loop *loop, const gvi_syntax_node *across) {
    loop->across = across;
    loop->carried.loop.form = GVI_IN_PASSES;
    return restart(loop);
}

gv_status gvi_type_break(gvi_typed_loop *loop, gvi_site site, gvi_term condition, bool *again) {
    gvi_carried_names *carried = &loop->carried;
    gvi_graph *graph = typer_of(loop)->graph;
    const gvi_term before = loop->shape;
    GVI_TRY(gvi_require_value(typer_of(loop), condition));
    GVI_TRY(gvi_unify(typer_of(loop), site, GVI_DOMAIN_BOOL, &condition, 1));
    GVI_TRY(add_to_shape(loop, site, condition));
    *again = gvi_axes_in(graph, loop->shape.shape) != gvi_axes_in(graph, before.shape) ||
             loop->shape.rank != before.rank;
    if (*again) return restart(loop);
    GVI_TRY(gvi_give_values(carried));
    gvi_break_if(graph, &carried->loop, condition.node);
    for (unsigned i = 0; i < carried->loop.count; i++)
        if (gvi_has_carried_type(carried, i)) gvi_take_value(carried, i);
    return GV_OK;
}

static gv_status refuse_type(const gvi_typed_loop *loop, const gvi_carried_name *carried,
                             const char *problem) {
    return gvi_fail_in(typer_of(loop), carried->site.offset, GV_ERR_TYPE,
                       "'%.*s' has no stable type: it starts a round as %s, %s; convert what is assigned to "
                       "it, as with %s()",
                       GVI_SHOW(carried->site.spelling), gvi_name_of(carried->type.dtype), problem,
                       gvi_name_of(carried->type.dtype));
}

/* A change of type may reach only one more name with each try, so the limit grows with their count. */
static gv_status settle_types(gvi_typed_loop *loop, bool *again) {
    const gvi_carried_name *changed = gvi_update_types(&loop->carried);
    if ((*again = changed != NULL))
        return ++loop->type_changes > 2 * loop->carried.loop.count + GV_MAX_RANK
                   ? refuse_type(loop, changed, "and the next as another")
                   : GV_OK;
    for (unsigned i = 0; i < loop->carried.loop.count; i++)
        if (loop->carried.names[i].was_narrowed)
            return refuse_type(loop, &loop->carried.names[i], "which cannot hold its value at a break");
    return GV_OK;
}

static gv_status close_loop(gvi_typed_loop *loop) {
    gvi_carried_names *carried = &loop->carried;
    gvi_close_loop(typer_of(loop)->graph, &carried->loop);
    forget_counted_mask(typer_of(loop));
    gvi_unset_other_names(carried);
    for (unsigned i = 0; i < carried->loop.count; i++) {
        gvi_name *name = carried->names[i].name;
        gvi_take_value(carried, i);
        if (name->binding && name->binding->kind == GVI_BINDS_RESULT)
            GVI_TRY(gvi_assign_name(carried->scope, carried->names[i].site, (gvi_term[]){name->term}));
    }
    return GV_OK;
}

gv_status gvi_end_loop(gvi_typed_loop *loop, bool *again) {
    gvi_typer *typer = typer_of(loop);
    gvi_loop *own = &loop->carried.loop;
    GVI_TRY(gvi_give_values(&loop->carried));
    GVI_TRY(settle_types(loop, again));
    if (!*again && own->form == GVI_IN_ONE_PASS && !loop->before.nesting.elementwise) {
        own->form = gvi_form_within_budget(typer->graph, own, typer->source->budget);
        *again = own->form != GVI_IN_ONE_PASS;
    }
    return *again ? restart(loop) : close_loop(loop);
}

/* Its number, or the count of carried names if it is not one of them or does not have its carried type. */
static unsigned find_target(const gvi_typed_loop *loop, gvi_site site) {
    const gvi_carried_names *carried = &loop->carried;
    unsigned number = 0;
    while (number < carried->loop.count &&
           !(carried->names[number].name->call == carried->scope->frame.call &&
             gvi_same_word(carried->names[number].site.spelling, site.spelling) &&
             gvi_has_carried_type(carried, number)))
        number++;
    return number;
}

/* After a name's last part, it gives the count of carried names. */
static unsigned next_part(const gvi_carried_names *carried, unsigned number) {
    const unsigned other = carried->names[number].other_part;
    return other > number ? other : carried->loop.count;
}

static gvi_node_id mask_for_write(gvi_typed_loop *loop, gvi_site site) {
    gvi_carried_names *carried = &loop->carried;
    const unsigned number = find_target(loop, site);
    if (number == carried->loop.count) return GVI_NONE;
    gvi_node_id mask = GVI_NONE;
    for (unsigned part = number; part < carried->loop.count; part = next_part(carried, part)) {
        gvi_give_value(carried, part);
        mask = gvi_mask_for_write(typer_of(loop)->graph, &carried->loop, &carried->loop.carried[part]);
    }
    if (mask != GVI_NONE) gvi_take_value(carried, number);
    return mask;
}

void gvi_before_target(gvi_typed_loop *loop, gvi_site site) {
    typer_of(loop)->graph->needs_passes |= gvi_is_elementwise(loop);
    mask_for_write(loop, site);
}

void gvi_before_write(gvi_typed_loop *loop, gvi_site site) {
    loop->carried.scope->write_mask = mask_for_write(loop, site);
}

void gvi_after_write(gvi_typed_loop *loop, gvi_site site) {
    gvi_carried_names *carried = &loop->carried;
    for (unsigned part = find_target(loop, site);
         carried->scope->write_mask != GVI_NONE && part < carried->loop.count;
         part = next_part(carried, part)) {
        gvi_give_value(carried, part);
        gvi_note_masked_write(typer_of(loop)->graph, &carried->loop.carried[part]);
    }
    carried->scope->write_mask = GVI_NONE;
}
