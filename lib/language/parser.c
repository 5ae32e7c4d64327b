#include "language/parser.h"

#include <stdlib.h>

#include "base/host_memory.h"
#include "language/advice.h"
#include "language/expression_parser.h"

static const gvi_operator_row updates[] = {
    {"+=", GVI_OP_add, 0}, {"-=", GVI_OP_sub, 0}, {"*=", GVI_OP_mul, 0}, {"/=", GVI_OP_div, 0}, {0}};

static gv_status refuse_at(const gvi_parser *state, gvi_site site, const char *problem) {
    return gvi_fail_at(state->lexer.text, site.offset, GV_ERR_SYNTAX, "'%.*s' %s", GVI_SHOW(site.spelling),
                       problem);
}

/* Such a word is a name where a statement that assigns to it could go on. */
static bool at_keyword(const gvi_parser *state, const char *word) {
    gvi_lexer ahead = state->lexer;
    if (ahead.token.kind != GVI_TOKEN_NAME || !gvi_word_is(ahead.token.word, word)) return false;
    if (gvi_advance(&ahead) != GV_OK) return true;
    return !gvi_operator_here(&ahead, updates) && !gvi_at_symbol(&ahead, "=") &&
           !gvi_at_symbol(&ahead, "[") && !gvi_at_symbol(&ahead, ".T") && !gvi_at_symbol(&ahead, ",");
}

static gv_status end_statement(gvi_parser *state) {
    return gvi_at_statement_end(state) ? GV_OK : gvi_expected(state, "an operator, ';' or a new line");
}

static gv_status skip_line_breaks(gvi_parser *state) {
    while (state->lexer.token.kind == GVI_TOKEN_NEWLINE) GVI_TRY(gvi_advance(&state->lexer));
    return GV_OK;
}

static gv_status skip_separators(gvi_parser *state) {
    while (state->lexer.token.kind == GVI_TOKEN_NEWLINE || gvi_at(state, ";"))
        GVI_TRY(gvi_advance(&state->lexer));
    return GV_OK;
}

/* Expressions with commas between them and perhaps parentheses around them, or one call that gives several.
 */
static gv_status parse_values(gvi_parser *state, unsigned *count) {
    state->values_at = state->tuple_at = state->lexer.token.word.start;
    GVI_TRY(gvi_parse_expression(state));
    const gvi_syntax_node *first = gvi_latest_syntax(state);
    *count = first->kind == GVI_SYNTAX_EXPANSION
                 ? state->tree->definitions.items[first->definition].result_count
                 : 1;
    if (first->kind == GVI_SYNTAX_TUPLE && first->child_count > 0 && gvi_at_statement_end(state)) {
        *count = first->child_count;
        state->tree->nodes.count--;
    }
    while (gvi_at(state, ",")) {
        GVI_TRY(gvi_advance(&state->lexer));
        GVI_TRY(gvi_count_item(state, count));
        GVI_TRY(gvi_parse_expression(state));
    }
    return end_statement(state);
}

/* Only one that has a subscript gets nodes. */
static gv_status parse_target(gvi_parser *state, bool *has_subscript) {
    gvi_site target = gvi_here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    if (!(*has_subscript = gvi_at_postfix(state))) return GV_OK;
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_NAME, target, 0));
    gvi_latest_syntax(state)->name.is_target = true;
    return gvi_parse_postfixes(state, true);
}

static gv_status add_again(gvi_parser *state, gvi_site site, unsigned distance) {
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_AGAIN, site, 0));
    gvi_latest_syntax(state)->distance = distance;
    return GV_OK;
}

static void reverse(gvi_syntax_node *first, gvi_syntax_node *end) {
    for (; first + 1 < end; first++) {
        gvi_syntax_node last = *--end;
        *end = *first;
        *first = last;
    }
}

