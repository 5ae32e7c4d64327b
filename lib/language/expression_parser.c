#include "language/expression_parser.h"

#include "language/advice.h"

enum { COMPARISON = 3, TIGHTEST = GVI_PRECEDENCES };

static const gvi_operator_row binary_operators[] = {{"||", GVI_OP_logical_or, 1},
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
static const gvi_operator_row unary_operators[] = {{"-", GVI_OP_negative, 0},
                                                   {"+", GVI_OP_positive, 0},
                                                   {"!", GVI_OP_logical_not, 0},
                                                   {"~", GVI_OP_bitwise_invert, 0},
                                                   {0}};
gv_status gvi_expected(gvi_parser *state, const char *what) {
    const gvi_token *token = &state->lexer.token;
    if (token->kind <= GVI_TOKEN_NEWLINE)
        return gvi_fail_at(state->lexer.text, gvi_here(state).offset, GV_ERR_SYNTAX,
                           "expected %s, but the %s ends%s", what,
                           token->kind == GVI_TOKEN_END ? "source" : "line", gvi_hint_for(&state->lexer));
    return gvi_fail_at(state->lexer.text, gvi_here(state).offset, GV_ERR_SYNTAX,
                       "expected %s, but found '%.*s'%s", what, GVI_SHOW(token->word),
                       gvi_hint_for(&state->lexer));
}

gv_status gvi_add_syntax(gvi_parser *state, gvi_syntax_kind kind, gvi_site site, unsigned child_count) {
    GVI_TRY(GVI_MAKE_ROOM(state->tree->nodes, "the syntax tree"));
    state->tree->nodes.items[state->tree->nodes.count++] =
        (gvi_syntax_node){.kind = kind, .site = site, .child_count = child_count, .name.is_target = false};
    return GV_OK;
}

gv_status gvi_add_operator(gvi_parser *state, gvi_site site, gvi_op op) {
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_OPERATOR, site, (unsigned)gvi_ops[op].arity));
    gvi_latest_syntax(state)->op = op;
    return GV_OK;
}

static gv_status add_call(gvi_parser *state, gvi_site site, gvi_function function, unsigned count) {
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_CALL, site, count));
    gvi_latest_syntax(state)->function = function;
    return gvi_advance(&state->lexer);
}

/* NOLINTBEGIN(misc-no-recursion): nested() bounds the depth */
static gv_status nested(gvi_parser *state, gv_status (*parse)(gvi_parser *)) {
    if (state->depth == GVI_MAX_NESTING)
        return gvi_fail_at(state->lexer.text, gvi_here(state).offset, GV_ERR_LIMIT,
                           "the expression is nested more than %d deep; give its parts names",
                           GVI_MAX_NESTING);
    state->depth++;
    GVI_TRY(parse(state));
    state->depth--;
    return GV_OK;
}

static gv_status refuse_count(gvi_parser *state, gvi_site site, gvi_function function, const char *hint) {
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

static gv_status parse_argument(gvi_parser *state, gvi_function function) {
    if (function.keywords || function.tuple_at) state->tuple_at = state->lexer.token.word.start;
    return nested(state, gvi_parse_expression);
}

/* An unknown name before the = of a first argument is more likely a comparison. */
static bool at_keyword(const gvi_parser *state, gvi_function function, unsigned count) {
    gvi_lexer ahead = state->lexer;
    return ahead.token.kind == GVI_TOKEN_NAME &&
           (gvi_find_keyword(ahead.token.word) || (function.keywords && count > 0)) &&
           gvi_advance(&ahead) == GV_OK && gvi_at_symbol(&ahead, "=");
}

static gv_status parse_keyword(gvi_parser *state, gvi_site function_site, gvi_function function,
                               unsigned *seen) {
    gvi_site site = gvi_here(state);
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
        return gvi_expected(state, "a dtype such as f32");
    GVI_TRY(keyword == GVI_KEYWORD_dtype ? gvi_advance(&state->lexer) : parse_argument(state, function));
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_KEYWORD, site, keyword != GVI_KEYWORD_dtype));
    gvi_latest_syntax(state)->keyword.name = keyword;
    gvi_latest_syntax(state)->keyword.dtype = (gv_dtype)cast.code;
    return GV_OK;
}

