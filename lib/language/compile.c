/* Walks a source's syntax tree, and builds its graph. */
#include "language/compile.h"

#include <stdlib.h>

#include "ir/lower.h"
#include "language/advice.h"
#include "language/calls.h"
#include "language/parser.h"
#include "language/scope.h"

typedef struct {
    gvi_syntax_tree tree;
    gvi_typer typer;
    gvi_scope scope;
    gvi_term *terms; /* by node of the tree */
    gvi_text *types;
} compiler;

static gv_status read_name(compiler *state, const gvi_syntax_node *node, gvi_term *term) {
    const char *text = state->typer.source->text,
               *hint = gvi_word_is(node->name.before, "//") ? GVI_COMMENT_HINT : "";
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
        args[0] = (gvi_term){gvi_constant(typer->graph, GV_I64, least), GV_I64, true, site.offset};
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

static gv_status assign(compiler *state, gvi_site target, gvi_term *value) {
    GVI_TRY(gvi_assign_name(&state->scope, target, value));
    if (state->types)
        gvi_append(state->types, "  %.*s: %s%s, %s\n", GVI_SHOW(target.spelling), value->weak ? "weak " : "",
                   gvi_name_of(value->dtype),
                   gvi_node_of(&state->typer, *value)->varying_axes ? "one for each element" : "one value");
    return GV_OK;
}

/* args[0] = node(args...) */
static gv_status build_node(compiler *state, const gvi_syntax_node *node, gvi_term *args) {
    gvi_typer *typer = &state->typer;
    gv_status status = GV_OK;
    switch (node->kind) {
    case GVI_SYNTAX_NUMBER:
        args[0] = (gvi_term){gvi_constant(typer->graph, node->number.type, node->number.value),
                             (uint8_t)node->number.type, true, node->site.offset};
        return GV_OK;
    case GVI_SYNTAX_NAME: return read_name(state, node, args);
    case GVI_SYNTAX_OPERATOR: status = apply_operator(typer, node->site, node->op, args); break;
    case GVI_SYNTAX_CALL:
        status = gvi_call_function(typer, node->site, node->function, args, node->child_count);
        break;
    case GVI_SYNTAX_ASSIGNMENT: status = assign(state, node->site, args); break;
    }
    /* Once the graph is full its nodes mean nothing, so any other failure would be a false one. */
    if (!typer->graph->full) return status;
    return gvi_fail_in(typer, node->site.offset, GV_ERR_LIMIT,
                       "the expression takes more than %d instructions; split it into several calls",
                       GVI_MAX_INSTRUCTIONS);
}

static gv_status build_graph(compiler *state) {
    const gvi_syntax_tree *tree = &state->tree;
    size_t bytes = (tree->nodes.count + 1) * sizeof *state->terms;
    if (!(state->terms = malloc(bytes))) return gvi_out_of_host_memory(bytes, "the expression's types");
    for (size_t at = 0; at < tree->nodes.count; at++) {
        if (at == tree->nodes_before_warning && !state->typer.warning.message[0])
            state->typer.warning = tree->warning;
        const gvi_syntax_node *node = &tree->nodes.items[at];
        gvi_term args[GVI_MAX_ARITY] = {{0}};
        for (unsigned i = 0; i < node->child_count; i++) args[i] = state->terms[node->children[i]];
        GVI_TRY(build_node(state, node, args));
        state->terms[at] = args[0];
    }
    return GV_OK;
}

/* What comes before a syntax error is checked first, since an earlier mistake is often its cause: in (float)k
 * it is the name, not the missing operator. */
static gv_status check_source(compiler *state) {
    GVI_TRY(gvi_graph_create(&state->typer.graph));
    GVI_TRY(gvi_open_scope(&state->scope, &state->typer));
    gv_status parsed = gvi_parse(&state->tree, state->typer.source->text);
    GVI_TRY(build_graph(state));
    GVI_TRY(parsed);
    return gvi_check_all_used(&state->scope);
}

gv_status gvi_compile(gvi_program **program, const gvi_source *source, gvi_text *types) {
    compiler state = {.typer.source = source, .types = types};
    gv_status status = check_source(&state);
    if (status == GV_OK && program) status = gvi_lower(program, state.typer.graph);
    if (status == GV_OK && program) gvi_log_warning(&state.typer.warning, source->text);
    free(state.terms);
    free(state.tree.nodes.items);
    free(state.scope.names);
    free(state.typer.graph);
    return status;
}
