#include "base/labels.h"

#include <string.h>

#include "base/lock.h"

enum { UNNAMED = 1, FIRST = 2 };

/* A label is where its phrase starts. */
static char phrases[UINT16_MAX];
static size_t used = FIRST;

uint16_t gvi_label_for(const char *phrase) {
    size_t bytes = strlen(phrase) + 1;
    gvi_lock(GVI_LOCK_LABELS);
    const char *found = memmem(phrases + FIRST, used - FIRST, phrase, bytes);
    if (!found && bytes <= sizeof phrases - used) {
        found = memcpy(phrases + used, phrase, bytes);
        used += bytes;
    }
    gvi_unlock(GVI_LOCK_LABELS);
    return found ? (uint16_t)(found - phrases) : UNNAMED;
}

const char *gvi_phrase_of(uint16_t label) {
    return label < FIRST ? "an array" : phrases + label;
}
