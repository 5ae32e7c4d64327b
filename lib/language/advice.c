#include "language/advice.h"

#include <string.h>

static bool is_number(gvi_word word) {
    return word.length > 0 && (gvi_is_digit(word.start[0]) || word.start[0] == '.');
}

static bool is_decimal_integer(gvi_word word) {
    return word.length > 0 && word.start[0] != '0' && strspn(word.start, "0123456789") == word.length;
}

static const char *end_of(gvi_word word) {
    return word.start + word.length;
}

static size_t offset_of(const gvi_lexer *lexer, gvi_word word) {
    return (size_t)(word.start - lexer->text);
}

/* The name or digits after any blanks. Unlike a token, it can be read without changing the pending failure.
 */
static gvi_word word_at(const char *at) {
    at += strspn(at, " \t");
    return (gvi_word){at, gvi_is_digit(*at) ? strspn(at, "0123456789.") : gvi_name_length(at)};
}

/* The cast for one of C's types, or for a dtype's own name, else NULL. */
static const char *cast_for(gvi_word type) {
    static const char *const casts[][2] = {
        {"float", "f32"},    {"double", "f64"},  {"half", "f16"},     {"char", "i8"},    {"short", "i16"},
        {"int", "i32"},      {"long", "i64"},    {"unsigned", "u32"}, {"size_t", "u64"}, {"int8_t", "i8"},
        {"int16_t", "i16"},  {"int32_t", "i32"}, {"int64_t", "i64"},  {"uint8_t", "u8"}, {"uint16_t", "u16"},
        {"uint32_t", "u32"}, {"uint64_t", "u64"}};
    for (size_t i = 0; i < sizeof casts / sizeof casts[0]; i++)
        if (gvi_word_is(type, casts[i][0])) return casts[i][1];
    for (gv_dtype dtype = GV_BOOL; gvi_dtype_valid(dtype); dtype++)
        if (gvi_word_is(type, gvi_name_of(dtype))) return gvi_name_of(dtype);
    return NULL;
}

static bool declares(gvi_word word) {
    static const char *const keywords[] = {"const", "auto", "let", "var", "real", "integer"};
    for (size_t i = 0; i < sizeof keywords / sizeof keywords[0]; i++)
        if (gvi_word_is_like(word, keywords[i])) return true;
    return cast_for(word) != NULL;
}

const char *gvi_hint_for(const gvi_lexer *lexer) {
    gvi_word word = lexer->token.word, previous = lexer->previous;
    if (gvi_word_is(previous, "%") && previous.start > lexer->text && gvi_is_digit(previous.start[-1]))
        return "; % is the remainder, so for a percentage write / 100";
    if (lexer->token.kind <= GVI_TOKEN_NEWLINE) return "";
    if (gvi_word_is(word, ",") && gvi_is_digit(word.start[1]) && previous.length &&
        gvi_is_digit(previous.start[0]))
        return "; a decimal point is written as in 1.5";
    if (gvi_word_is(word, ",") && lexer->open_parentheses == 0)
        return "; statements are separated by ; or a new line";
    if (gvi_word_is(word, "[") && previous.length == 1 && strchr("([,=", *previous.start))
        return "; there are no lists, so write a tuple as (a, b), or an array as stack((a, b))";
    if (gvi_word_is(word, "=")) return "; to compare, write ==, and the only updates are += -= *= /=";
    if (gvi_word_is(word, "%") && *end_of(word) == '=') return "; write it out, as in x = x % 2";
    if (gvi_word_is(word, "!") && end_of(previous) == word.start && previous.length &&
        !strchr("\r\n;", *previous.start))
        return "; comments start with #, and the factorial of k is tgamma(k + 1)";
    if (gvi_word_is(word, "//") || gvi_word_is(word, "%") || gvi_word_is(word, "!"))
        return "; comments start with #";
    if (gvi_word_is(word, "and") || gvi_word_is(word, "or")) return "; for logic, write && and ||";
    if (gvi_word_is(word, "if") || gvi_word_is(previous, "if")) return "; to choose, write condition ? a : b";
    if (declares(previous) && (lexer->token.kind == GVI_TOKEN_NAME || gvi_word_is(word, ":")))
        return "; temporaries need no type, so start with the name";
    if (gvi_word_is(previous, "\n") || gvi_word_is(previous, "\r"))
        return "; to continue a line, end the one before with its operator";
    return "";
}

