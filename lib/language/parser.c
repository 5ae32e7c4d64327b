/* Reads statements, and builds their graph as it goes. */
#include <stdlib.h>

#include "base/host_memory.h"
#include "ir/lower.h"
#include "language/advice.h"
#include "language/functions.h"
#include "language/lexer.h"
#include "language/scope.h"

enum { COMPARISON = 3, TIGHTEST = 9 };

typedef struct {
    const char *symbol;
    gvi_op op;
    int precedence;
} operator_row;

static const operator_row binary_operators[] = {{"||", GVI_OP_logical_or, 1},
                                                {"&&", GVI_OP_logical_and, 2},
                                                {"==", GVI_OP_equal, COMPARISON},
                                                {"!=", GVI_OP_not_equal, COMPARISON},
                                                {"<", GVI_OP_less, COMPARISON},
                                                {"<=", GVI_OP_less_equal, COMPARISON},
                                                {">", GVI_OP_greater, COMPARISON},
                                                {">=", GVI_OP_greater_equal, COMPARISON},
                                                {"|", GVI_OP_bitwise_or, 4},
                                                {"^", GVI_OP_bitwise_xor, 5},
                                                {"&", GVI_OP_bitwise_and, 6},
                                                {"<<", GVI_OP_bitwise_left_shift, 7},
                                                {">>", GVI_OP_bitwise_right_shift, 7},
                                                {"+", GVI_OP_add, 8},
                                                {"-", GVI_OP_sub, 8},
                                                {"*", GVI_OP_mul, TIGHTEST},
                                                {"/", GVI_OP_div, TIGHTEST},
                                                {"//", GVI_OP_floor_divide, TIGHTEST},
                                                {"%", GVI_OP_remainder, TIGHTEST},
                                                {0}};
static const operator_row unary_operators[] = {{"-", GVI_OP_negative, 0},
                                               {"+", GVI_OP_positive, 0},
                                               {"!", GVI_OP_logical_not, 0},
                                               {"~", GVI_OP_bitwise_invert, 0},
                                               {0}};
static const operator_row updates[] = {
    {"+=", GVI_OP_add, 0}, {"-=", GVI_OP_sub, 0}, {"*=", GVI_OP_mul, 0}, {"/=", GVI_OP_div, 0}, {0}};

typedef struct {
    const operator_row *row;
    gvi_site site;
} waiting_operator;

/* Terms and operators wait here rather than on the C stack, so that deep nesting suits a small thread. */
enum { MAX_WAITING = (GVI_MAX_NESTING + 2) * (TIGHTEST + GVI_MAX_ARITY + 2) };

typedef struct {
    gvi_lexer lexer;
    gvi_typer typer;
    gvi_scope scope;
    gvi_word last_divider; /* the statement's latest // or %, which may have been meant to start a comment */
    unsigned depth, term_count, operator_count;
    gvi_term terms[MAX_WAITING];
    waiting_operator operators[MAX_WAITING];
} parser;

static gvi_site here(const parser *state) {
    return (gvi_site){state->lexer.token.word, (uint32_t)gvi_token_offset(&state->lexer)};
}

static bool at(const parser *state, const char *symbol) {
    return gvi_at_symbol(&state->lexer, symbol);
}

static const operator_row *operator_here(const parser *state, const operator_row *rows) {
    while (rows->symbol && !at(state, rows->symbol)) rows++;
    return rows->symbol ? rows : NULL;
}

static gv_status expected(parser *state, const char *what) {
    const gvi_token *token = &state->lexer.token;
    if (token->kind <= GVI_TOKEN_NEWLINE)
        return gvi_fail_in(&state->typer, here(state).offset, GV_ERR_SYNTAX, "expected %s, but the %s ends%s",
                           what, token->kind == GVI_TOKEN_END ? "source" : "line",
                           gvi_hint_for(&state->lexer));
    return gvi_fail_in(&state->typer, here(state).offset, GV_ERR_SYNTAX, "expected %s, but found '%.*s'%s",
                       what, GVI_SHOW(token->word), gvi_hint_for(&state->lexer));
}

static gv_status skip(parser *state, const char *symbol, const char *what) {
    return at(state, symbol) ? gvi_advance(&state->lexer) : expected(state, what);
}

static gvi_term *top(parser *state, unsigned count) {
    return &state->terms[state->term_count - count];
}

/* Once the graph is full its nodes mean nothing, so any other failure would be a false one. */
static gv_status within_limit(parser *state, gvi_site site, gv_status status) {
    if (!state->typer.graph->full) return status;
    return gvi_fail_in(&state->typer, site.offset, GV_ERR_LIMIT,
                       "the expression takes more than %d instructions; split it into several calls",
                       GVI_MAX_INSTRUCTIONS);
}

/* Replaces the op's arguments, on top of the terms, with its result. */
static gv_status apply(parser *state, gvi_site site, gvi_op op) {
    state->term_count -= (unsigned)gvi_ops[op].arity - 1;
    return within_limit(state, site, gvi_type_op(&state->typer, site, op, top(state, 1)));
}

