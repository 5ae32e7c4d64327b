#include "language/number.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As in C, a number runs on through letters, digits, points, and the sign of an exponent. */
static size_t number_length(const char *at, bool is_hex) {
    size_t length = 1;
    for (;; length++) {
        char before = (char)(at[length - 1] | 0x20);
        bool signs_exponent = (at[length] == '+' || at[length] == '-') && before == (is_hex ? 'p' : 'e');
        if (!signs_exponent && at[length] != '.' && !gvi_is_digit(at[length]) &&
            !gvi_name_length((char[]){at[length], 0}))
            return length;
    }
}

static const char *read_float(gvi_token *token, locale_t plain, bool *too_large) {
    char *end;
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    volatile double value = strtod_l(token->word.start, &end, plain);
    if ((*end | 0x20) == 'f') value = (double)strtof_l(token->word.start, NULL, plain);
    *too_large = isinf(value);
    fesetenv(&callers);
    token->type = GV_F64;
    token->value.f64 = value;
    return end + ((*end | 0x20) == 'f' || (*end | 0x20) == 'l');
}

static const char *read_integer(gvi_token *token, locale_t plain, bool *too_large) {
    const char *start = token->word.start;
    bool is_binary = start[0] == '0' && (start[1] | 0x20) == 'b' && gvi_is_digit(start[2]);
    char *end;
    errno = 0;
    token->value.u64 = strtoull_l(is_binary ? start + 2 : start, &end, is_binary ? 2 : 0, plain);
    token->type = token->value.u64 > INT64_MAX ? GV_U64 : GV_I64;
    *too_large = errno == ERANGE;
    for (int suffixes = 0; suffixes < 3 && ((*end | 0x20) == 'u' || (*end | 0x20) == 'l'); suffixes++) end++;
    return end;
}

/* `end` is where the token stops being a number. */
static gv_status refuse_number(const char *text, gvi_word word, const char *end, bool is_float) {
    gvi_word valid = {word.start, (size_t)(end - word.start)};
    size_t offset = (size_t)(word.start - text), left = word.length - valid.length;
    GVI_TRY(gvi_check_dotted_operator(text, end - (valid.length > 0 && end[-1] == '.')));
    size_t signs = end[1] == '+' || end[1] == '-';
    if ((*end | 0x20) == 'd' && gvi_is_digit(end[1 + signs])) {
        gvi_word exponent = {end + 1, signs + strspn(end + 1 + signs, "0123456789")};
        return gvi_fail_at(text, offset, GV_ERR_SYNTAX, "an exponent starts with e; write %.*se%.*s",
                           GVI_SHOW(valid), GVI_SHOW(exponent));
    }
    if (*end == '_' && (gvi_name_length(end + 1) || (is_float && left == 2 && strchr("48", end[1]))))
        return gvi_fail_at(text, offset, GV_ERR_SYNTAX,
                           "a literal has no kind, and takes the type of what it meets; write %.*s",
                           GVI_SHOW(valid));
    const char *hint = gvi_is_digit(*end) ? "a leading 0 makes it octal, so leave that out"
                       : *end == '_'      ? "write its digits with nothing between them"
                       : *end == '.'      ? "it may have one decimal point, and no thousands separator"
                       : (*end | 0x20) == 'f' && left == 1 ? "a float needs a point, as in 2.0f"
                       : *end == 'i' && left == 1
                           ? "an imaginary number ends in j, as in 2j; to multiply, write *"
                           : "to multiply, write *";
    return gvi_fail_at(text, offset, GV_ERR_SYNTAX, "'%.*s' is not a number; %s", GVI_SHOW(word), hint);
}

gv_status gvi_read_number(gvi_token *token, const char *text) {
    const char *start = token->word.start;
    bool is_hex = start[0] == '0' && (start[1] | 0x20) == 'x', is_float = false, too_large;
    token->kind = GVI_TOKEN_NUMBER;
    token->word.length = number_length(start, is_hex);
    const bool is_imaginary = !is_hex && (start[token->word.length - 1] | 0x20) == 'j';
    for (size_t i = 0; i < token->word.length; i++)
        is_float |= is_imaginary || start[i] == '.' || (start[i] | 0x20) == (is_hex ? 'p' : 'e');

    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return gvi_out_of_host_memory(0, "the C locale");
    int callers_errno = errno;
    const char *end = (is_float ? read_float : read_integer)(token, plain, &too_large);
    errno = callers_errno;
    freelocale(plain);

    size_t offset = (size_t)(start - text);
    if (is_imaginary) token->type = GV_C128;
    if (end + is_imaginary != start + token->word.length)
        return refuse_number(text, token->word, end, is_float);
    if (too_large)
        return gvi_fail_at(text, offset, GV_ERR_SYNTAX, "'%.*s' is too large for %s", GVI_SHOW(token->word),
                           is_float ? "its type; for infinity, write inf" : "64 bits; write it as a float");
    return GV_OK;
}
