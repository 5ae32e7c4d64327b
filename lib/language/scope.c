#include "language/scope.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "ir/convert.h"
#include "ir/memory.h"
#include "ir/views.h"
#include "language/functions.h"
#include "language/shapes.h"
#include "language/typing.h"

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"inf", (double)INFINITY}, {"nan", (double)NAN}};

/* The name's place in the table, which is empty if the name is new. */
static gvi_name *place_in(const gvi_scope *scope, unsigned function, gvi_word word) {
    size_t at = (gvi_hash(word.start, word.length) + (size_t)function * 0x9e3779b1) % scope->capacity;
    while (scope->names[at].word.start &&
           (scope->names[at].function != function || !gvi_same_word(scope->names[at].word, word)))
        at = (at + 1) % scope->capacity;
    return &scope->names[at];
}

static bool is_own(const gvi_scope *scope, const gvi_name *name) {
    return name->word.start && name->call == scope->frame.call;
}

/* A function's own names hide the others, once it has assigned them. */
static gvi_name *place_of(const gvi_scope *scope, gvi_word word) {
    gvi_name *name = place_in(scope, scope->frame.function, word);
    return scope->frame.function && !is_own(scope, name) ? place_in(scope, 0, word) : name;
}

gvi_name *gvi_own_name(const gvi_scope *scope, gvi_word word) {
    gvi_name *name = place_in(scope, scope->frame.function, word);
    if (!name->word.start) name->word = word;
    if (name->call != scope->frame.call) name->assigned = name->is_counter = false;
    name->function = scope->frame.function;
    name->call = scope->frame.call;
    name->used |= gvi_word_is(word, "_") && !name->binding;
    name->has_own_memory = false;
    return name;
}

static void add_variable(gvi_graph *graph, const gvi_binding *binding, bool is_flat) {
    gvi_role role = binding->kind == GVI_BINDS_VECTOR   ? GVI_VECTOR
                    : binding->kind == GVI_BINDS_RESULT ? GVI_RESULT
                                                        : GVI_SINGLE;
    gvi_variable *variable = &graph->variables[gvi_add_variable(graph, role, binding->dtype)],
                 *last_part = &graph->variables[graph->variable_count - 1];
    variable->given = last_part->given = binding->layout;
    if (is_flat || role != GVI_VECTOR) return;
    gvi_symbolic_layout shape = gvi_blank_layout();
    for (int axis = 0; axis < binding->rank; axis++)
        if (binding->varying_axes >> axis & 1)
            shape.lengths[axis] = gvi_measure(graph, GVI_AXIS_LENGTH, binding->number, axis);
    variable->place.layout = last_part->place.layout = gvi_add_layout(graph, &shape);
}

gv_status gvi_open_scope(gvi_scope *scope, gvi_typer *typer, size_t max_assigned) {
    const gvi_source *source = typer->source;
    size_t max_names = source->binding_count + max_assigned + 1;
    *scope = (gvi_scope){typer, calloc(2 * max_names, sizeof(gvi_name)), .capacity = 2 * max_names,
                         .write_mask = GVI_NONE};
    if (!scope->names)
        return gvi_out_of_host_memory(scope->capacity * sizeof(gvi_name), "the expression's names");
    typer->graph->nodes[GVI_LENGTH_NODE].value.u64 = source->length;
    for (const gvi_binding *binding = source->bindings; binding < source->bindings + source->binding_count;
         binding++) {
        gvi_name *name = place_of(scope, gvi_word_of(binding->name));
        if (name->word.start)
            return gvi_fail(GV_ERR_INVALID, "the name '%.*s' is bound twice", GVI_SHOW(name->word));
        *name = (gvi_name){.word = gvi_word_of(binding->name), .binding = binding};
        if (binding->kind != GVI_BINDS_SCALAR && binding->number == typer->graph->variable_count)
            add_variable(typer->graph, binding, source->is_flat);
    }
    return GV_OK;
}

