#include "language/parser.h"

#include <stdlib.h>

#include "base/host_memory.h"
#include "language/advice.h"
#include "language/source.h"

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

/* Operators wait here rather than on the C stack, so that deep nesting suits a small thread. */
enum { MAX_WAITING = (GVI_MAX_NESTING + 2) * TIGHTEST };

typedef struct {
    gvi_lexer lexer;
    gvi_syntax_tree *tree;
    gvi_word last_divider; /* the statement's latest // or %, which may have been meant to start a comment */
    const char *tuple_at;  /* where a parenthesis may open a tuple */
    unsigned depth, operator_count;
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
        return gvi_fail_at(state->lexer.text, here(state).offset, GV_ERR_SYNTAX,
                           "expected %s, but the %s ends%s", what,
                           token->kind == GVI_TOKEN_END ? "source" : "line", gvi_hint_for(&state->lexer));
    return gvi_fail_at(state->lexer.text, here(state).offset, GV_ERR_SYNTAX,
                       "expected %s, but found '%.*s'%s", what, GVI_SHOW(token->word),
                       gvi_hint_for(&state->lexer));
}

static gv_status skip(parser *state, const char *symbol, const char *what) {
    return at(state, symbol) ? gvi_advance(&state->lexer) : expected(state, what);
}

/* The root of what was parsed last. */
static gvi_syntax_node *latest_node(const parser *state) {
    return &state->tree->nodes.items[state->tree->nodes.count - 1];
}

/* Its children are what was parsed last. The caller fills in the rest, through latest_node. */
static gv_status add_node(parser *state, gvi_syntax_kind kind, gvi_site site, unsigned child_count) {
    GVI_TRY(GVI_MAKE_ROOM(state->tree->nodes, "the syntax tree"));
    state->tree->nodes.items[state->tree->nodes.count++] =
        (gvi_syntax_node){.kind = kind, .site = site, .child_count = child_count, .name.is_target = false};
    return GV_OK;
}

static gv_status add_operator(parser *state, gvi_site site, gvi_op op) {
    GVI_TRY(add_node(state, GVI_SYNTAX_OPERATOR, site, (unsigned)gvi_ops[op].arity));
    latest_node(state)->op = op;
    return GV_OK;
}

static gv_status add_call(parser *state, gvi_site site, gvi_function function, unsigned count) {
    GVI_TRY(add_node(state, GVI_SYNTAX_CALL, site, count));
    latest_node(state)->function = function;
    return gvi_advance(&state->lexer);
}

/* NOLINTBEGIN(misc-no-recursion): nested() bounds the depth */
static gv_status parse_expression(parser *state);

static gv_status nested(parser *state, gv_status (*parse)(parser *)) {
    if (state->depth == GVI_MAX_NESTING)
        return gvi_fail_at(state->lexer.text, here(state).offset, GV_ERR_LIMIT,
                           "the expression is nested more than %d deep; give its parts names",
                           GVI_MAX_NESTING);
    state->depth++;
    GVI_TRY(parse(state));
    state->depth--;
    return GV_OK;
}

static gv_status refuse_count(parser *state, gvi_site site, gvi_function function, const char *hint) {
    unsigned least = function.min_args, most = function.max_args;
    if (least == most)
        return gvi_fail_at(state->lexer.text, site.offset, GV_ERR_SYNTAX, "%.*s takes %u argument%s%s",
                           GVI_SHOW(site.spelling), most, most == 1 ? "" : "s", hint);
    return gvi_fail_at(state->lexer.text, site.offset, GV_ERR_SYNTAX, "%.*s takes %u %s %u arguments%s",
                       GVI_SHOW(site.spelling), least, least + 1 == most ? "or" : "to", most, hint);
}

static const char *hint_for_extra(gvi_function function) {
    return function.tuple_at                     ? "; a tuple needs parentheses of its own"
           : function.keywords & GVI_TAKES(axis) ? "; an axis is written as in axis=0"
                                                 : "";
}

static gv_status parse_argument(parser *state, gvi_function function) {
    if (function.keywords || function.tuple_at) state->tuple_at = state->lexer.token.word.start;
    return nested(state, parse_expression);
}