void gvi_advise_on_name(const char *text, gvi_word before, gvi_word name, gvi_word after) {
    const char *cast = cast_for(name);
    if (cast && gvi_word_is(before, "(") && gvi_word_is(after, ")")) {
        gvi_word operand = word_at(end_of(after));
        if (operand.length == 0 || *end_of(operand) == '(') operand = gvi_word_of("...");
        gvi_set_error("a cast is written as a call; write %s(%.*s)", cast, GVI_SHOW(operand));
    } else if ((cast && gvi_word_is(before, "(") && cast_for(after)) || gvi_word_is(name, "static_cast")) {
        gvi_set_error("a cast is written as a call of the dtype, as in u8(x) or f64(x)");
    } else if (gvi_word_is_like(name, "e") && (gvi_word_is(after, "^") || gvi_word_is(after, "**"))) {
        gvi_set_error("there is no constant e; for e to the power x, write exp(x)");
    } else if (gvi_word_is(name, "end") && (gvi_word_is(before, "[") || gvi_word_is(before, ":"))) {
        gvi_set_error("there is no end; the last element is x[-1], and a slice to the end is x[k:]");
    } else if (gvi_word_is(before, "%") && !strchr(gvi_pending_error(), '?')) {
        gvi_set_error("'%.*s' is neither bound nor assigned earlier" GVI_COMMENT_HINT, GVI_SHOW(name));
    } else {
        return;
    }
    gvi_point_at(text, (size_t)(name.start - text));
}

/* Two words in a row are no formula, unless the second is one of Python's operators. */
void gvi_advise_on_comment(const char *text, gvi_word divider) {
    if (!gvi_word_is(divider, "//") && !gvi_word_is(divider, "%")) return;
    gvi_word first = word_at(end_of(divider)), second = word_at(end_of(first));
    if (first.length == 0 || second.length == 0 || second.start == end_of(first) ||
        gvi_word_is(second, "if") || gvi_word_is(second, "and") || gvi_word_is(second, "or"))
        return;
    gvi_set_error("%.*s %s; comments start with #", GVI_SHOW(divider),
                  divider.length == 1 ? "takes a remainder" : "divides");
    gvi_point_at(text, (size_t)(divider.start - text));
}

/* Squares, cubes, and powers of 2 and 10, in decimal. Masks are other numbers, in hex, or beside shifts. */
void gvi_note_xor_as_power(gvi_warning *warning, const gvi_lexer *lexer) {
    gvi_lexer ahead = *lexer;
    gvi_word base = lexer->previous, caret = lexer->token.word;
    if (gvi_advance(&ahead) != GV_OK) return;
    gvi_word exponent = ahead.token.word;
    if (gvi_advance(&ahead) != GV_OK || gvi_at_symbol(&ahead, "<<") || gvi_at_symbol(&ahead, ">>") ||
        gvi_at_symbol(&ahead, "&"))
        return;
    bool is_tight = end_of(base) == caret.start && end_of(caret) == exponent.start;
    bool has_usual_base = gvi_word_is(base, "2") || gvi_word_is(base, "10");
    bool has_usual_exponent = gvi_word_is(exponent, "2") || gvi_word_is(exponent, "3");
    bool is_power = is_decimal_integer(exponent)
                        ? has_usual_base || has_usual_exponent || (is_tight && is_decimal_integer(base))
                        : has_usual_base && is_tight && !is_number(exponent);
    if (is_power)
        gvi_note_warning(
            warning, offset_of(lexer, caret),
            "^ is exclusive or; for a power, write **, and if you do mean ^, write the number in hex");
}

/* A remainder's divisor hardly starts with +, or with a - that stands apart from the %. */
void gvi_note_percentage(gvi_warning *warning, const gvi_lexer *lexer) {
    gvi_lexer ahead = *lexer;
    gvi_word number = lexer->previous, sign = lexer->token.word;
    if (!is_number(number) || gvi_advance(&ahead) != GV_OK) return;
    bool clings_to_number = end_of(number) == sign.start && end_of(sign) != ahead.token.word.start;
    if (gvi_at_symbol(&ahead, "+") || (gvi_at_symbol(&ahead, "-") && clings_to_number))
        gvi_note_warning(warning, offset_of(lexer, sign),
                         "%% takes the remainder by what follows; for a percentage, write %.*s / 100",
                         GVI_SHOW(number));
}
