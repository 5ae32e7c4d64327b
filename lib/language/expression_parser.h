/* Reads expressions, for parser.c, which reads the statements around them. */
#ifndef GVI_LANGUAGE_EXPRESSION_PARSER_H
#define GVI_LANGUAGE_EXPRESSION_PARSER_H

#include "language/lexer.h"
#include "language/source.h"
#include "language/syntax_tree.h"

enum { GVI_PRECEDENCES = 9 };

typedef struct {
    const char *symbol;
    gvi_op op;
    int precedence;
} gvi_operator_row;

typedef struct {
    const gvi_operator_row *row;
    gvi_site site;
} gvi_waiting_operator;

typedef struct {
    gvi_lexer lexer;
    gvi_syntax_tree *tree;
    gvi_word last_divider; /* the statement's latest // or %, which may have been meant to start a comment */
    const char *tuple_at;  /* where a parenthesis may open a tuple */
    const char *values_at; /* where a call may give several values */
    unsigned depth, operator_count;
    unsigned loop_depth;
    bool has_break; /* the innermost loop, so far */
    /* Operators wait here rather than on the C stack, so that deep nesting suits a small thread. */
    gvi_waiting_operator operators[(GVI_MAX_NESTING + 2) * GVI_PRECEDENCES];
} gvi_parser;

static inline gvi_site gvi_here(const gvi_parser *state) {
    return (gvi_site){state->lexer.token.word, (uint32_t)gvi_token_offset(&state->lexer)};
}

static inline gv_status gvi_count_item(const gvi_parser *state, unsigned *count) {
    if (++*count <= GVI_MAX_ITEMS) return GV_OK;
    return gvi_fail_at(state->lexer.text, gvi_here(state).offset, GV_ERR_LIMIT,
                       "there are more than %d items", GVI_MAX_ITEMS);
}

static inline bool gvi_at(const gvi_parser *state, const char *symbol) {
    return gvi_at_symbol(&state->lexer, symbol);
}

/* The function that is being read, or NULL. */
static inline gvi_definition *gvi_open_definition(const gvi_parser *state) {
    size_t count = state->tree->definitions.count;
    return count && !state->tree->definitions.items[count - 1].end
               ? &state->tree->definitions.items[count - 1]
               : NULL;
}

static inline bool gvi_at_statement_end(const gvi_parser *state) {
    return state->lexer.token.kind <= GVI_TOKEN_NEWLINE || gvi_at(state, ";") ||
           (gvi_at(state, "}") && (state->loop_depth || gvi_open_definition(state)));
}

/* The rows end with a NULL symbol. */
static inline const gvi_operator_row *gvi_operator_here(const gvi_lexer *lexer,
                                                        const gvi_operator_row *rows) {
    while (rows->symbol && !gvi_at_symbol(lexer, rows->symbol)) rows++;
    return rows->symbol ? rows : NULL;
}

/* Fails. `what` completes "expected ...". */
gv_status gvi_expected(gvi_parser *state, const char *what);

static inline gv_status gvi_skip(gvi_parser *state, const char *symbol, const char *what) {
    return gvi_at(state, symbol) ? gvi_advance(&state->lexer) : gvi_expected(state, what);
}

/* The root of what was parsed last. */
static inline gvi_syntax_node *gvi_latest_syntax(const gvi_parser *state) {
    return &state->tree->nodes.items[state->tree->nodes.count - 1];
}

/* Its children are what was parsed last. The caller fills in the rest, through gvi_latest_syntax. */
gv_status gvi_add_syntax(gvi_parser *state, gvi_syntax_kind kind, gvi_site site, unsigned child_count);
gv_status gvi_add_operator(gvi_parser *state, gvi_site site, gvi_op op);

gv_status gvi_parse_expression(gvi_parser *state);

/* Subscripts and .T. */
bool gvi_at_postfix(const gvi_parser *state);
gv_status gvi_parse_postfixes(gvi_parser *state, bool is_target);

#endif