/* An unknown name before the = of a first argument is more likely a comparison. */
static bool at_keyword(const parser *state, gvi_function function, unsigned count) {
    gvi_lexer ahead = state->lexer;
    return ahead.token.kind == GVI_TOKEN_NAME &&
           (gvi_find_keyword(ahead.token.word) || (function.keywords && count > 0)) &&
           gvi_advance(&ahead) == GV_OK && gvi_at_symbol(&ahead, "=");
}

static gv_status parse_keyword(parser *state, gvi_site function_site, gvi_function function, unsigned *seen) {
    gvi_site site = here(state);
    gvi_keyword keyword = gvi_find_keyword(site.spelling);
    if (!(function.keywords >> keyword & 1))
        return gvi_refuse_keyword(state->lexer.text, function_site, function, site);
    if (*seen >> keyword & 1)
        return gvi_fail_at(state->lexer.text, site.offset, GV_ERR_SYNTAX, "%.*s= is given twice",
                           GVI_SHOW(site.spelling));
    *seen |= 1U << keyword;
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(gvi_advance(&state->lexer));
    gvi_function cast = {0};
    if (keyword == GVI_KEYWORD_dtype &&
        (!gvi_find_function(state->lexer.token.word, &cast) || cast.kind != GVI_CALLS_CAST))
        return expected(state, "a dtype such as f32");
    GVI_TRY(keyword == GVI_KEYWORD_dtype ? gvi_advance(&state->lexer) : parse_argument(state, function));
    GVI_TRY(add_node(state, GVI_SYNTAX_KEYWORD, site, keyword != GVI_KEYWORD_dtype));
    latest_node(state)->keyword.name = keyword;
    latest_node(state)->keyword.dtype = (gv_dtype)cast.code;
    return GV_OK;
}

static gv_status parse_call(parser *state, gvi_site site) {
    gvi_function function;
    if (!gvi_find_function(site.spelling, &function)) return gvi_refuse_function(state->lexer.text, site);
    GVI_TRY(gvi_advance(&state->lexer));
    unsigned count = 0, keywords = 0;
    for (const char *hint = ""; !at(state, ")");) {
        if (count > 0 && at(state, ",") && !*hint) hint = gvi_hint_for(&state->lexer);
        if (count > 0 || keywords) GVI_TRY(skip(state, ",", "',' or ')'"));
        if (at_keyword(state, function, count)) {
            GVI_TRY(parse_keyword(state, site, function, &keywords));
            continue;
        }
        if (keywords) return expected(state, "an argument with a name, as the one before has");
        if (count++ == function.max_args)
            return refuse_count(state, site, function, *hint ? hint : hint_for_extra(function));
        GVI_TRY(parse_argument(state, function));
    }
    if (count < function.min_args) return refuse_count(state, site, function, "");
    return add_call(state, site, function, count + (unsigned)__builtin_popcount(keywords));
}

/* Adds to `count` for each, up to the closing symbol. A comma may follow the last. */
static gv_status parse_items(parser *state, gv_status (*parse)(parser *), const char *closing,
                             unsigned *count) {
    while (at(state, ",")) {
        GVI_TRY(gvi_advance(&state->lexer));
        if (at(state, closing)) break;
        if (++*count > GVI_MAX_ITEMS)
            return gvi_fail_at(state->lexer.text, here(state).offset, GV_ERR_LIMIT,
                               "there are more than %d items", GVI_MAX_ITEMS);
        GVI_TRY(nested(state, parse));
    }
    return GV_OK;
}

static gv_status parse_parentheses(parser *state) {
    gvi_site site = here(state);
    bool may_be_tuple = site.spelling.start == state->tuple_at;
    GVI_TRY(skip(state, "(", "a name, a number or '('"));
    unsigned count = !may_be_tuple || !at(state, ")");
    if (count) GVI_TRY(nested(state, parse_expression));
    if (may_be_tuple && (count == 0 || at(state, ","))) {
        GVI_TRY(parse_items(state, parse_expression, ")", &count));
        GVI_TRY(add_node(state, GVI_SYNTAX_TUPLE, site, count));
    }
    return skip(state, ")", "an operator or ')'");
}

