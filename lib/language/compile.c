/* Walks a source's syntax tree, and builds its graph. */
#include "language/compile.h"

#include <stdlib.h>
#include <string.h>

#include "ir/lower.h"
#include "language/advice.h"
#include "language/calls.h"
#include "language/loops.h"
#include "language/parser.h"
#include "language/scope.h"
#include "language/shapes.h"
#include "language/targets.h"
#include "language/typing.h"

/* What to go back to when a function returns. */
typedef struct {
    const gvi_syntax_node *call;
    gvi_frame frame;
    gvi_selection selection;
} caller;

/* A loop that is being typed, and what to go back to for another try at its body. */
typedef struct {
    gvi_typed_loop typed;
    caller place;
    gvi_term *top, *next_item;
    unsigned depth;
    size_t types_length;
} open_loop;

typedef struct {
    gvi_syntax_tree tree;
    gvi_typer typer;
    gvi_scope scope;
    gvi_term *stack; /* of the terms that no node has taken yet */
    gvi_term *top;
    gvi_term *next_item;     /* room for those of slices and tuples, in the same block */
    gvi_selection selection; /* of the latest target that had one */
    caller *callers;         /* with room for one for each function */
    unsigned depth, call_count;
    open_loop *loops; /* with room for GVI_MAX_LOOP_DEPTH, once there is one */
    unsigned loop_depth;
    gvi_text *types;
} compiler;

static gvi_typed_loop *innermost_loop(const compiler *state) {
    return state->loop_depth ? &state->loops[state->loop_depth - 1].typed : NULL;
}

static gv_status read_name(compiler *state, const gvi_syntax_node *node, gvi_term *term) {
    if (node->name.is_target && state->loop_depth) gvi_before_target(innermost_loop(state), node->site);
    if (node->name.is_target) return gvi_read_target(&state->scope, node->site, term);
    if (node->name.is_updated) GVI_TRY(gvi_require_own(&state->scope, node->site));
    bool is_whole_subscript = gvi_word_is(node->name.before, "[") && gvi_word_is(node->name.after, "]");
    const char *text = state->typer.source->text,
               *hint = gvi_word_is(node->name.before, "//") ? GVI_COMMENT_HINT
                       : is_whole_subscript ? "; a name stands for every element, so leave the index out"
                                            : "";
    gv_status status = gvi_read_name(&state->scope, node->site, hint, term);
    if (status != GV_ERR_SYNTAX || !node->name.after.start) return status;
    gvi_advise_on_name(text, node->name.before, node->site.spelling, node->name.after);
    gvi_advise_on_comment(text, node->name.before);
    return status;
}

static bool is_literal(const gvi_typer *typer, gvi_term term, gv_dtype type, gvi_value value) {
    const gvi_value *literal = gvi_literal_of(typer, term, type);
    return literal && literal->u64 == value.u64;
}

/* x**2 is an exact product. The least i64 is written as the negation of a literal that only a u64 holds. */
static gv_status apply_operator(gvi_typer *typer, gvi_site site, gvi_op op, gvi_term *args) {
    const gvi_value least = {.i64 = INT64_MIN};
    if (op == GVI_OP_negative && is_literal(typer, args[0], GV_U64, least)) {
        args[0] = (gvi_term){gvi_constant(typer->graph, GV_I64, least), GV_I64, true, .offset = site.offset};
        return GV_OK;
    }
    if (op == GVI_OP_pow && (is_literal(typer, args[1], GV_I64, (gvi_value){.i64 = 2}) ||
                             is_literal(typer, args[1], GV_F64, (gvi_value){.f64 = 2}))) {
        GVI_TRY(gvi_check_power(typer, site, args));
        GVI_TRY(gvi_unify(typer, site, GVI_DOMAIN_NUMBER, args, 2));
        op = GVI_OP_square;
    }
    return gvi_type_op(typer, site, op, args);
}

static void describe(compiler *state, gvi_site target, bool is_part, gvi_term value) {
    gvi_append(state->types, "  %.*s%s: %s%s, ", GVI_SHOW(target.spelling), is_part ? "[...]" : "",
               value.weak ? "weak " : "", gvi_name_of(value.dtype));
    if (value.shape == GVI_NO_AXES || (value.shape == GVI_FLAT && value.rank == 1))
        gvi_append(state->types, "%s\n", value.shape == GVI_FLAT ? "one for each element" : "one value");
    else
        gvi_append(state->types, "shape %s\n", gvi_shape_of(&state->typer, value).text);
}