/* Python would give such a subscript the name's new value, and reading first would give it the old one. */
static gv_status check_subscripts(const gvi_parser *state, const gvi_syntax_node *first,
                                  const gvi_syntax_node *end) {
    for (const gvi_syntax_node *target = first; target < end; target++)
        for (const gvi_syntax_node *later = target; later < end && target->kind == GVI_SYNTAX_ASSIGNMENT;
             later++)
            if (later->kind == GVI_SYNTAX_NAME && !later->name.is_target &&
                gvi_same_word(later->site.spelling, target->site.spelling))
                return refuse_at(
                    state, later->site,
                    "is in a target's subscript, and assigned by the same statement; split that in two");
    return GV_OK;
}

/* The first target has been read, from node `first` on. The values' nodes are moved before the targets'. */
static gv_status parse_several(gvi_parser *state, size_t first, gvi_site target, bool has_subscript) {
    unsigned count = 0, value_count;
    for (;;) {
        GVI_TRY(add_again(state, target, has_subscript - count)); /* the number of values is added below */
        GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_ASSIGNMENT, target, 1U + has_subscript));
        GVI_TRY(gvi_count_item(state, &count));
        if (!gvi_at(state, ",")) break;
        GVI_TRY(gvi_advance(&state->lexer));
        if (state->lexer.token.kind != GVI_TOKEN_NAME) return gvi_expected(state, "a name to assign");
        target = gvi_here(state);
        GVI_TRY(parse_target(state, &has_subscript));
    }
    const gvi_site sign = gvi_here(state);
    const size_t middle = state->tree->nodes.count;
    GVI_TRY(gvi_skip(state, "=", "',' or '=' after a name that is assigned with others"));
    GVI_TRY(parse_values(state, &value_count));
    if (value_count != count)
        return gvi_fail_at(
            state->lexer.text, sign.offset, GV_ERR_SYNTAX,
            "there are %u targets, but %u value%s; write one for each, and _ for a target that is not wanted",
            count, value_count, value_count == 1 ? "" : "s");
    gvi_syntax_node *nodes = state->tree->nodes.items, *end = nodes + state->tree->nodes.count;
    GVI_TRY(check_subscripts(state, nodes + first, nodes + middle));
    for (size_t at = first; at < middle; at++)
        if (nodes[at].kind == GVI_SYNTAX_AGAIN) nodes[at].distance += count;
    reverse(nodes + first, nodes + middle);
    reverse(nodes + middle, end);
    reverse(nodes + first, end);
    return gvi_add_syntax(state, GVI_SYNTAX_END_OF_VALUES, sign, count);
}

static gv_status parse_assignment(gvi_parser *state) {
    if (state->lexer.token.kind != GVI_TOKEN_NAME) return gvi_expected(state, "a statement such as y = 2*x");
    const gvi_site target = gvi_here(state);
    const size_t first = state->tree->nodes.count;
    bool has_subscript;
    GVI_TRY(parse_target(state, &has_subscript));
    if (gvi_at(state, ",")) {
        gv_status status = parse_several(state, first, target, has_subscript);
        if (status != GV_OK) state->tree->nodes.count = first; /* they are not in order */
        return status;
    }
    const gvi_site site = gvi_here(state);
    const gvi_operator_row *update = gvi_operator_here(&state->lexer, updates);
    if (!update && !gvi_at(state, "="))
        return gvi_expected(state, "= += -= *= or /= after the name that starts a statement");
    if (update)
        GVI_TRY(has_subscript ? add_again(state, target, 1)
                              : gvi_add_syntax(state, GVI_SYNTAX_NAME, target, 0));
    if (update && !has_subscript) gvi_latest_syntax(state)->name.is_updated = true;
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(gvi_parse_expression(state));
    GVI_TRY(end_statement(state));
    if (update) GVI_TRY(gvi_add_operator(state, site, update->op));
    return gvi_add_syntax(state, GVI_SYNTAX_ASSIGNMENT, target, 1U + has_subscript);
}