/* The latest of that name that is complete, or NULL. */
static const gvi_definition *find_definition(const gvi_syntax_tree *tree, gvi_word name) {
    for (size_t i = tree->definitions.count; i-- > 0;)
        if (tree->definitions.items[i].end && gvi_same_word(tree->definitions.items[i].name, name))
            return &tree->definitions.items[i];
    return NULL;
}

static gv_status refuse_unknown(const gvi_parser *state, gvi_site site) {
    const gvi_definition *open = gvi_open_definition(state);
    if (open && gvi_same_word(open->name, site.spelling))
        return gvi_fail_at(
            state->lexer.text, site.offset, GV_ERR_SYNTAX,
            "%.*s cannot call itself, since a function is expanded where it is called; write a for loop",
            GVI_SHOW(site.spelling));
    gvi_guess guess = {.wanted = site.spelling};
    for (size_t i = 0; i < state->tree->definitions.count - (open != NULL); i++)
        gvi_consider(&guess, state->tree->definitions.items[i].name);
    return gvi_refuse_function(state->lexer.text, site, guess, open != NULL);
}

/* Sizes are added up before anything is expanded, so calls that multiply are refused at once. */
static gv_status count_expansion(gvi_parser *state, gvi_site site, const gvi_definition *called) {
    gvi_definition *open = gvi_open_definition(state);
    size_t *count = open ? &open->expanded_count : &state->tree->expanded_count;
    *count += called->expanded_count;
    if (*count <= GVI_MAX_EXPANDED_NODES) return GV_OK;
    return gvi_fail_at(state->lexer.text, site.offset, GV_ERR_LIMIT,
                       "with this call of %.*s, the functions expand to more than %d names, numbers and "
                       "operators; split the work into several calls",
                       GVI_SHOW(site.spelling), GVI_MAX_EXPANDED_NODES);
}

static gv_status parse_expansion(gvi_parser *state, gvi_site site, const gvi_definition *called) {
    const gvi_function counts = {.min_args = (uint8_t)called->parameter_count,
                                 .max_args = (uint8_t)called->parameter_count};
    unsigned count = 0;
    GVI_TRY(gvi_advance(&state->lexer));
    while (!gvi_at(state, ")")) {
        if (count > 0) GVI_TRY(gvi_skip(state, ",", "',' or ')'"));
        if (count++ == called->parameter_count) return refuse_count(state, site, counts, "");
        if (at_keyword(state, (gvi_function){.keywords = 1}, 1))
            return gvi_fail_at(state->lexer.text, gvi_here(state).offset, GV_ERR_SYNTAX,
                               "%.*s takes its arguments in order, with no names", GVI_SHOW(site.spelling));
        GVI_TRY(nested(state, gvi_parse_expression));
    }
    if (count < called->parameter_count) return refuse_count(state, site, counts, "");
    GVI_TRY(count_expansion(state, site, called));
    GVI_TRY(gvi_advance(&state->lexer));
    if (called->result_count > 1 && (site.spelling.start != state->values_at || !gvi_at_statement_end(state)))
        return gvi_fail_at(
            state->lexer.text, site.offset, GV_ERR_SYNTAX,
            "%.*s gives %u values, but one is needed here; assign them to that many names, as in a, b = ...",
            GVI_SHOW(site.spelling), called->result_count);
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_EXPANSION, site, count));
    gvi_latest_syntax(state)->definition = (unsigned)(called - state->tree->definitions.items);
    return GV_OK;
}

