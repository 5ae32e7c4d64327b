/* Cuts source text into tokens, one at a time. */
#ifndef GVI_LANGUAGE_LEXER_H
#define GVI_LANGUAGE_LEXER_H

#include "language/diagnostics.h"

typedef enum {
    GVI_TOKEN_END,
    GVI_TOKEN_NEWLINE,
    GVI_TOKEN_NAME,
    GVI_TOKEN_NUMBER,
    GVI_TOKEN_SYMBOL
} gvi_token_kind;

typedef struct {
    gvi_token_kind kind;
    gvi_word word;
    gv_dtype type; /* of a number: f64, i64, or u64 where that is too small */
    gvi_value value;
} gvi_token;

typedef struct {
    const char *text;
    gvi_token token;   /* the current one */
    gvi_word previous; /* the one before */
    unsigned open_parentheses;
} gvi_lexer;

gv_status gvi_start_lexer(gvi_lexer *lexer, const char *text);

/* Within parentheses and after an operator, line breaks are not tokens. */
gv_status gvi_advance(gvi_lexer *lexer);

static inline size_t gvi_token_offset(const gvi_lexer *lexer) {
    return (size_t)(lexer->token.word.start - lexer->text);
}

static inline bool gvi_at_symbol(const gvi_lexer *lexer, const char *symbol) {
    return lexer->token.kind == GVI_TOKEN_SYMBOL && gvi_word_is(lexer->token.word, symbol);
}

/* Reads the number that starts the current token. */
gv_status gvi_read_number(gvi_lexer *lexer);

static inline bool gvi_is_digit(char character) {
    return character >= '0' && character <= '9';
}

#endif