static gv_status parse_primary(parser *state) {
    const gvi_token *token = &state->lexer.token;
    gvi_site site = here(state);
    if (token->kind == GVI_TOKEN_NUMBER) {
        GVI_TRY(add_node(state, GVI_SYNTAX_NUMBER, site, 0));
        latest_node(state)->number.type = token->type;
        latest_node(state)->number.value = token->value;
        return gvi_advance(&state->lexer);
    }
    if (token->kind != GVI_TOKEN_NAME) return parse_parentheses(state);
    gvi_word before = state->lexer.previous;
    GVI_TRY(gvi_advance(&state->lexer));
    if (at(state, "(")) return parse_call(state, site);
    GVI_TRY(add_node(state, GVI_SYNTAX_NAME, site, 0));
    latest_node(state)->name.before = before;
    latest_node(state)->name.after = token->word;
    return GV_OK;
}

static gv_status parse_bound(parser *state) {
    bool is_omitted = at(state, ":") || at(state, ",") || at(state, "]");
    return is_omitted ? add_node(state, GVI_SYNTAX_OMITTED, here(state), 0) : parse_expression(state);
}

static gv_status parse_subscript_item(parser *state) {
    gvi_site site = here(state);
    if (at(state, "...")) {
        GVI_TRY(add_node(state, GVI_SYNTAX_ELLIPSIS, site, 0));
        return gvi_advance(&state->lexer);
    }
    GVI_TRY(at(state, ":") ? parse_bound(state) : parse_expression(state));
    if (!at(state, ":")) return GV_OK;
    for (int i = 0; i < 2; i++) {
        if (!at(state, ",") && !at(state, "]")) GVI_TRY(skip(state, ":", "an operator, ':', ',' or ']'"));
        GVI_TRY(parse_bound(state));
    }
    return add_node(state, GVI_SYNTAX_SLICE, site, 3);
}

static bool at_postfix(const parser *state) {
    return at(state, "[") || at(state, ".T");
}

static gv_status parse_postfixes(parser *state, bool is_target) {
    while (at_postfix(state)) {
        gvi_site site = here(state);
        if (at(state, ".T")) {
            GVI_TRY(add_call(state, site,
                             (gvi_function){GVI_CALLS_SHAPE_FUNCTION, .code = GVI_FUNCTION_transpose}, 1));
            continue;
        }
        unsigned count = 1;
        GVI_TRY(gvi_advance(&state->lexer));
        GVI_TRY(nested(state, parse_subscript_item));
        GVI_TRY(parse_items(state, parse_subscript_item, "]", &count));
        if (!at(state, "]")) return expected(state, "an operator, ',' or ']'");
        GVI_TRY(add_node(state, GVI_SYNTAX_SUBSCRIPT, site, 1 + count));
        latest_node(state)->is_target = is_target;
        GVI_TRY(gvi_advance(&state->lexer));
    }
    return GV_OK;
}

/* As in Python, -x**2 is -(x**2), and x**-2 needs no parentheses. */
static gv_status parse_unary(parser *state) {
    const operator_row *row = operator_here(state, unary_operators);
    if (!row) GVI_TRY(parse_primary(state));
    if (!row) GVI_TRY(parse_postfixes(state, false));
    if (!row && !at(state, "**")) return GV_OK;
    gvi_site site = here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(nested(state, parse_unary));
    return add_operator(state, site, row ? row->op : GVI_OP_pow);
}

/* Adds the operators above `floor` that bind at least as tightly as `next`, which may be NULL. */
static gv_status add_waiting(parser *state, unsigned floor, const operator_row *next) {
    while (state->operator_count > floor) {
        waiting_operator last = state->operators[state->operator_count - 1];
        if (next && last.row->precedence < next->precedence) break;
        if (next && last.row->precedence == COMPARISON && next->precedence == COMPARISON)
            return gvi_fail_at(state->lexer.text, here(state).offset, GV_ERR_SYNTAX,
                               "comparisons cannot be chained; write a < b && b < c");
        state->operator_count--;
        GVI_TRY(add_operator(state, last.site, last.row->op));
    }
    return GV_OK;
}