static gv_status assign(compiler *state, const gvi_syntax_node *node, gvi_term *args) {
    gvi_scope *scope = &state->scope;
    gvi_term value = args[node->child_count - 1];
    if (value.kind == GVI_TERM_COMPRESSED) {
        state->typer.graph->needs_passes |= state->typer.graph->nesting.elementwise != 0;
        if (node->child_count == 1) GVI_TRY(gvi_read_target(scope, node->site, args));
        return gvi_assign_compressed(scope, node->site, args[0], value);
    }
    GVI_TRY(gvi_require_value(&state->typer, value));
    if (node->child_count == 1) return gvi_assign_name(scope, node->site, args);
    if (state->loop_depth) gvi_before_write(innermost_loop(state), node->site);
    GVI_TRY(args[0].kind == GVI_TERM_SELECTION
                ? gvi_assign_selection(scope, node->site, &state->selection, args[0], value)
                : gvi_assign_part(scope, node->site, args[0], value));
    if (state->loop_depth) gvi_after_write(innermost_loop(state), node->site);
    return GV_OK;
}

/* An update through a selection is no op on values, so it is left to the assignment. */
static gv_status build_operator(compiler *state, const gvi_syntax_node *node, gvi_term *args) {
    bool is_update = args[0].kind == GVI_TERM_SELECTION;
    for (unsigned i = is_update; i < node->child_count; i++)
        GVI_TRY(gvi_require_value(&state->typer, args[i]));
    if (!is_update) return apply_operator(&state->typer, node->site, node->op, args);
    state->selection.update = node->op;
    state->selection.site = node->site;
    args[0] = args[1];
    return GV_OK;
}

/* For what is only a part of a subscript or call. */
static gvi_term group(compiler *state, gvi_term_kind kind, const gvi_syntax_node *node,
                      const gvi_term *items) {
    gvi_term term = {.kind = (uint8_t)kind,
                     .offset = node->site.offset,
                     .items = state->next_item,
                     .item_count = (uint8_t)node->child_count};
    state->next_item = mempcpy(state->next_item, items, node->child_count * sizeof *items);
    return term;
}

/* A complex literal is imaginary. */
static gvi_term literal_term(gvi_graph *graph, const gvi_syntax_node *node) {
    const gv_dtype type = node->number.type;
    gvi_node_id value = gvi_constant(graph, gvi_part_dtype(type), node->number.value);
    if (gvi_is_complex(type)) value = gvi_complex(graph, gvi_constant(graph, GV_F64, (gvi_value){0}), value);
    return (gvi_term){value, (uint8_t)type, true, .offset = node->site.offset};
}

/* args[0] = node(args...) */
static gv_status build_node(compiler *state, const gvi_syntax_node *node, gvi_term *args) {
    gvi_typer *typer = &state->typer;
    switch (node->kind) {
    case GVI_SYNTAX_NUMBER: args[0] = literal_term(typer->graph, node); break;
    case GVI_SYNTAX_NAME: return read_name(state, node, args);
    case GVI_SYNTAX_OPERATOR: return build_operator(state, node, args);
    case GVI_SYNTAX_CALL:
        return gvi_call_function(typer, node->site, node->function, args, node->child_count);
    case GVI_SYNTAX_KEYWORD:
        if (node->child_count == 0)
            args[0] = (gvi_term){.dtype = (uint8_t)node->keyword.dtype, .offset = node->site.offset};
        args[0].keyword = (uint8_t)node->keyword.name;
        break;
    case GVI_SYNTAX_TUPLE: args[0] = group(state, GVI_TERM_TUPLE, node, args); break;
    case GVI_SYNTAX_SUBSCRIPT:
        GVI_TRY(gvi_require_value(typer, args[0]));
        return gvi_type_subscript(typer, node->site, args, args + 1, node->child_count - 1,
                                  node->is_target ? &state->selection : NULL);
    case GVI_SYNTAX_SLICE: args[0] = group(state, GVI_TERM_SLICE, node, args); break;
    case GVI_SYNTAX_OMITTED: args[0] = group(state, GVI_TERM_NONE, node, args); break;
    case GVI_SYNTAX_ELLIPSIS: args[0] = group(state, GVI_TERM_ELLIPSIS, node, args); break;
    case GVI_SYNTAX_ASSIGNMENT:
        GVI_TRY(assign(state, node, args));
        if (state->types && state->depth == 0) describe(state, node->site, node->child_count > 1, args[0]);
        break;
    case GVI_SYNTAX_AGAIN: args[0] = *(args - node->distance); break;
    default: /* the rest pass values on, and the walk does what else they need */
        for (unsigned i = 0; i < node->child_count; i++) GVI_TRY(gvi_require_value(typer, args[i]));
    }
    return GV_OK;
}