static gv_status refuse_name(const gvi_scope *scope, gvi_site site, const char *hint) {
    gvi_guess guess = {.wanted = site.spelling};
    for (size_t i = 0; i < scope->capacity; i++)
        if (is_own(scope, &scope->names[i]) || (scope->names[i].word.start && !scope->names[i].function))
            gvi_consider(&guess, scope->names[i].word);
    for (size_t i = 0; i < sizeof constants / sizeof constants[0]; i++)
        gvi_consider(&guess, gvi_word_of(constants[i].name));
    if (gvi_word_is(site.spelling, "M_PI")) guess.best = gvi_word_of("pi");
    if (gvi_word_is(site.spelling, "INFINITY")) guess.best = gvi_word_of("inf");
    if (gvi_word_is(site.spelling, "newaxis")) guess.best = gvi_word_of("None");
    gvi_function function;
    if (gvi_word_is(site.spelling, "not")) hint = "; for logic, write !";
    if (gvi_find_function(site.spelling, &function))
        hint = "; to call the function, put its arguments in parentheses";
    if (guess.best.start && !*hint)
        return gvi_fail_in(scope->typer, site.offset, GV_ERR_SYNTAX,
                           "'%.*s' is neither bound nor assigned earlier; did you mean %.*s?",
                           GVI_SHOW(site.spelling), GVI_SHOW(guess.best));
    return gvi_fail_in(scope->typer, site.offset, GV_ERR_SYNTAX,
                       "'%.*s' is neither bound nor assigned earlier%s", GVI_SHOW(site.spelling), hint);
}

static gv_status read_constant(gvi_scope *scope, gvi_site site, const char *hint, gvi_term *term) {
    gvi_graph *graph = scope->typer->graph;
    gvi_word word = site.spelling;
    bool is_true = gvi_word_is(word, "true") || gvi_word_is(word, "True");
    *term = (gvi_term){.dtype = GV_BOOL, .offset = site.offset};
    if (gvi_word_is(word, "None")) {
        term->kind = GVI_TERM_NONE;
        return GV_OK;
    }
    if (is_true || gvi_word_is(word, "false") || gvi_word_is(word, "False")) {
        term->node = gvi_constant(graph, GV_I32, (gvi_value){.i32 = is_true});
        return GV_OK;
    }
    for (size_t i = 0; i < sizeof constants / sizeof constants[0]; i++) {
        if (!gvi_word_is(word, constants[i].name)) continue;
        *term = (gvi_term){gvi_constant(graph, GV_F64, (gvi_value){.f64 = constants[i].value}), GV_F64, true,
                           .offset = site.offset};
        return GV_OK;
    }
    return refuse_name(scope, site, hint);
}

/* With no node yet. */
static gvi_term term_for(const gvi_scope *scope, gvi_site site, const gvi_binding *binding) {
    return (gvi_term){.dtype = binding->dtype,
                      .offset = site.offset,
                      .rank = binding->rank,
                      .name_length = (uint8_t)site.spelling.length,
                      .shape = binding->kind == GVI_BINDS_VECTOR
                                   ? scope->typer->graph->variables[binding->number].place.layout
                                   : GVI_NO_AXES};
}

static gv_status refuse_unset(const gvi_scope *scope, size_t offset, const gvi_name *name) {
    return gvi_fail_in(
        scope->typer, offset, GV_ERR_SYNTAX,
        "'%.*s' gets its first value in a loop, so it has none before that or after the loop; to "
        "carry a value, assign it before the loop too",
        GVI_SHOW(name->word));
}

static gvi_node_id read_scalar(gvi_typer *typer, const gvi_binding *binding) {
    gvi_parts parts = {.count = 1U + gvi_is_complex(binding->dtype)};
    for (unsigned i = 0, number = binding->number; i < parts.count; i++, number += GVI_MAX_VARIABLES)
        parts.at[i] = gvi_argument(typer->graph, gvi_part_dtype(binding->dtype), number,
                                   typer->source->arguments[number]);
    return gvi_join_parts(typer->graph, parts);
}

