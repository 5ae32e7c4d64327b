#include "language/diagnostics.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "scalar/types.h"

enum { SHOWN_BEFORE = 48, SHOWN_AFTER = 24 };

static bool is_line_break(char character) {
    return character == '\n' || character == '\r';
}

static const char *next_character(const char *at) {
    return at + (gvi_character_bytes(at) ? gvi_character_bytes(at) : 1);
}

/* Each takes one column, which keeps the caret in its place. */
static size_t show_character(char *shown, const char *at) {
    if (!gvi_is_printable(at)) {
        *shown = *at == '\t' ? ' ' : '?';
        return 1;
    }
    memcpy(shown, at, gvi_character_bytes(at));
    return gvi_character_bytes(at);
}

typedef struct {
    size_t line, column;
    char excerpt[GVI_EXCERPT_SIZE]; /* the line, and a caret under it */
} location;

static location locate(const char *text, size_t offset) {
    const char *target = text + offset,
               *at = text + (offset >= 3 && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), *line_start = at;
    size_t line = 1, column = 0;
    for (; at < target; at = next_character(at)) {
        column++;
        if (!is_line_break(*at)) continue;
        line += *at == '\r' || at == text || at[-1] != '\r';
        line_start = at + 1;
        column = 0;
    }
    char shown[4 * (SHOWN_BEFORE + SHOWN_AFTER) + 1];
    size_t skipped = column > SHOWN_BEFORE ? column - SHOWN_BEFORE : 0, used = 0, count = 0;
    for (at = line_start; *at && !is_line_break(*at) && count < column + SHOWN_AFTER; at = next_character(at))
        if (count++ >= skipped) used += show_character(shown + used, at);
    shown[used] = '\0';
    location found = {line, column + 1, ""};
    (void)snprintf(found.excerpt, sizeof found.excerpt, "\n    %s%s%s\n    %*s", skipped ? "..." : "", shown,
                   *at && !is_line_break(*at) ? "..." : "",
                   (int)GVI_MIN(column, SHOWN_BEFORE) + (skipped ? 4 : 1), "^");
    return found;
}

void gvi_point_at(const char *text, size_t offset) {
    location found = locate(text, offset);
    gvi_set_error("line %zu, column %zu: %s", found.line, found.column, gvi_pending_error());
    gvi_attach_excerpt(found.excerpt);
}

void gvi_note_warning(gvi_warning *warning, size_t offset, const char *format, ...) {
    if (warning->message[0]) return;
    warning->offset = offset;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(warning->message, sizeof warning->message, format, arguments);
    va_end(arguments);
}

/* A source is compiled again for other dtypes, and after the cache has dropped it. So the hashes of the
 * latest sources that were warned of are kept, a few in each bucket. */
static bool is_first_warning(const char *text) {
    enum { BUCKETS = 256, WAYS = 8 };
    static _Atomic uint64_t warned[BUCKETS][WAYS];
    uint64_t hash = gvi_hash(text, strlen(text)) | 1;
    _Atomic uint64_t *bucket = warned[(hash >> 32) % BUCKETS];
    for (int way = 0; way < WAYS; way++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&bucket[way], &found, hash)) return true;
        if (found == hash) return false;
    }
    return atomic_exchange(&bucket[(hash >> 1) % WAYS], hash) != hash;
}

void gvi_log_warning(const gvi_warning *warning, const char *text) {
    if (!warning->message[0] || !is_first_warning(text)) return;
    location found = locate(text, warning->offset);
    char message[GVI_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "line %zu, column %zu: %s", found.line, found.column,
                   warning->message);
    gvi_log_with_excerpt(GV_LOG_WARNING, message, found.excerpt);
}

/* Fortran's and MATLAB's. */
static const char *const dotted_operators[][2] = {
    {".gt.", ">"},    {".ge.", ">="}, {".lt.", "<"},  {".le.", "<="},  {".eq.", "=="},   {".ne.", "!="},
    {".and.", "&&"},  {".or.", "||"}, {".not.", "!"}, {".eqv.", "=="}, {".neqv.", "!="}, {".true.", "1"},
    {".false.", "0"}, {".^", "**"},   {".*", "*"},    {"./", "/"}};

gv_status gvi_check_dotted_operator(const char *text, const char *at) {
    for (size_t i = 0; i < sizeof dotted_operators / sizeof dotted_operators[0] && *at == '.'; i++) {
        gvi_word typed = {at, strnlen(at, strlen(dotted_operators[i][0]))};
        if (gvi_word_is_like(typed, dotted_operators[i][0]))
            return gvi_fail_at(text, (size_t)(at - text), GV_ERR_SYNTAX, "there is no '%.*s'; write %s",
                               GVI_SHOW(typed), dotted_operators[i][1]);
    }
    return GV_OK;
}

static bool is_module(gvi_word word) {
    static const char *const modules[] = {"np", "numpy", "math", "torch",   "jnp",
                                          "cp", "cupy",  "tf",   "special", "random"};
    for (size_t i = 0; i < sizeof modules / sizeof modules[0]; i++)
        if (gvi_word_is_like(word, modules[i])) return true;
    return gvi_word_is(word, "F");
}

gv_status gvi_refuse_member(const char *text, gvi_word owner, gvi_word member) {
    const char *after = member.start + member.length;
    if (gvi_word_is(member, "shape"))
        gvi_set_error("there is no .shape; for a length, write size(%.*s, axis=0)", GVI_SHOW(owner));
    else if (gvi_word_is(member, "astype"))
        gvi_set_error("a cast is written as a call of the dtype, as in f32(%.*s)", GVI_SHOW(owner));
    else if (!is_module(owner) && (*after == '(' || gvi_word_is(member, "size")))
        gvi_set_error("there are no methods; write %.*s(%.*s%s)", GVI_SHOW(member), GVI_SHOW(owner),
                      *after == '(' && after[1] != ')' ? ", ..." : "");
    else
        gvi_set_error("names have no prefix; write %.*s without '%.*s.'", GVI_SHOW(member), GVI_SHOW(owner));
    gvi_point_at(text, (size_t)(member.start - 1 - text));
    return GV_ERR_SYNTAX;
}
