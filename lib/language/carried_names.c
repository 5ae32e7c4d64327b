#include "language/carried_names.h"

#include "ir/convert.h"
#include "language/shapes.h"
#include "language/typing.h"

static bool assigns(const gvi_syntax_node *node) {
    return node->kind == GVI_SYNTAX_ASSIGNMENT || node->kind == GVI_SYNTAX_FOR;
}

static bool has_value(const gvi_name *name) {
    if (name->binding) return gvi_is_callers_vector(name->binding) || name->assigned;
    return name->assigned && !name->is_counter && !gvi_word_is(name->word, "_");
}

/* Two names may be bound to one vector. */
static bool is_carried(const gvi_carried_names *carried, const gvi_name *name) {
    for (unsigned i = 0; i < carried->loop.count; i++)
        if (carried->names[i].name == name || (gvi_is_callers_vector(name->binding) &&
                                               carried->loop.carried[i].variable == name->binding->number))
            return true;
    return false;
}

static gv_status add(gvi_carried_names *carried, gvi_carried_name added) {
    const gvi_binding *binding = added.name->binding;
    gvi_loop *loop = &carried->loop;
    if (loop->count == GVI_MAX_CARRIED)
        return gvi_fail_in(carried->scope->typer, added.site.offset, GV_ERR_LIMIT,
                           "the loop carries more than %d values from round to round", GVI_MAX_CARRIED);
    carried->names[added.other_part].other_part = (uint8_t)loop->count;
    carried->names[loop->count] = added;
    loop->carried[loop->count++].variable =
        gvi_is_callers_vector(binding) ? (uint16_t)(binding->number + added.is_imaginary) : GVI_NONE;
    return GV_OK;
}

static gv_status add_imaginary_parts(gvi_carried_names *carried) {
    for (unsigned i = 0; i < carried->loop.count; i++) {
        gvi_carried_name imaginary = carried->names[i];
        imaginary.is_imaginary = true;
        if (gvi_is_complex(imaginary.type.dtype) && imaginary.other_part == i)
            GVI_TRY(add(carried, imaginary));
    }
    return GV_OK;
}

gv_status gvi_find_carried_names(gvi_carried_names *carried) {
    gvi_loop *loop = &carried->loop;
    loop->count = 0;
    for (const gvi_syntax_node *node = carried->head + 1; node <= carried->head + carried->head->loop.length;
         node++) {
        gvi_name *name =
            node->kind == GVI_SYNTAX_ASSIGNMENT ? gvi_own_name(carried->scope, node->site.spelling) : NULL;
        if (!name || !has_value(name) || is_carried(carried, name)) continue;
        gvi_carried_name found = {name, .site = node->site, .other_part = (uint8_t)loop->count};
        GVI_TRY(gvi_read_value(carried->scope, node->site, name, &found.entering));
        found.type = found.entering;
        GVI_TRY(add(carried, found));
    }
    return GV_OK;
}

void gvi_unset_other_names(const gvi_carried_names *carried) {
    for (const gvi_syntax_node *node = carried->head; node <= carried->head + carried->head->loop.length;
         node++) {
        gvi_name *name = assigns(node) ? gvi_own_name(carried->scope, node->site.spelling) : NULL;
        /* An outer loop's counter stays, so that assigning to it is refused. */
        if (!name || is_carried(carried, name) ||
            (name->assigned && name->term.offset < carried->head->site.offset && name->is_counter))
            continue;
        if (name->binding && name->binding->kind == GVI_BINDS_SCALAR) continue;
        name->is_from_loop = true;
        name->assigned = name->is_counter = false;
        name->term.offset = node->site.offset;
    }
}

/* It may drop an imaginary part, but then the carried type changes, and the body is typed again. */
static gv_status give(gvi_carried_names *carried, unsigned number, gvi_term term) {
    gvi_typer *typer = carried->scope->typer;
    const gvi_carried_name *each = &carried->names[number];
    if (term.dtype != each->type.dtype) {
        if (!gvi_is_complex(term.dtype)) GVI_TRY(gvi_resolve_for_store(typer, &term, each->type.dtype));
        term.node = gvi_convert(typer->graph, term.node, each->type.dtype);
    }
    carried->loop.carried[number].value = gvi_parts_of(typer->graph, term.node).at[each->is_imaginary];
    return GV_OK;
}

static gv_status broadcast(gvi_typer *typer, const gvi_carried_name *carried, gvi_term *type,
                           gvi_term other) {
    const gvi_binding *binding = carried->name->binding;
    const bool is_fixed = binding && binding->kind != GVI_BINDS_NEW,
               grows = gvi_axes_in(typer->graph, other.shape) & ~gvi_axes_in(typer->graph, type->shape);
    if ((is_fixed && grows) || !gvi_decide_lengths_agree(typer->graph, type->shape, other.shape))
        return gvi_fail_in(
            typer, carried->site.offset, GV_ERR_LENGTH,
            "'%.*s' has shape %s, but the loop needs it to have the shape %s too; a carried value keeps one "
            "shape, with an element for each that has its own bounds or break",
            GVI_SHOW(carried->site.spelling), gvi_shape_of(typer, *type).text,
            gvi_shape_of(typer, other).text);
    if (is_fixed) return GV_OK;
    type->shape = gvi_join_shapes(typer->graph, type->shape, other.shape);
    type->rank = GVI_MAX(type->rank, other.rank);
    return grows ? gvi_check_count(typer, carried->site, *type) : GV_OK;
}