/* Once the graph is full its nodes mean nothing, so any other failure would be a false one. */
static gv_status unless_full(compiler *state, size_t offset, gv_status status) {
    if (!state->typer.graph->full) return status;
    return gvi_fail_in(&state->typer, offset, GV_ERR_LIMIT,
                       "the expression takes more than %d instructions; split it into several calls",
                       GVI_MAX_INSTRUCTIONS);
}

/* Gives the function's last node before its body. */
static const gvi_syntax_node *enter(compiler *state, const gvi_syntax_node *call, const gvi_term *args) {
    const gvi_syntax_node *node =
        &state->tree.nodes.items[state->tree.definitions.items[call->definition].first];
    state->callers[state->depth++] = (caller){call, state->scope.frame, state->selection};
    state->scope.frame = (gvi_frame){call->definition + 1, ++state->call_count};
    for (unsigned i = 0; i < call->child_count; i++)
        gvi_bind_parameter(&state->scope, (++node)->site.spelling, args[i]);
    return node;
}

/* Gives the call. */
static const gvi_syntax_node *leave(compiler *state, gvi_term *results, unsigned count) {
    const caller *back = &state->callers[--state->depth];
    state->scope.frame = back->frame;
    state->selection = back->selection;
    for (unsigned i = 0; i < count; i++)
        results[i].offset = back->call->site.offset, results[i].name_length = 0;
    return back->call;
}

static gv_status make_room_to_walk(compiler *state) {
    const gvi_syntax_tree *tree = &state->tree;
    /* After a failure the count may be past the limit, but the walk never reaches that call. */
    size_t count = tree->nodes.count + GVI_MIN(tree->expanded_count, (size_t)GVI_MAX_EXPANDED_NODES) + 1,
           bytes = 2 * count * sizeof *state->stack + tree->definitions.count * sizeof *state->callers;
    if (!(state->stack = calloc(1, bytes))) return gvi_out_of_host_memory(bytes, "the expression's types");
    state->top = state->stack;
    state->next_item = state->stack + count;
    state->callers = (void *)(state->stack + 2 * count);
    return GV_OK;
}

static gv_status start_loop(compiler *state, const gvi_syntax_node *head) {
    const size_t bytes = GVI_MAX_LOOP_DEPTH * sizeof *state->loops;
    if (state->loop_depth == GVI_MAX_LOOP_DEPTH)
        return gvi_fail_in(&state->typer, head->site.offset, GV_ERR_LIMIT,
                           "with those around its function, loops are nested more than %d deep",
                           GVI_MAX_LOOP_DEPTH);
    if (!state->loops && !(state->loops = malloc(bytes)))
        return gvi_out_of_host_memory(bytes, "the expression's loops");
    gvi_typed_loop *outer = innermost_loop(state);
    open_loop *loop = &state->loops[state->loop_depth++];
    loop->place = (caller){head, state->scope.frame, state->selection};
    loop->top = state->top;
    loop->next_item = state->next_item;
    loop->depth = state->depth;
    loop->types_length = state->types ? state->types->length : 0;
    return gvi_start_loop(&loop->typed, outer, &state->scope, head, state->top);
}

/* Leaves any loops and functions within that one, and gives its head. */
static const gvi_syntax_node *go_back_to(compiler *state, open_loop *loop) {
    state->loop_depth = (unsigned)(loop - state->loops) + 1;
    state->scope.frame = loop->place.frame;
    state->selection = loop->place.selection;
    state->top = loop->top;
    state->next_item = loop->next_item;
    state->depth = loop->depth;
    if (state->types && !state->types->failed) state->types->length = loop->types_length;
    return loop->place.call;
}

/* A loop around one that has passes has passes too, so this starts with the outermost. */
static gv_status restart_in_passes(compiler *state, const gvi_syntax_node **at) {
    open_loop *loop = state->loops;
    const gvi_syntax_node *across = *at;
    while (!gvi_is_elementwise(&loop->typed)) loop++;
    *at = go_back_to(state, loop);
    return gvi_restart_in_passes(&loop->typed, across);
}

static gv_status leave_loop(compiler *state, const gvi_syntax_node **at) {
    open_loop *loop = &state->loops[state->loop_depth - 1];
    const bool ends = (*at)->kind == GVI_SYNTAX_END_OF_LOOP;
    bool again;
    GVI_TRY(ends ? gvi_end_loop(&loop->typed, &again)
                 : gvi_type_break(&loop->typed, (*at)->site, *state->top, &again));
    if (again) *at = go_back_to(state, loop);
    state->loop_depth -= ends && !again;
    return GV_OK;
}