static bool at_word(const gvi_parser *state, const char *word) {
    return state->lexer.token.kind == GVI_TOKEN_NAME && gvi_word_is(state->lexer.token.word, word);
}

static gv_status skip_word(gvi_parser *state, const char *word, const char *what) {
    return at_word(state, word) ? gvi_advance(&state->lexer) : gvi_expected(state, what);
}

static gv_status parse_break(gvi_parser *state) {
    const gvi_site site = gvi_here(state);
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(gvi_skip(state, "(", "'(', as in if (condition) break"));
    GVI_TRY(gvi_parse_expression(state));
    GVI_TRY(gvi_skip(state, ")", "an operator or ')'"));
    GVI_TRY(skip_line_breaks(state));
    if (!at_word(state, "break"))
        return refuse_at(
            state, site,
            "only leaves a loop, as in if (condition) break; to choose, write condition ? a : b");
    if (!state->loop_depth)
        return refuse_at(state, gvi_here(state),
                         "is only for a loop, as in for k in range(n) { if (done) break; ... }");
    state->has_break = true;
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(end_statement(state));
    return gvi_add_syntax(state, GVI_SYNTAX_BREAK, site, 1);
}

/* From the word `for` to the opening brace. */
static gv_status parse_range(gvi_parser *state) {
    GVI_TRY(gvi_advance(&state->lexer));
    const gvi_site counter = gvi_here(state);
    if (state->lexer.token.kind != GVI_TOKEN_NAME)
        return gvi_expected(state, "a counter's name, as in for k in range(start, stop, step) { ... }");
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(skip_word(state, "in", "in, as in for k in range(n) { ... }"));
    GVI_TRY(skip_word(state, "range", "range, as in for k in range(size(x)) { ... }"));
    GVI_TRY(gvi_skip(state, "(", "'(' and the bounds of range"));
    unsigned count = 0;
    do {
        if (count > 0) GVI_TRY(gvi_advance(&state->lexer));
        GVI_TRY(gvi_parse_expression(state));
    } while (++count < 3 && gvi_at(state, ","));
    GVI_TRY(gvi_skip(state, ")", "')', since range takes a stop, a start and a stop, or those and a step"));
    GVI_TRY(skip_line_breaks(state));
    GVI_TRY(gvi_skip(state, "{", "'{', since a loop's statements go between { and }"));
    return gvi_add_syntax(state, GVI_SYNTAX_FOR, counter, count);
}

static gv_status parse_statement(gvi_parser *state);

/* NOLINTBEGIN(misc-no-recursion): loops nest only GVI_MAX_LOOP_DEPTH deep */
static gv_status parse_loop_body(gvi_parser *state) {
    for (;;) {
        GVI_TRY(skip_separators(state));
        if (gvi_at(state, "}")) return gvi_add_syntax(state, GVI_SYNTAX_END_OF_LOOP, gvi_here(state), 0);
        if (state->lexer.token.kind == GVI_TOKEN_END)
            return gvi_expected(state, "'}' after the loop's statements");
        if (at_keyword(state, "def"))
            return refuse_at(state, gvi_here(state), "cannot be in a loop; define the function first");
        if (at_keyword(state, "return"))
            return refuse_at(state, gvi_here(state),
                             "cannot be in a loop; leave that with if (condition) break");
        GVI_TRY(parse_statement(state));
    }
}

static gv_status parse_loop(gvi_parser *state) {
    if (state->loop_depth == GVI_MAX_LOOP_DEPTH)
        return gvi_fail_at(state->lexer.text, gvi_here(state).offset, GV_ERR_LIMIT,
                           "loops are nested more than %d deep", GVI_MAX_LOOP_DEPTH);
    GVI_TRY(parse_range(state));
    const size_t head = state->tree->nodes.count - 1;
    const bool outer_has_break = state->has_break;
    state->has_break = false;
    state->loop_depth++;
    gv_status status = parse_loop_body(state);
    if (status != GV_OK) {
        state->tree->nodes.count = head; /* a loop is only typed whole */
        return status;
    }
    state->tree->nodes.items[head].loop.length = (unsigned)(state->tree->nodes.count - head - 2);
    state->tree->nodes.items[head].loop.has_break = state->has_break;
    state->has_break = outer_has_break;
    state->loop_depth--;
    return gvi_advance(&state->lexer);
}