gv_status gvi_give_entering_values(gvi_carried_names *carried, gvi_term shape) {
    gvi_typer *typer = carried->scope->typer;
    GVI_TRY(add_imaginary_parts(carried));
    for (unsigned i = 0; i < carried->loop.count; i++) {
        gvi_carried_name *each = &carried->names[i];
        gvi_carried *value = &carried->loop.carried[i];
        GVI_TRY(broadcast(typer, each, &each->type, shape));
        GVI_TRY(give(carried, i, each->entering));
        value->shape = each->type.shape;
        value->dtype = (uint8_t)gvi_part_dtype(each->type.dtype);
        each->next = each->type;
        each->was_narrowed = false;
    }
    return GV_OK;
}

/* A weak value is meant to take another type, but not to lose its fraction. */
static bool can_hold(gvi_term type, gvi_term term) {
    if (gvi_is_complex(term.dtype) && !gvi_is_complex(type.dtype)) return false;
    type.dtype = (uint8_t)gvi_part_dtype(type.dtype);
    term.dtype = (uint8_t)gvi_part_dtype(term.dtype);
    if (type.dtype == term.dtype || term.dtype == GV_BOOL) return true;
    if (term.weak) return gvi_is_float(type.dtype) || (!gvi_is_float(term.dtype) && type.dtype != GV_BOOL);
    return gvi_size_of(term.dtype) < 8 &&
           (type.dtype == GV_F64 || (type.dtype == GV_I64 && !gvi_is_float(term.dtype)));
}

gv_status gvi_give_values(gvi_carried_names *carried) {
    gvi_typer *typer = carried->scope->typer;
    for (unsigned i = 0; i < carried->loop.count; i++) {
        gvi_carried_name *each = &carried->names[i];
        const gvi_term term = each->name->term;
        if (carried->loop.carried[i].variable != GVI_NONE) continue;
        GVI_TRY(broadcast(typer, each, &each->next, term));
        /* In t = x; for ... { y += t; t = 0 }, the 0 must not make an integer of x. */
        if (!term.weak || can_hold(term, each->next)) {
            each->next.dtype = term.dtype;
            each->next.weak = term.weak;
        }
        if (term.weak && each->next.weak && gvi_is_float(each->type.dtype) &&
            !gvi_is_complex(each->next.dtype))
            each->next.dtype = GV_F64;
        each->was_narrowed |= !can_hold(each->type, term);
        GVI_TRY(give(carried, i, term));
    }
    return GV_OK;
}

static bool is_same_type(const gvi_graph *graph, gvi_term a, gvi_term b) {
    return a.dtype == b.dtype && a.weak == b.weak && a.rank == b.rank &&
           gvi_axes_in(graph, a.shape) == gvi_axes_in(graph, b.shape);
}

const gvi_carried_name *gvi_update_types(gvi_carried_names *carried) {
    const gvi_carried_name *changed = NULL;
    for (gvi_carried_name *each = carried->names + carried->loop.count; each-- > carried->names;) {
        if (is_same_type(carried->scope->typer->graph, each->type, each->next)) continue;
        changed = each;
        const gvi_term former = each->type;
        each->type = each->next;
        each->next = former;
    }
    return changed;
}

bool gvi_has_carried_type(const gvi_carried_names *carried, unsigned number) {
    const gvi_carried_name *each = &carried->names[number];
    return carried->loop.carried[number].variable != GVI_NONE ||
           is_same_type(carried->scope->typer->graph, each->name->term, each->type);
}

void gvi_give_value(gvi_carried_names *carried, unsigned number) {
    const gvi_carried_name *each = &carried->names[number];
    carried->loop.carried[number].value =
        gvi_parts_of(carried->scope->typer->graph, each->name->term.node).at[each->is_imaginary];
}

void gvi_take_value(const gvi_carried_names *carried, unsigned number) {
    const gvi_carried_name *each = &carried->names[number];
    const gvi_carried *values = carried->loop.carried;
    gvi_name *name = each->name;
    if (each->is_imaginary) return;
    name->term = each->type;
    name->term.node = gvi_join_parts(carried->scope->typer->graph,
                                     (gvi_parts){1U + gvi_is_complex(each->type.dtype),
                                                 {values[number].value, values[each->other_part].value}});
    name->assigned = true;
    name->has_own_memory = carried->loop.form == GVI_IN_PASSES;
}