static bool works_on_bits(gvi_op op) {
    return op == GVI_OP_bitwise_and || op == GVI_OP_bitwise_left_shift || op == GVI_OP_bitwise_right_shift;
}

static void look_for_mistake(parser *state, gvi_op op, bool follows_bit_operator) {
    gvi_syntax_tree *tree = state->tree;
    if (op == GVI_OP_floor_divide || op == GVI_OP_remainder) state->last_divider = state->lexer.token.word;
    if (tree->warning.message[0]) return;
    tree->nodes_before_warning = tree->nodes.count;
    if (op == GVI_OP_remainder) gvi_note_percentage(&tree->warning, &state->lexer);
    if (op == GVI_OP_bitwise_xor && !follows_bit_operator)
        gvi_note_xor_as_power(&tree->warning, &state->lexer);
}

static gv_status parse_expression(parser *state) {
    for (unsigned floor = state->operator_count;;) {
        GVI_TRY(parse_unary(state));
        const operator_row *row = operator_here(state, binary_operators);
        bool follows_bit_operator = state->operator_count > floor &&
                                    works_on_bits(state->operators[state->operator_count - 1].row->op);
        GVI_TRY(add_waiting(state, floor, row));
        if (!row) break;
        look_for_mistake(state, row->op, follows_bit_operator);
        state->operators[state->operator_count++] = (waiting_operator){row, here(state)};
        GVI_TRY(gvi_advance(&state->lexer));
    }
    if (!at(state, "?")) return GV_OK;
    gvi_site site = here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(nested(state, parse_expression));
    GVI_TRY(skip(state, ":", "an operator or ':'"));
    GVI_TRY(nested(state, parse_expression));
    return add_operator(state, site, GVI_OP_where);
}
/* NOLINTEND(misc-no-recursion) */

static bool at_separator(const parser *state) {
    return state->lexer.token.kind == GVI_TOKEN_NEWLINE || at(state, ";");
}

static gv_status parse_statement(parser *state) {
    if (state->lexer.token.kind != GVI_TOKEN_NAME) return expected(state, "a statement such as y = 2*x");
    gvi_site target = here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    bool has_subscript = at_postfix(state);
    if (has_subscript) {
        GVI_TRY(add_node(state, GVI_SYNTAX_NAME, target, 0));
        latest_node(state)->name.is_target = true;
        GVI_TRY(parse_postfixes(state, true));
    }
    gvi_site site = here(state);
    const operator_row *update = operator_here(state, updates);
    if (!update && !at(state, "="))
        return expected(state, "= += -= *= or /= after the name that starts a statement");
    if (update) GVI_TRY(add_node(state, has_subscript ? GVI_SYNTAX_TARGET : GVI_SYNTAX_NAME, target, 0));
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(parse_expression(state));
    if (!at_separator(state) && state->lexer.token.kind != GVI_TOKEN_END)
        return expected(state, "an operator, ';' or a new line");
    if (update) GVI_TRY(add_operator(state, site, update->op));
    return add_node(state, GVI_SYNTAX_ASSIGNMENT, target, 1U + has_subscript);
}

static gv_status parse_statements(parser *state, const char *text) {
    GVI_TRY(gvi_start_lexer(&state->lexer, text));
    for (bool any = false;; any = true) {
        while (at_separator(state)) GVI_TRY(gvi_advance(&state->lexer));
        if (any && state->lexer.token.kind == GVI_TOKEN_END) return GV_OK;
        state->last_divider = (gvi_word){0};
        gv_status status = parse_statement(state);
        if (status == GV_ERR_SYNTAX) gvi_advise_on_comment(text, state->last_divider);
        GVI_TRY(status);
    }
}

gv_status gvi_parse(gvi_syntax_tree *tree, const char *text) {
    parser *state = gvi_calloc_head(sizeof *state, offsetof(parser, operators));
    if (!state) return gvi_out_of_host_memory(sizeof *state, "the parser");
    state->tree = tree;
    gv_status status = parse_statements(state, text);
    free(state);
    return status;
}