/* The walk goes on after the node that this leaves in `at`. */
static gv_status visit(compiler *state, const gvi_syntax_node **at) {
    const gvi_syntax_tree *tree = &state->tree;
    const gvi_syntax_node *node = *at;
    state->top -= node->child_count;
    gv_status status = build_node(state, node, state->top);
    if (state->typer.graph->needs_passes) return restart_in_passes(state, at);
    GVI_TRY(status);
    switch (node->kind) {
    case GVI_SYNTAX_DEFINITION:
        *at = &tree->nodes.items[tree->definitions.items[node->definition].end - 1];
        break;
    case GVI_SYNTAX_EXPANSION: *at = enter(state, node, state->top); break;
    case GVI_SYNTAX_RETURN:
        *at = leave(state, state->top, node->child_count);
        state->top += node->child_count;
        break;
    case GVI_SYNTAX_FOR: return start_loop(state, node);
    case GVI_SYNTAX_BREAK:
    case GVI_SYNTAX_END_OF_LOOP: return leave_loop(state, at);
    case GVI_SYNTAX_ASSIGNMENT:
    case GVI_SYNTAX_END_OF_VALUES: break;
    case GVI_SYNTAX_CALL:
    case GVI_SYNTAX_SUBSCRIPT: state->top++->name_length = 0; break;
    default: state->top++;
    }
    return GV_OK;
}

/* A call jumps to its function's nodes, so that nesting takes none of the C stack. */
static gv_status build_graph(compiler *state) {
    const gvi_syntax_tree *tree = &state->tree;
    GVI_TRY(make_room_to_walk(state));
    for (size_t at = 0, visited = 0; at < tree->nodes.count; at++) {
        if (at >= tree->nodes_before_warning && !state->typer.warning.message[0] && tree->warning.message[0])
            state->typer.warning = tree->warning;
        const gvi_syntax_node *node = &tree->nodes.items[at];
        const size_t offset = node->site.offset;
        if ((visited += node->kind == GVI_SYNTAX_END_OF_LOOP ? GVI_MAX_ITEMS : 1) > GVI_MAX_VISITED_NODES)
            return gvi_fail_in(
                &state->typer, offset, GV_ERR_LIMIT,
                "the types of these loops take too long to settle; give the values that they carry "
                "their final types and shapes before each loop");
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): gvi_compile frees the stack */
        GVI_TRY(unless_full(state, offset, visit(state, &node)));
        at = (size_t)(node - tree->nodes.items);
    }
    return GV_OK;
}

static size_t count_assigned(const gvi_syntax_tree *tree) {
    size_t count = 0;
    for (size_t at = 0; at < tree->nodes.count; at++)
        count += tree->nodes.items[at].kind == GVI_SYNTAX_ASSIGNMENT ||
                 tree->nodes.items[at].kind == GVI_SYNTAX_PARAMETER ||
                 tree->nodes.items[at].kind == GVI_SYNTAX_FOR;
    return count;
}

static bool binds_result(const gvi_source *source) {
    for (unsigned i = 0; i < source->binding_count; i++)
        if (strcmp(source->bindings[i].name, GVI_RESULT_NAME) == 0) return true;
    return false;
}

/* What comes before a syntax error is checked first, since an earlier mistake is often its cause: in (float)k
 * it is the name, not the missing operator. */
static gv_status check_source(compiler *state) {
    GVI_TRY(gvi_graph_create(&state->typer.graph));
    gv_status parsed = gvi_parse(&state->tree, state->typer.source->text, binds_result(state->typer.source));
    GVI_TRY(gvi_open_scope(&state->scope, &state->typer, count_assigned(&state->tree)));
    GVI_TRY(build_graph(state));
    GVI_TRY(parsed);
    return unless_full(state, state->typer.source->bytes, gvi_close_scope(&state->scope));
}

gv_status gvi_compile(gvi_program **program, const gvi_source *source, gvi_text *types) {
    compiler state = {.typer.source = source, .types = types};
    gv_status status = check_source(&state);
    if (state.typer.mismatch[0] && status != GV_ERR_SYNTAX && status != GV_ERR_TYPE)
        status =
            gvi_fail_in(&state.typer, state.typer.mismatch_offset, GV_ERR_LENGTH, "%s", state.typer.mismatch);
    if (status == GV_OK) status = gvi_lower(program, state.typer.graph);
    if (status == GV_OK) gvi_log_warning(&state.typer.warning, source->text);
    free(state.stack);
    free(state.loops);
    gvi_free_syntax_tree(&state.tree);
    free(state.scope.names);
    free(state.typer.graph);
    return status;
}
