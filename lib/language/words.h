/* Words of the source, and suggestions for misspelt ones. */
#ifndef GVI_LANGUAGE_WORDS_H
#define GVI_LANGUAGE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A stretch of text that need not end with a zero. In messages it is cut short, as "%.*s" with GVI_SHOW. */
typedef struct {
    const char *start;
    size_t length;
} gvi_word;

/* A name, operator or literal and where it stands, for messages. */
typedef struct {
    gvi_word spelling;
    uint32_t offset;
} gvi_site;

#define GVI_SHOW(word) (int)((word).length < 48 ? (word).length : 48), (word).start

gvi_word gvi_word_of(const char *text);
bool gvi_same_word(gvi_word a, gvi_word b);
bool gvi_word_is(gvi_word word, const char *text);
bool gvi_word_is_like(gvi_word word, const char *text); /* in either case */

/* The best of the candidates so far for a word that was not found. `best.start` is NULL while none is near.
 */
typedef struct {
    gvi_word wanted, best;
    size_t distance;
} gvi_guess;

void gvi_consider(gvi_guess *guess, gvi_word candidate);

#endif
