/* Cuts source text into tokens, one at a time. */
#ifndef GVI_LANGUAGE_LEXER_H
#define GVI_LANGUAGE_LEXER_H

#include "language/token.h"

typedef struct {
    const char *text;
    gvi_token token;           /* the current one */
    gvi_word previous;         /* the one before */
    unsigned open_parentheses; /* and brackets */
} gvi_lexer;

gv_status gvi_start_lexer(gvi_lexer *lexer, const char *text);

/* Within parentheses or brackets, and after an operator, line breaks are not tokens. */
gv_status gvi_advance(gvi_lexer *lexer);

static inline size_t gvi_token_offset(const gvi_lexer *lexer) {
    return (size_t)(lexer->token.word.start - lexer->text);
}

static inline bool gvi_at_symbol(const gvi_lexer *lexer, const char *symbol) {
    return lexer->token.kind == GVI_TOKEN_SYMBOL && gvi_word_is(lexer->token.word, symbol);
}

#endif