static gv_status parse_call(gvi_parser *state, gvi_site site) {
    const gvi_definition *called = find_definition(state->tree, site.spelling);
    if (called) return parse_expansion(state, site, called);
    gvi_function function;
    if (!gvi_find_function(site.spelling, &function)) return refuse_unknown(state, site);
    GVI_TRY(gvi_advance(&state->lexer));
    unsigned count = 0, keywords = 0;
    for (const char *hint = ""; !gvi_at(state, ")");) {
        if (count > 0 && gvi_at(state, ",") && !*hint) hint = gvi_hint_for(&state->lexer);
        if (count > 0 || keywords) GVI_TRY(gvi_skip(state, ",", "',' or ')'"));
        if (at_keyword(state, function, count)) {
            GVI_TRY(parse_keyword(state, site, function, &keywords));
            continue;
        }
        if (keywords) return gvi_expected(state, "an argument with a name, as the one before has");
        if (count++ == function.max_args)
            return refuse_count(state, site, function,
                                *hint_for_extra(function) ? hint_for_extra(function) : hint);
        GVI_TRY(parse_argument(state, function));
    }
    if (count < function.min_args) return refuse_count(state, site, function, "");
    return add_call(state, site, function, count + (unsigned)__builtin_popcount(keywords));
}

/* Adds to `count` for each, up to the closing symbol. A comma may follow the last. */
static gv_status parse_items(gvi_parser *state, gv_status (*parse)(gvi_parser *), const char *closing,
                             unsigned *count) {
    while (gvi_at(state, ",")) {
        GVI_TRY(gvi_advance(&state->lexer));
        if (gvi_at(state, closing)) break;
        GVI_TRY(gvi_count_item(state, count));
        GVI_TRY(nested(state, parse));
    }
    return GV_OK;
}

static gv_status parse_parentheses(gvi_parser *state) {
    gvi_site site = gvi_here(state);
    bool may_be_tuple = site.spelling.start == state->tuple_at;
    GVI_TRY(gvi_skip(state, "(", "a name, a number or '('"));
    unsigned count = !may_be_tuple || !gvi_at(state, ")");
    if (count) GVI_TRY(nested(state, gvi_parse_expression));
    if (may_be_tuple && (count == 0 || gvi_at(state, ","))) {
        GVI_TRY(parse_items(state, gvi_parse_expression, ")", &count));
        GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_TUPLE, site, count));
    }
    return gvi_skip(state, ")", "an operator or ')'");
}

static gv_status parse_primary(gvi_parser *state) {
    const gvi_token *token = &state->lexer.token;
    gvi_site site = gvi_here(state);
    if (token->kind == GVI_TOKEN_NUMBER) {
        GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_NUMBER, site, 0));
        gvi_latest_syntax(state)->number.type = token->type;
        gvi_latest_syntax(state)->number.value = token->value;
        return gvi_advance(&state->lexer);
    }
    if (token->kind != GVI_TOKEN_NAME) return parse_parentheses(state);
    gvi_word before = state->lexer.previous;
    GVI_TRY(gvi_advance(&state->lexer));
    if (gvi_at(state, "(")) return parse_call(state, site);
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_NAME, site, 0));
    gvi_latest_syntax(state)->name.before = before;
    gvi_latest_syntax(state)->name.after = token->word;
    return GV_OK;
}

static gv_status parse_bound(gvi_parser *state) {
    bool is_omitted = gvi_at(state, ":") || gvi_at(state, ",") || gvi_at(state, "]");
    return is_omitted ? gvi_add_syntax(state, GVI_SYNTAX_OMITTED, gvi_here(state), 0)
                      : gvi_parse_expression(state);
}

static gv_status parse_subscript_item(gvi_parser *state) {
    gvi_site site = gvi_here(state);
    if (gvi_at(state, "...")) {
        GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_ELLIPSIS, site, 0));
        return gvi_advance(&state->lexer);
    }
    GVI_TRY(gvi_at(state, ":") ? parse_bound(state) : gvi_parse_expression(state));
    if (!gvi_at(state, ":")) return GV_OK;
    for (int i = 0; i < 2; i++) {
        if (!gvi_at(state, ",") && !gvi_at(state, "]"))
            GVI_TRY(gvi_skip(state, ":", "an operator, ':', ',' or ']'"));
        GVI_TRY(parse_bound(state));
    }
    return gvi_add_syntax(state, GVI_SYNTAX_SLICE, site, 3);
}

bool gvi_at_postfix(const gvi_parser *state) {
    return gvi_at(state, "[") || gvi_at(state, ".T");
}