/* Any but a definition or a return. */
static gv_status parse_statement(gvi_parser *state) {
    if (at_keyword(state, "for")) return parse_loop(state);
    if (at_keyword(state, "if")) return parse_break(state);
    if (at_keyword(state, "while") || at_keyword(state, "do"))
        return refuse_at(state, gvi_here(state),
                         "might never end; write for k in range(limit) { if (!condition) break; ... }");
    if (at_keyword(state, "break"))
        return refuse_at(state, gvi_here(state), "is only for a loop, and is written if (condition) break");
    if (at_keyword(state, "continue"))
        return refuse_at(state, gvi_here(state),
                         "is not in the language; to keep a value, write x = skip ? x : new");
    return parse_assignment(state);
}
/* NOLINTEND(misc-no-recursion) */

static gv_status parse_parameters(gvi_parser *state) {
    gvi_definition *made = gvi_open_definition(state);
    GVI_TRY(gvi_skip(state, "(", "'(' and the function's parameters"));
    while (!gvi_at(state, ")")) {
        if (made->parameter_count > 0)
            GVI_TRY(gvi_skip(state, ",", "',' or ')', since a parameter is only a name"));
        if (state->lexer.token.kind != GVI_TOKEN_NAME) return gvi_expected(state, "a parameter's name");
        const gvi_site site = gvi_here(state);
        for (size_t at = made->first + 1; at < state->tree->nodes.count; at++)
            if (gvi_same_word(state->tree->nodes.items[at].site.spelling, site.spelling) &&
                !gvi_word_is(site.spelling, "_"))
                return refuse_at(state, site, "is a parameter twice");
        GVI_TRY(gvi_count_item(state, &made->parameter_count));
        GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_PARAMETER, site, 0));
        GVI_TRY(gvi_advance(&state->lexer));
    }
    return gvi_advance(&state->lexer);
}

/* It stops at the closing brace. */
static gv_status parse_body(gvi_parser *state, unsigned *result_count) {
    GVI_TRY(skip_line_breaks(state));
    GVI_TRY(gvi_skip(state, "{", "'=' and the function's value, or '{' and its statements"));
    for (;;) {
        GVI_TRY(skip_separators(state));
        if (at_keyword(state, "return")) break;
        if (at_keyword(state, "def"))
            return refuse_at(state, gvi_here(state), "cannot be in a function; define the inner one first");
        if (gvi_at_statement_end(state)) return gvi_expected(state, "return and the function's values");
        GVI_TRY(parse_statement(state));
    }
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(parse_values(state, result_count));
    GVI_TRY(skip_separators(state));
    return gvi_at(state, "}") ? GV_OK
                              : gvi_expected(state, "'}', since return is a function's last statement");
}

static gv_status parse_definition(gvi_parser *state) {
    gvi_syntax_tree *tree = state->tree;
    GVI_TRY(gvi_advance(&state->lexer));
    const gvi_site site = gvi_here(state);
    if (state->lexer.token.kind != GVI_TOKEN_NAME) return gvi_expected(state, "the function's name");
    if (tree->definitions.count == GVI_MAX_FUNCTIONS)
        return gvi_fail_at(state->lexer.text, site.offset, GV_ERR_LIMIT, "there are more than %d functions",
                           GVI_MAX_FUNCTIONS);
    GVI_TRY(GVI_MAKE_ROOM(tree->definitions, "the functions"));
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_DEFINITION, site, 0));
    gvi_latest_syntax(state)->definition = (unsigned)tree->definitions.count;
    gvi_definition *made = &tree->definitions.items[tree->definitions.count++];
    *made = (gvi_definition){site.spelling, .first = tree->nodes.count - 1};
    GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY(parse_parameters(state));
    const bool is_short = gvi_at(state, "=");
    if (is_short) GVI_TRY(gvi_advance(&state->lexer));
    GVI_TRY((is_short ? parse_values : parse_body)(state, &made->result_count));
    GVI_TRY(gvi_add_syntax(state, GVI_SYNTAX_RETURN, site, made->result_count));
    made->end = tree->nodes.count;
    made->expanded_count += made->end - made->first;
    return is_short ? GV_OK : gvi_advance(&state->lexer);
}

