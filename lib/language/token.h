/* Tokens, and the characters that names and numbers are made of. */
#ifndef GVI_LANGUAGE_TOKEN_H
#define GVI_LANGUAGE_TOKEN_H

#include "language/diagnostics.h"
#include "scalar/dtype.h"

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
    gv_dtype type; /* of a number: f64, i64, u64 where that is too small, or c128 if it is imaginary */
    gvi_value value;
} gvi_token;

static inline bool gvi_is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool gvi_is_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_';
}

/* The length of the name that `text` starts with, or 0. */
static inline size_t gvi_name_length(const char *text) {
    size_t length = 0;
    while (gvi_is_letter(text[length]) || (length > 0 && gvi_is_digit(text[length]))) length++;
    return length;
}

#endif
