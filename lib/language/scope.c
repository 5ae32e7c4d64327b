#include "language/scope.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "ir/convert.h"
#include "language/functions.h"

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"inf", (double)INFINITY}, {"nan", (double)NAN}};

/* The name's place in the table, which is empty if the name is new. */
static gvi_name *place_of(const gvi_scope *scope, gvi_word word) {
    size_t at = gvi_hash(word.start, word.length) % scope->capacity;
    while (scope->names[at].word.start && !gvi_same_word(scope->names[at].word, word))
        at = (at + 1) % scope->capacity;
    return &scope->names[at];
}

gv_status gvi_open_scope(gvi_scope *scope, gvi_typer *typer) {
    const gvi_source *source = typer->source;
    size_t max_names = source->binding_count + source->bytes / strlen("t=1;") + 1;
    *scope = (gvi_scope){typer, calloc(2 * max_names, sizeof(gvi_name)), 2 * max_names};
    if (!scope->names)
        return gvi_out_of_host_memory(scope->capacity * sizeof(gvi_name), "the expression's names");
    typer->graph->varying_axes = source->varying_axes;
    for (const gvi_binding *binding = source->bindings; binding < source->bindings + source->binding_count;
         binding++) {
        gvi_name *name = place_of(scope, gvi_word_of(binding->name));
        if (name->word.start)
            return gvi_fail(GV_ERR_INVALID, "the name '%.*s' is bound twice", GVI_SHOW(name->word));
        *name = (gvi_name){.word = gvi_word_of(binding->name), .binding = binding};
        if (binding->kind == GVI_BINDS_SCALAR || binding->number < typer->graph->variable_count) continue;
        gvi_add_variable(typer->graph,
                         binding->kind == GVI_BINDS_VECTOR   ? GVI_VECTOR
                         : binding->kind == GVI_BINDS_SINGLE ? GVI_SINGLE
                                                             : GVI_RESULT,
                         binding->dtype);
        typer->graph->variables[binding->number].varying_axes = binding->varying_axes;
    }
    return GV_OK;
}

static gv_status refuse_name(const gvi_scope *scope, gvi_site site, const char *hint) {
    gvi_guess guess = {.wanted = site.spelling};
    for (size_t i = 0; i < scope->capacity; i++)
        if (scope->names[i].word.start) gvi_consider(&guess, scope->names[i].word);
    for (size_t i = 0; i < sizeof constants / sizeof constants[0]; i++)
        gvi_consider(&guess, gvi_word_of(constants[i].name));
    if (gvi_word_is(site.spelling, "M_PI")) guess.best = gvi_word_of("pi");
    if (gvi_word_is(site.spelling, "INFINITY")) guess.best = gvi_word_of("inf");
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

gv_status gvi_read_name(gvi_scope *scope, gvi_site site, const char *hint, gvi_term *term) {
    gvi_graph *graph = scope->typer->graph;
    gvi_name *name = place_of(scope, site.spelling);
    const gvi_binding *binding = name->binding;
    for (size_t i = 0; !name->word.start; i++) {
        if (i == sizeof constants / sizeof constants[0]) return refuse_name(scope, site, hint);
        if (!gvi_word_is(site.spelling, constants[i].name)) continue;
        *term = (gvi_term){gvi_constant(graph, GV_F64, (gvi_value){.f64 = constants[i].value}), GV_F64, true,
                           site.offset};
        return GV_OK;
    }
    name->used = true;
    if (!binding || binding->kind == GVI_BINDS_RESULT) {
        if (!name->assigned)
            return gvi_fail_in(
                scope->typer, site.offset, GV_ERR_INVALID,
                "'%.*s' is an output to the host, so it cannot be read before it is "
                "assigned; to pass a value in, bind it without &, and for an array, bind a gv_vec",
                GVI_SHOW(site.spelling));
        *term = name->term;
    } else {
        bool is_scalar = binding->kind == GVI_BINDS_SCALAR;
        term->weak = is_scalar && binding->dtype != GV_BOOL;
        term->dtype = binding->dtype;
        term->node = is_scalar ? gvi_argument(graph, binding->dtype, binding->number)
                               : gvi_read(graph, binding->number);
    }
    term->offset = site.offset;
    return GV_OK;
}

/* Every pass runs over the shape that all the vectors broadcast to. */
static gv_status check_target_shape(gvi_typer *typer, gvi_site site, const gvi_binding *binding,
                                    gvi_term value) {
    if (binding->kind != GVI_BINDS_VECTOR || binding->varying_axes == typer->source->varying_axes)
        return GV_OK;
    unsigned axes = gvi_node_of(typer, value)->varying_axes;
    if (axes & ~binding->varying_axes)
        return gvi_fail_in(typer, site.offset, GV_ERR_LENGTH,
                           "'%.*s' has shape %s, so it cannot hold a value of shape %s",
                           GVI_SHOW(site.spelling), gvi_format_shape(binding->layout).text,
                           gvi_shape_along(typer, axes).text);
    return gvi_fail_in(
        typer, site.offset, GV_ERR_UNSUPPORTED,
        "'%.*s' has shape %s, but the call's vectors broadcast to %s; assign it in a call of its own",
        GVI_SHOW(site.spelling), gvi_format_shape(binding->layout).text,
        gvi_format_shape(typer->source->shape).text);
}

static gv_status check_assignable(gvi_typer *typer, gvi_site site, const gvi_binding *binding,
                                  gvi_term value) {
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
    if (binding->kind != GVI_BINDS_VECTOR && gvi_node_of(typer, value)->varying_axes)
        return gvi_fail_in(typer, site.offset, GV_ERR_LENGTH,
                           "'%.*s' holds one value, but this gives one for each element; reduce them, as "
                           "with sum()",
                           GVI_SHOW(site.spelling));
    return check_target_shape(typer, site, binding, value);
}

gv_status gvi_assign_name(gvi_scope *scope, gvi_site site, gvi_term *term) {
    gvi_graph *graph = scope->typer->graph;
    gvi_name *name = place_of(scope, site.spelling);
    const gvi_binding *binding = name->binding;
    if (!name->word.start) name->word = site.spelling;
    if (binding) {
        GVI_TRY(check_assignable(scope->typer, site, binding, *term));
        /* A float is not resolved, since going by way of the compute type would round it twice. */
        if (term->weak && !gvi_is_float(term->dtype) && gvi_dtype_in(binding->dtype, GVI_DOMAIN_INTEGER))
            GVI_TRY(gvi_resolve_weak(scope->typer, term, binding->dtype));
        if (binding->kind == GVI_BINDS_RESULT)
            gvi_store_result(graph, binding->number, term->node);
        else
            gvi_store(graph, binding->number, term->node);
        gvi_node_id seen = binding->kind == GVI_BINDS_RESULT ? gvi_convert(graph, term->node, binding->dtype)
                                                             : gvi_read(graph, binding->number);
        /* A sum stays weak in a double of the host, so asking for it does not widen what follows. */
        bool weak = binding->kind == GVI_BINDS_RESULT && binding->dtype == GV_F64 && term->weak;
        *term = (gvi_term){seen, binding->dtype, weak, term->offset};
        name->used = true;
    }
    name->term = *term;
    name->assigned = true;
    return GV_OK;
}

gv_status gvi_check_all_used(const gvi_scope *scope) {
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