gv_status gvi_parse_postfixes(gvi_parser *state, bool is_target) {
    while (gvi_at_postfix(state)) {
        gvi_site site = gvi_here(state);
        if (gvi_at(state, ".T")) {
            GVI_TRY(add_call(state, site,
                             (gvi_function){GVI_CALLS_ARRAY_FUNCTION, .code = GVI_FUNCTION_transpose}, 1));
            continue;
        }
        unsigned count = 1;
        GVI_TRY(gvi_advance(&state->lexer));
        GVI_TRY(nested(state, parse_subscript_item));
        GVI_TRY(parse_items(state, parse_subscript_item, "]", &count));
        if (!gvi_at(state, "]")) return gvi_expected(state, "an operator, ',' or ']'");
        GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_SUBSCRIPT, site, 1 + count));
        gvi_latest_syntax(state)->is_target = is_target;
        GVI_TRY(gvi_advance(&state->lexer));
    }
    return GV_OK;
}

/* As in Python, -x**2 is -(x**2), and x**-2 needs no parentheses. */
static gv_status parse_unary(gvi_parser *state) {
    const gvi_operator_row *row = gvi_operator_here(&state->lexer, unary_operators);
    if (!row) GVI_TRY(parse_primary(state));
    if (!row) GVI_TRY(gvi_parse_postfixes(state, false));
    if (!row && !gvi_at(state, "**")) return GV_OK;
    gvi_site site = gvi_here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(nested(state, parse_unary));
    return gvi_add_operator(state, site, row ? row->op : GVI_OP_pow);
}

/* Adds the operators above `floor` that bind at least as tightly as `next`, which may be NULL. */
static gv_status add_waiting(gvi_parser *state, unsigned floor, const gvi_operator_row *next) {
    while (state->operator_count > floor) {
        gvi_waiting_operator last = state->operators[state->operator_count - 1];
        if (next && last.row->precedence < next->precedence) break;
        if (next && last.row->precedence == COMPARISON && next->precedence == COMPARISON)
            return gvi_fail_at(state->lexer.text, gvi_here(state).offset, GV_ERR_SYNTAX,
                               "comparisons cannot be chained; write a < b && b < c");
        state->operator_count--;
        GVI_TRY(gvi_add_operator(state, last.site, last.row->op));
    }
    return GV_OK;
}

static bool works_on_bits(gvi_op op) {
    return op == GVI_OP_bitwise_and || op == GVI_OP_bitwise_left_shift || op == GVI_OP_bitwise_right_shift;
}

static void look_for_mistake(gvi_parser *state, gvi_op op, bool follows_bit_operator) {
    gvi_syntax_tree *tree = state->tree;
    if (op == GVI_OP_floor_divide || op == GVI_OP_remainder) state->last_divider = state->lexer.token.word;
    if (tree->warning.message[0]) return;
    tree->nodes_before_warning = tree->nodes.count;
    if (op == GVI_OP_remainder) gvi_note_percentage(&tree->warning, &state->lexer);
    if (op == GVI_OP_bitwise_xor && !follows_bit_operator)
        gvi_note_xor_as_power(&tree->warning, &state->lexer);
}

gv_status gvi_parse_expression(gvi_parser *state) {
    for (unsigned floor = state->operator_count;;) {
        GVI_TRY(parse_unary(state));
        const gvi_operator_row *row = gvi_operator_here(&state->lexer, binary_operators);
        bool follows_bit_operator = state->operator_count > floor &&
                                    works_on_bits(state->operators[state->operator_count - 1].row->op);
        GVI_TRY(add_waiting(state, floor, row));
        if (!row) break;
        look_for_mistake(state, row->op, follows_bit_operator);
        state->operators[state->operator_count++] = (gvi_waiting_operator){row, gvi_here(state)};
        GVI_TRY(gvi_advance(&state->lexer));
    }
    if (!gvi_at(state, "?")) return GV_OK;
    gvi_site site = gvi_here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(nested(state, gvi_parse_expression));
    GVI_TRY(gvi_skip(state, ":", "an operator or ':'"));
    GVI_TRY(nested(state, gvi_parse_expression));
    return gvi_add_operator(state, site, GVI_OP_where);
}
/* NOLINTEND(misc-no-recursion) */
