#include "language/lexer.h"

#include <string.h>

#include "language/number.h"

/* Longer ones first. */
static const char *const symbols[] = {
    "...", "[",  "]",  "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
    "+=",  "-=", "*=", "/=", "+",  "-",  "*",  "/",  "%",  "<",  ">",  "=",  "!",
    "~",   "&",  "|",  "^",  "?",  ":",  "(",  ")",  ",",  ";",  "{",  "}"};

/* What a word processor or a keyboard layout makes of ASCII. */
static const struct {
    const char *typed, *meant;
} lookalikes[] = {{"−", "-"},   {"–", "-"},  {"—", "-"},   {"‐", "-"},   {"‑", "-"},      {"×", "*"},
                  {"·", "*"},   {"⋅", "*"},  {"∗", "*"},   {"÷", "/"},   {"∕", "/"},      {"≤", "<="},
                  {"≥", ">="},  {"≠", "!="}, {"²", "**2"}, {"³", "**3"}, {"√", "sqrt()"}, {"π", "pi"},
                  {"∞", "inf"}, {"（", "("}, {"）", ")"},  {"，", ","},  {"；", ";"},     {"＝", "="},
                  {"＋", "+"},  {"－", "-"}, {"＊", "*"}};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Of a backslash, any blanks that an editor left after it, and the line's end. It is 0 if more follows. */
static size_t continuation_length(const char *at) {
    size_t length = 1 + strspn(at + 1, " \t");
    if (starts_with(at + length, "\r\n")) return length + 2;
    return at[length] == '\r' || at[length] == '\n' ? length + 1 : at[length] ? 0 : length;
}

/* Spaces include those that come with pasted text: no-break, thin, zero-width, ideographic and a byte-order
 * mark. */
static const char *skip_spaces(const char *at, bool line_breaks_too) {
    static const char *const spaces[] = {" ",
                                         "\t",
                                         "\f",
                                         "\v",
                                         "\xc2\xa0",
                                         "\xe2\x80\x89",
                                         "\xe2\x80\xaf",
                                         "\xe2\x80\x8b",
                                         "\xe3\x80\x80",
                                         "\xef\xbb\xbf"};
    for (const char *before = NULL; at != before;) {
        before = at;
        for (size_t i = 0; i < sizeof spaces / sizeof spaces[0]; i++)
            if (*at == spaces[i][0] && starts_with(at, spaces[i])) at += strlen(spaces[i]);
        if (*at == '\\') at += continuation_length(at);
        if (*at == '#') at += strcspn(at, "\r\n");
        if (line_breaks_too) at += strspn(at, "\r\n");
    }
    return at;
}

static gv_status refuse_character(const gvi_lexer *lexer) {
    const char *at = lexer->token.word.start;
    size_t offset = gvi_token_offset(lexer);
    for (size_t i = 0; i < sizeof lookalikes / sizeof lookalikes[0]; i++)
        if (starts_with(at, lookalikes[i].typed))
            return gvi_fail_at(lexer->text, offset, GV_ERR_SYNTAX, "'%s' is not ASCII; write %s",
                               lookalikes[i].typed, lookalikes[i].meant);
    GVI_TRY(gvi_check_dotted_operator(lexer->text, at));
    bool follows_group = gvi_word_is(lexer->previous, ")") || gvi_word_is(lexer->previous, "]");
    if (*at == '.' && gvi_name_length(at + 1) && (follows_group || gvi_name_length(lexer->previous.start)))
        return gvi_refuse_member(lexer->text, follows_group ? gvi_word_of("x") : lexer->previous,
                                 (gvi_word){at + 1, gvi_name_length(at + 1)});
    if (*at > ' ' && *at < 0x7f)
        return gvi_fail_at(lexer->text, offset, GV_ERR_SYNTAX, "'%c' has no meaning here", *at);
    return gvi_fail_at(lexer->text, offset, GV_ERR_SYNTAX,
                       "the byte 0x%02x has no meaning here; outside comments, write ASCII",
                       (unsigned char)*at);
}

static gv_status read_symbol(gvi_lexer *lexer) {
    const char *at = lexer->token.word.start;
    if (starts_with(at, "/*"))
        return gvi_fail_at(lexer->text, gvi_token_offset(lexer), GV_ERR_SYNTAX, "comments start with #");
    lexer->token.kind = GVI_TOKEN_SYMBOL;
    if (starts_with(at, ".T") && gvi_name_length(at + 1) == 1) {
        lexer->token.word.length = 2;
        return GV_OK;
    }
    for (size_t i = 0; i < sizeof symbols / sizeof symbols[0]; i++) {
        if (*at != symbols[i][0] || !starts_with(at, symbols[i])) continue;
        lexer->token.word.length = strlen(symbols[i]);
        lexer->open_parentheses += *at == '(' || *at == '[';
        lexer->open_parentheses -= (*at == ')' || *at == ']') && lexer->open_parentheses > 0;
        return GV_OK;
    }
    return refuse_character(lexer);
}

gv_status gvi_advance(gvi_lexer *lexer) {
    gvi_token *token = &lexer->token;
    bool ends_value = gvi_at_symbol(lexer, ")") || gvi_at_symbol(lexer, "]") || gvi_at_symbol(lexer, ".T");
    bool continues = lexer->open_parentheses > 0 || (token->kind == GVI_TOKEN_SYMBOL && !ends_value);
    const char *at = skip_spaces(token->word.start + token->word.length, continues);
    lexer->previous = token->word;
    *token = (gvi_token){.kind = GVI_TOKEN_NAME, .word = {at, gvi_name_length(at)}};
    if (token->word.length > 0) return GV_OK;
    if (gvi_is_digit(*at) || (*at == '.' && gvi_is_digit(at[1]))) return gvi_read_number(token, lexer->text);
    if (*at && *at != '\n' && *at != '\r') return read_symbol(lexer);
    token->kind = *at ? GVI_TOKEN_NEWLINE : GVI_TOKEN_END;
    token->word.length = *at != '\0';
    return GV_OK;
}

gv_status gvi_start_lexer(gvi_lexer *lexer, const char *text) {
    *lexer = (gvi_lexer){.text = text, .token = {.kind = GVI_TOKEN_NEWLINE, .word = {text, 0}}};
    return gvi_advance(lexer);
}