/* NOLINTBEGIN(misc-no-recursion): nested() bounds the depth */
static gv_status parse_expression(parser *state);

static gv_status nested(parser *state, gv_status (*parse)(parser *)) {
    if (state->depth == GVI_MAX_NESTING)
        return gvi_fail_in(&state->typer, here(state).offset, GV_ERR_LIMIT,
                           "the expression is nested more than %d deep; give its parts names",
                           GVI_MAX_NESTING);
    state->depth++;
    GVI_TRY(parse(state));
    state->depth--;
    return GV_OK;
}

static gv_status refuse_count(parser *state, gvi_site site, gvi_function function, const char *hint) {
    if (function.min_args == function.max_args)
        return gvi_fail_in(&state->typer, site.offset, GV_ERR_SYNTAX, "%.*s takes %u argument%s%s",
                           GVI_SHOW(site.spelling), function.max_args, function.max_args == 1 ? "" : "s",
                           hint);
    return gvi_fail_in(&state->typer, site.offset, GV_ERR_SYNTAX, "%.*s takes %u or %u arguments%s",
                       GVI_SHOW(site.spelling), function.min_args, function.max_args, hint);
}

static gv_status parse_call(parser *state, gvi_site site) {
    gvi_function function;
    if (!gvi_find_function(site.spelling, &function)) return gvi_refuse_function(&state->typer, site);
    GVI_TRY(gvi_advance(&state->lexer));
    unsigned count = 0;
    for (const char *hint = ""; !at(state, ")"); count++) {
        if (count > 0 && at(state, ",") && !*hint) hint = gvi_hint_for(&state->lexer);
        if (count > 0) GVI_TRY(skip(state, ",", "',' or ')'"));
        if (count == function.max_args) return refuse_count(state, site, function, hint);
        GVI_TRY(nested(state, parse_expression));
    }
    if (count < function.min_args) return refuse_count(state, site, function, "");
    state->term_count = state->term_count - count + 1;
    GVI_TRY(
        within_limit(state, site, gvi_call_function(&state->typer, site, function, top(state, 1), count)));
    return gvi_advance(&state->lexer);
}

static gv_status parse_primary(parser *state) {
    const gvi_token *token = &state->lexer.token;
    gvi_site site = here(state);
    if (token->kind == GVI_TOKEN_NUMBER) {
        state->terms[state->term_count++] =
            (gvi_term){gvi_constant(state->typer.graph, token->type, token->value), (uint8_t)token->type,
                       true, site.offset};
        return gvi_advance(&state->lexer);
    }
    if (token->kind == GVI_TOKEN_NAME) {
        gvi_word before = state->lexer.previous;
        GVI_TRY(gvi_advance(&state->lexer));
        if (at(state, "(")) return parse_call(state, site);
        gv_status status =
            gvi_read_name(&state->scope, site, gvi_word_is(before, "//") ? GVI_COMMENT_HINT : "",
                          &state->terms[state->term_count++]);
        if (status == GV_ERR_SYNTAX) gvi_advise_on_name(&state->lexer, before);
        return status;
    }
    GVI_TRY(skip(state, "(", "a name, a number or '('"));
    GVI_TRY(nested(state, parse_expression));
    return skip(state, ")", "an operator or ')'");
}

static bool is_literal(const parser *state, gvi_term term, gv_dtype type, gvi_value value) {
    const gvi_value *literal = gvi_literal_of(&state->typer, term, type);
    return literal && literal->u64 == value.u64;
}

static gv_status apply_power(parser *state, gvi_site site) {
    if (!is_literal(state, *top(state, 1), GV_I64, (gvi_value){.i64 = 2}) &&
        !is_literal(state, *top(state, 1), GV_F64, (gvi_value){.f64 = 2}))
        return apply(state, site, GVI_OP_pow);
    GVI_TRY(gvi_check_power(&state->typer, site, top(state, 2)));
    GVI_TRY(gvi_unify(&state->typer, site, GVI_DOMAIN_NUMBER, top(state, 2), 2));
    state->term_count--;
    return apply(state, site, GVI_OP_square);
}

/* As in Python, -x**2 is -(x**2), and x**-2 needs no parentheses. */
static gv_status parse_unary(parser *state) {
    const operator_row *row = operator_here(state, unary_operators);
    if (!row) GVI_TRY(parse_primary(state));
    if (!row && !at(state, "**")) return GV_OK;
    gvi_site site = here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(nested(state, parse_unary));
    if (!row) return apply_power(state, site);
    if (row->op != GVI_OP_negative ||
        !is_literal(state, *top(state, 1), GV_U64, (gvi_value){.i64 = INT64_MIN}))
        return apply(state, site, row->op);
    *top(state, 1) = (gvi_term){gvi_constant(state->typer.graph, GV_I64, (gvi_value){.i64 = INT64_MIN}),
                                GV_I64, true, site.offset};
    return GV_OK;
}

