#include "language/diagnostics.h"

#include <string.h>

enum { SHOWN_BEFORE = 48, SHOWN_AFTER = 24, LONGEST_GUESSED = 32 };

static bool is_line_break(char character) {
    return character == '\n' || character == '\r';
}

/* The bytes of the UTF-8 character at `at`, or 0 if it is malformed. */
static size_t character_bytes(const char *at) {
    unsigned char lead = (unsigned char)*at;
    size_t bytes = lead < 0x80   ? 1
                   : lead < 0xc2 ? 0
                   : lead < 0xe0 ? 2
                   : lead < 0xf0 ? 3
                   : lead < 0xf5 ? 4
                                 : 0;
    for (size_t i = 1; i < bytes; i++)
        if (((unsigned char)at[i] & 0xc0) != 0x80) return 0;
    return bytes;
}

static const char *next_character(const char *at) {
    return at + (character_bytes(at) ? character_bytes(at) : 1);
}

/* Control characters and broken UTF-8 would upset a terminal, or the caret's place. */
static size_t show_character(char *shown, const char *at) {
    size_t bytes = character_bytes(at);
    bool is_control = (unsigned char)*at < ' ' || *at == 0x7f ||
                      ((unsigned char)*at == 0xc2 && (unsigned char)at[1] < 0xa0);
    if (bytes == 0 || is_control) {
        *shown = *at == '\t' ? ' ' : '?';
        return 1;
    }
    memcpy(shown, at, bytes);
    return bytes;
}

void gvi_point_at(const char *text, size_t offset) {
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
    gvi_word_failure("line %zu, column %zu: %.380s\n    %s%s%s\n    %*s", line, column + 1, gvi_pending(),
                     skipped ? "..." : "", shown, *at && !is_line_break(*at) ? "..." : "",
                     (int)(column - skipped + (skipped ? 4 : 1)), "^");
}

gvi_word gvi_word_of(const char *text) {
    return (gvi_word){text, strlen(text)};
}

bool gvi_same_word(gvi_word a, gvi_word b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

bool gvi_word_is(gvi_word word, const char *text) {
    return gvi_same_word(word, gvi_word_of(text));
}

static bool alike(char a, char b) {
    return (a | 0x20) == (b | 0x20);
}

/* Edits, with a swap of neighbours as one and a change of case as none. */
static size_t edit_distance(gvi_word a, gvi_word b) {
    size_t table[LONGEST_GUESSED + 1][LONGEST_GUESSED + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            table[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            size_t by_gap = GVI_SMALLER(table[i - 1][j], table[i][j - 1]) + 1,
                   by_change = table[i - 1][j - 1] + !alike(a.start[i - 1], b.start[j - 1]);
            table[i][j] = GVI_SMALLER(by_gap, by_change);
            if (i > 1 && j > 1 && alike(a.start[i - 1], b.start[j - 2]) &&
                alike(a.start[i - 2], b.start[j - 1]))
                table[i][j] = GVI_SMALLER(table[i][j], table[i - 2][j - 2] + 1);
        }
    }
    return table[a.length][b.length];
}

void gvi_consider(gvi_guess *guess, gvi_word candidate) {
    if (guess->wanted.length > LONGEST_GUESSED || candidate.length > LONGEST_GUESSED) return;
    size_t distance = edit_distance(guess->wanted, candidate), allowed = guess->wanted.length < 2   ? 0
                                                                         : guess->wanted.length < 6 ? 1
                                                                                                    : 2;
    if (distance > allowed || (guess->best.start && distance >= guess->distance)) return;
    guess->best = candidate;
    guess->distance = distance;
}