static bool at_expression_alone(const gvi_parser *state) {
    static const char *const keywords[] = {"for", "if", "while", "do", "break", "continue"};
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        if (at_word(state, keywords[i])) return false;
    for (gvi_lexer ahead = state->lexer;
         ahead.token.kind > GVI_TOKEN_NEWLINE && !gvi_at_symbol(&ahead, ";");) {
        if (!ahead.open_parentheses && (gvi_at_symbol(&ahead, "=") || gvi_operator_here(&ahead, updates)))
            return false;
        if (gvi_advance(&ahead) != GV_OK) break;
    }
    return true;
}

static gv_status parse_expression_alone(gvi_parser *state) {
    const gvi_site site = {gvi_word_of(GVI_RESULT_NAME), gvi_here(state).offset};
    GVI_TRY(gvi_parse_expression(state));
    GVI_TRY(end_statement(state));
    state->tree->has_expression_alone = true;
    return gvi_add_syntax(state, GVI_SYNTAX_ASSIGNMENT, site, 1);
}

/* One of two values would be lost. */
static gv_status check_one_result(const gvi_parser *state) {
    const gvi_syntax_tree *tree = state->tree;
    for (size_t at = 0, count = 0; at < tree->nodes.count; at++) {
        const gvi_syntax_node *node = &tree->nodes.items[at];
        if (node->kind == GVI_SYNTAX_DEFINITION) at = tree->definitions.items[node->definition].end - 1;
        if (node->kind == GVI_SYNTAX_ASSIGNMENT && gvi_word_is(node->site.spelling, GVI_RESULT_NAME) &&
            ++count > 1)
            return refuse_at(state, node->site,
                             "is what an expression alone is assigned to, so nothing else may be; give one "
                             "of the two a name of its own");
    }
    return GV_OK;
}

static gv_status parse_statements(gvi_parser *state, const char *text, bool has_result) {
    GVI_TRY(gvi_start_lexer(&state->lexer, text));
    for (bool has_assigned = false;;) {
        GVI_TRY(skip_separators(state));
        if (has_assigned && state->lexer.token.kind == GVI_TOKEN_END) return GV_OK;
        if (at_keyword(state, "return"))
            return refuse_at(state, gvi_here(state),
                             "is only for a function; to give a result, assign it to a bound name");
        const bool defines = at_keyword(state, "def");
        has_assigned |= !defines;
        state->last_divider = (gvi_word){0};
        gv_status status = defines                                    ? parse_definition(state)
                           : has_result && at_expression_alone(state) ? parse_expression_alone(state)
                                                                      : parse_statement(state);
        if (status == GV_ERR_SYNTAX) gvi_advise_on_comment(text, state->last_divider);
        GVI_TRY(status);
    }
}

gv_status gvi_parse(gvi_syntax_tree *tree, const char *text, bool has_result) {
    gvi_parser *state = gvi_calloc_head(sizeof *state, offsetof(gvi_parser, operators));
    if (!state) return gvi_out_of_host_memory(sizeof *state, "the parser");
    state->tree = tree;
    gv_status status = parse_statements(state, text, has_result);
    if (status == GV_OK && tree->has_expression_alone) status = check_one_result(state);
    const gvi_definition *unfinished = gvi_open_definition(state);
    if (unfinished) tree->nodes.count = unfinished->first;
    free(state);
    return status;
}
