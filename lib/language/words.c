#include "language/words.h"

#include <string.h>

#include "scalar/types.h"

enum { LONGEST_GUESSED = 32 };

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

bool gvi_word_is_like(gvi_word word, const char *text) {
    size_t same = 0;
    while (same < word.length && text[same] && alike(word.start[same], text[same])) same++;
    return same == word.length && !text[same];
}

/* Edits, with a swap of neighbours as one and a change of case as none. */
static size_t edit_distance(gvi_word a, gvi_word b) {
    size_t table[LONGEST_GUESSED + 1][LONGEST_GUESSED + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            table[i][j] = i + j;
            if (i == 0 || j == 0) continue;
            size_t by_gap = GVI_MIN(table[i - 1][j], table[i][j - 1]) + 1,
                   by_change = table[i - 1][j - 1] + !alike(a.start[i - 1], b.start[j - 1]);
            table[i][j] = GVI_MIN(by_gap, by_change);
            if (i > 1 && j > 1 && alike(a.start[i - 1], b.start[j - 2]) &&
                alike(a.start[i - 2], b.start[j - 1]))
                table[i][j] = GVI_MIN(table[i][j], table[i - 2][j - 2] + 1);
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