gv_status gvi_read_value(gvi_scope *scope, gvi_site site, const gvi_name *name, gvi_term *term) {
    gvi_graph *graph = scope->typer->graph;
    const gvi_binding *binding = name->binding;
    if (gvi_is_callers_vector(binding)) {
        *term = term_for(scope, site, binding);
        term->node = gvi_read_all_parts(graph, binding->number, false);
    } else if (binding && binding->kind == GVI_BINDS_SCALAR) {
        *term = term_for(scope, site, binding);
        term->node = read_scalar(scope->typer, binding);
        term->weak = binding->dtype != GV_BOOL;
    } else if (name->assigned) {
        *term = name->term;
        term->offset = site.offset;
        term->name_length = (uint8_t)GVI_MIN(site.spelling.length, GVI_LONGEST_NAME);
    } else if (!binding || name->is_from_loop) {
        return refuse_unset(scope, site.offset, name);
    } else if (binding->kind == GVI_BINDS_NEW) {
        return gvi_fail_in(
            scope->typer, site.offset, GV_ERR_INVALID,
            "'%.*s' is a new vector, so it has no shape or elements until all of it is assigned",
            GVI_SHOW(site.spelling));
    } else {
        return gvi_fail_in(scope->typer, site.offset, GV_ERR_INVALID,
                           "'%.*s' is an output to the host, so it cannot be read before it is "
                           "assigned; to pass a value in, bind it without &, and for an array, bind a gv_vec",
                           GVI_SHOW(site.spelling));
    }
    return GV_OK;
}

gv_status gvi_read_name(gvi_scope *scope, gvi_site site, const char *hint, gvi_term *term) {
    gvi_name *name = place_of(scope, site.spelling);
    if (!name->word.start) return read_constant(scope, site, hint, term);
    name->used = true;
    return gvi_read_value(scope, site, name, term);
}

static gv_status check_assignable(gvi_typer *typer, gvi_site site, const gvi_binding *binding) {
    if (binding->kind == GVI_BINDS_SCALAR)
        return gvi_fail_in(typer, site.offset, GV_ERR_INVALID,
                           "'%.*s' is a scalar passed by value, so assigning to it would be lost; bind "
                           "its address to get a result, or use a new name",
                           GVI_SHOW(site.spelling));
    if (binding->is_const && binding->layout && gvi_may_repeat(binding->layout))
        return gvi_fail_in(
            typer, site.offset, GV_ERR_INVALID,
            "'%.*s' is read-only, because its steps may reach one element twice in its shape %s",
            GVI_SHOW(site.spelling), gvi_format_shape(binding->layout).text);
    if (binding->is_const)
        return gvi_fail_in(typer, site.offset, GV_ERR_INVALID,
                           "'%.*s' is a const or read-only vector, so it cannot be assigned",
                           GVI_SHOW(site.spelling));
    return GV_OK;
}

/* Each part is computed only for its own slice, with plain loads in place of gathers. */
static bool store_concat(gvi_typer *typer, unsigned variable, gvi_term value) {
    gvi_graph *graph = typer->graph;
    const gvi_concatenation *concat = &typer->latest_concat;
    const gvi_place place = graph->variables[variable].place;
    if (!concat->count || concat->node != value.node || graph->nesting.open || typer->mismatch[0] ||
        place.imaginary || !gvi_known_same_shape(graph, place.layout, value.shape) ||
        !gvi_known_same_shape(graph, concat->shape, value.shape))
        return false;
    gvi_slicing slicing = gvi_whole_slicing(concat->part_shape);
    for (unsigned i = 0; i < concat->count; i++) {
        slicing.starts[concat->axis] = gvi_times(graph, gvi_integer(graph, i),
                                                 gvi_length_along(graph, concat->part_shape, concat->axis));
        gvi_store_part(graph, gvi_slice(graph, gvi_read_from_memory(graph, variable), &slicing),
                       concat->parts[i], place.layout);
    }
    return true;
}

static gv_status assign_bound(gvi_scope *scope, gvi_site site, const gvi_binding *binding, gvi_term *term) {
    gvi_graph *graph = scope->typer->graph;
    GVI_TRY(check_assignable(scope->typer, site, binding));
    if (binding->kind != GVI_BINDS_VECTOR && term->shape != GVI_NO_AXES)
        return gvi_fail_in(scope->typer, site.offset, GV_ERR_LENGTH,
                           "'%.*s' holds one value, but this gives one for each element of the shape %s; "
                           "reduce them, as with sum()",
                           GVI_SHOW(site.spelling), gvi_shape_of(scope->typer, *term).text);
    gvi_term seen = term_for(scope, site, binding);
    gvi_check_broadcasts_to(scope->typer, seen, *term);
    GVI_TRY(gvi_resolve_for_store(scope->typer, term, binding->dtype));
    if (binding->kind == GVI_BINDS_RESULT) {
        seen.node = gvi_convert(graph, term->node, binding->dtype);
        gvi_store_result(graph, binding->number,
                         gvi_is_complex(term->dtype) && binding->dtype == GV_BOOL ? seen.node : term->node);
        /* A sum stays weak in a double of the host, so asking for it does not widen what follows. */
        seen.weak = gvi_part_dtype(binding->dtype) == GV_F64 && term->weak;
    } else if (!store_concat(scope->typer, binding->number, *term)) {
        gvi_store_all_parts(graph, binding->number, term->node);
    }
    *term = seen;
    return GV_OK;
}