/* Applies the operators above `floor` that bind at least as tightly as `next`, which may be NULL. */
static gv_status apply_waiting(parser *state, unsigned floor, const operator_row *next) {
    while (state->operator_count > floor) {
        waiting_operator last = state->operators[state->operator_count - 1];
        if (next && last.row->precedence < next->precedence) break;
        if (next && last.row->precedence == COMPARISON && next->precedence == COMPARISON)
            return gvi_fail_in(&state->typer, here(state).offset, GV_ERR_SYNTAX,
                               "comparisons cannot be chained; write a < b && b < c");
        state->operator_count--;
        GVI_TRY(apply(state, last.site, last.row->op));
    }
    return GV_OK;
}

static bool works_on_bits(gvi_op op) {
    return op == GVI_OP_bitwise_and || op == GVI_OP_bitwise_left_shift || op == GVI_OP_bitwise_right_shift;
}

static gv_status parse_expression(parser *state) {
    for (unsigned floor = state->operator_count;;) {
        GVI_TRY(parse_unary(state));
        const operator_row *row = operator_here(state, binary_operators);
        bool follows_bit_operator = state->operator_count > floor &&
                                    works_on_bits(state->operators[state->operator_count - 1].row->op);
        GVI_TRY(apply_waiting(state, floor, row));
        if (!row) break;
        if (row->op == GVI_OP_floor_divide || row->op == GVI_OP_remainder)
            state->last_divider = state->lexer.token.word;
        if (row->op == GVI_OP_remainder) gvi_note_percentage(&state->typer.warning, &state->lexer);
        if (row->op == GVI_OP_bitwise_xor && !follows_bit_operator)
            gvi_note_xor_as_power(&state->typer.warning, &state->lexer);
        state->operators[state->operator_count++] = (waiting_operator){row, here(state)};
        GVI_TRY(gvi_advance(&state->lexer));
    }
    if (!at(state, "?")) return GV_OK;
    gvi_site site = here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(nested(state, parse_expression));
    GVI_TRY(skip(state, ":", "an operator or ':'"));
    GVI_TRY(nested(state, parse_expression));
    return apply(state, site, GVI_OP_where);
}
/* NOLINTEND(misc-no-recursion) */

static bool at_separator(const parser *state) {
    return state->lexer.token.kind == GVI_TOKEN_NEWLINE || at(state, ";");
}

static gv_status parse_statement(parser *state, gvi_text *types) {
    if (state->lexer.token.kind != GVI_TOKEN_NAME) return expected(state, "a statement such as y = 2*x");
    gvi_site target = here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    gvi_site site = here(state);
    const operator_row *update = operator_here(state, updates);
    if (!update && !at(state, "="))
        return expected(state, "= += -= *= or /= after the name that starts a statement");
    state->term_count = update != NULL;
    if (update) GVI_TRY(gvi_read_name(&state->scope, target, "", top(state, 1)));
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(parse_expression(state));
    if (!at_separator(state) && state->lexer.token.kind != GVI_TOKEN_END)
        return expected(state, "an operator, ';' or a new line");
    if (update) GVI_TRY(apply(state, site, update->op));
    gvi_term *value = top(state, 1);
    GVI_TRY(within_limit(state, target, gvi_assign_name(&state->scope, target, value)));
    if (types)
        gvi_append(types, "  %.*s: %s%s, %s\n", GVI_SHOW(target.spelling), value->weak ? "weak " : "",
                   gvi_name_of(value->dtype),
                   gvi_node_of(&state->typer, *value)->varying_axes ? "one for each element" : "one value");
    return GV_OK;
}

static gv_status parse_source(parser *state, gvi_text *types) {
    GVI_TRY(gvi_graph_create(&state->typer.graph));
    GVI_TRY(gvi_open_scope(&state->scope, &state->typer));
    GVI_TRY(gvi_start_lexer(&state->lexer, state->typer.source->text));
    for (bool any = false;; any = true) {
        while (at_separator(state)) GVI_TRY(gvi_advance(&state->lexer));
        if (any && state->lexer.token.kind == GVI_TOKEN_END) return gvi_check_all_used(&state->scope);
        state->last_divider = (gvi_word){0};
        gv_status status = parse_statement(state, types);
        if (status == GV_ERR_SYNTAX) gvi_advise_on_comment(&state->lexer, state->last_divider);
        GVI_TRY(status);
    }
}

gv_status gvi_compile(gvi_program **program, const gvi_source *source, gvi_text *types) {
    parser *state = gvi_calloc_head(sizeof *state, offsetof(parser, terms));
    if (!state) return gvi_out_of_host_memory(sizeof *state, "the parser");
    state->typer.source = source;
    gv_status status = parse_source(state, types);
    if (status == GV_OK && program) status = gvi_lower(program, state->typer.graph);
    if (status == GV_OK && program) gvi_log_warning(&state->typer.warning, source->text);
    free(state->scope.names);
    free(state->typer.graph);
    free(state);
    return status;
}