static gv_status refuse_counter(const gvi_scope *scope, gvi_site site) {
    return gvi_fail_in(scope->typer, site.offset, GV_ERR_SYNTAX,
                       "'%.*s' is a loop's counter, so it cannot be assigned; use a new name",
                       GVI_SHOW(site.spelling));
}

gv_status gvi_assign_name(gvi_scope *scope, gvi_site site, gvi_term *term) {
    gvi_name *name = gvi_own_name(scope, site.spelling);
    if (name->is_counter) return refuse_counter(scope, site);
    if (name->binding && name->binding->kind == GVI_BINDS_NEW)
        term->weak = false;
    else if (name->binding)
        GVI_TRY(assign_bound(scope, site, name->binding, term));
    name->used |= name->binding != NULL;
    name->term = *term;
    name->assigned = true;
    return GV_OK;
}

void gvi_bind_parameter(gvi_scope *scope, gvi_word word, gvi_term value) {
    gvi_name *name = gvi_own_name(scope, word);
    name->term = value;
    name->used = name->assigned = true;
}

gv_status gvi_require_own(const gvi_scope *scope, gvi_site site) {
    const gvi_name *name = place_of(scope, site.spelling);
    if (!name->word.start || is_own(scope, name)) return GV_OK;
    return gvi_fail_in(
        scope->typer, site.offset, GV_ERR_SYNTAX,
        "'%.*s' is from outside the function, which assigns only its own names; pass it in, and return "
        "the new value",
        GVI_SHOW(site.spelling));
}

/* The statement that calls a function may be about to assign to the memory of a value that it passes. */
static gvi_node_id memory_for(const gvi_scope *scope, gvi_name *name, gvi_term term) {
    bool may_share = !name->function || name->has_own_memory;
    name->has_own_memory = true;
    return (may_share ? gvi_keep : gvi_keep_copy)(scope->typer->graph, term.node, term.shape, term.dtype);
}

gv_status gvi_read_target(gvi_scope *scope, gvi_site site, gvi_term *term) {
    gvi_graph *graph = scope->typer->graph;
    gvi_name *name = place_of(scope, site.spelling);
    if (!name->word.start) return refuse_name(scope, site, "");
    GVI_TRY(gvi_require_own(scope, site));
    if (name->is_counter) return refuse_counter(scope, site);
    if (name->binding) GVI_TRY(check_assignable(scope->typer, site, name->binding));
    name->used |= name->binding != NULL;
    GVI_TRY(gvi_read_value(scope, site, name, term));
    term->weak = false;
    name->is_single_target = term->shape == GVI_NO_AXES;
    if (name->is_single_target) return GV_OK;
    term->node = gvi_is_callers_vector(name->binding) ? gvi_read_all_parts(graph, name->binding->number, true)
                                                      : memory_for(scope, name, *term);
    return GV_OK;
}

gv_status gvi_assign_part(gvi_scope *scope, gvi_site site, gvi_term target, gvi_term value) {
    gvi_graph *graph = scope->typer->graph;
    gvi_name *name = place_of(scope, site.spelling);
    gvi_term whole;
    GVI_TRY(gvi_read_value(scope, site, name, &whole));
    gvi_check_broadcasts_to(scope->typer, target, value);
    GVI_TRY(gvi_resolve_for_store(scope->typer, &value, whole.dtype));
    whole.weak = name->term.weak = false;
    /* An axis that the target has and its load lacks was sliced from one of length 1, so it is empty. */
    if (scope->typer->mismatch[0] ||
        gvi_axes_in(graph, target.shape) != gvi_axes_in(graph, gvi_node_of(scope->typer, target)->shape))
        return GV_OK;
    if (scope->write_mask != GVI_NONE)
        value.node = GVI_APPLY_TO(graph, where, scope->write_mask,
                                  gvi_convert(graph, value.node, whole.dtype), target.node);
    if (whole.shape != GVI_NO_AXES) {
        name->term.node = gvi_store_part(graph, target.node, value.node, whole.shape);
        return GV_OK;
    }
    whole.node = gvi_convert(graph, value.node, whole.dtype);
    return gvi_assign_name(scope, site, &whole);
}

gvi_node_id gvi_memory_of(gvi_scope *scope, gvi_site site, gvi_term target) {
    gvi_name *name = place_of(scope, site.spelling);
    target.shape = GVI_NO_AXES;
    return name->is_single_target ? memory_for(scope, name, target) : target.node;
}

gv_status gvi_assign_memory(gvi_scope *scope, gvi_site site, gvi_node_id load) {
    gvi_name *name = place_of(scope, site.spelling);
    gvi_term whole;
    GVI_TRY(gvi_read_value(scope, site, name, &whole));
    whole.weak = name->term.weak = false;
    whole.node = name->term.node = gvi_load_like(scope->typer->graph, load, whole.shape);
    return whole.shape == GVI_NO_AXES ? gvi_assign_name(scope, site, &whole) : GV_OK;
}

static gv_status check_all_used(const gvi_scope *scope) {
    const gvi_source *source = scope->typer->source;
    const gvi_name *unread = NULL;
    for (const gvi_name *name = scope->names; name < scope->names + scope->capacity; name++)
        if (name->word.start && !name->binding && !name->used &&
            (!unread || name->word.start < unread->word.start))
            unread = name;
    gvi_guess guess = {.wanted = unread ? unread->word : gvi_word_of("")};
    for (unsigned i = 0; i < source->binding_count; i++) {
        const gvi_name *name = place_of(scope, gvi_word_of(source->bindings[i].name));
        if (!name->used && !unread)
            return gvi_fail(GV_ERR_INVALID, "'%.*s' is bound, but the expression never uses it",
                            GVI_SHOW(name->word));
        if (!name->used) gvi_consider(&guess, name->word);
    }
    if (!unread) return GV_OK;
    size_t offset = (size_t)(unread->word.start - source->text);
    if (unread->function)
        return gvi_fail_in(scope->typer, offset, GV_ERR_SYNTAX,
                           "'%.*s' is the function's own and is never read, so its value would be lost; "
                           "return it to keep it",
                           GVI_SHOW(unread->word));
    if (guess.best.start)
        return gvi_fail_in(
            scope->typer, offset, GV_ERR_SYNTAX,
            "'%.*s' is not bound and is never read, so its value would be lost; did you mean %.*s?",
            GVI_SHOW(unread->word), GVI_SHOW(guess.best));
    return gvi_fail_in(
        scope->typer, offset, GV_ERR_SYNTAX,
        "'%.*s' is not bound and is never read, so its value would be lost; bind it to keep it",
        GVI_SHOW(unread->word));
}

/* A complex one's imaginary part comes after the caller's variables. */
static gv_status store_new_vector(gvi_typer *typer, unsigned number, gvi_term term) {
    gvi_graph *graph = typer->graph;
    gvi_variable *variable = &graph->variables[number];
    variable->place.role = term.shape == GVI_NO_AXES ? GVI_SINGLE : GVI_VECTOR;
    variable->place.dtype = (uint8_t)gvi_part_dtype(term.dtype);
    variable->place.layout = term.shape;
    variable->rank = term.rank;
    graph->has_shapes = true;
    if (gvi_is_complex(term.dtype)) {
        if (graph->variable_count == GVI_MAX_VARIABLES) return gvi_refuse_more_parts();
        variable->place.imaginary =
            (uint8_t)gvi_add_variable(graph, variable->place.role, variable->place.dtype);
        graph->variables[variable->place.imaginary].place.layout = term.shape;
    }
    gvi_store_all_parts(graph, number, term.node);
    return GV_OK;
}

gv_status gvi_close_scope(gvi_scope *scope) {
    GVI_TRY(check_all_used(scope));
    const gvi_source *source = scope->typer->source;
    gvi_graph *graph = scope->typer->graph;
    for (const gvi_binding *binding = source->bindings; binding < source->bindings + source->binding_count;
         binding++) {
        const gvi_name *name = place_of(scope, gvi_word_of(binding->name));
        if (name->is_from_loop && !name->assigned) return refuse_unset(scope, name->term.offset, name);
        if (binding->kind == GVI_BINDS_NEW)
            GVI_TRY(store_new_vector(scope->typer, binding->number, name->term));
    }
    gvi_finish_stores(graph);
    return GV_OK;
}
