/* Environment variables, read the way people type them: in any letter case, with stray spaces. */
#ifndef GVI_BASE_SETTINGS_H
#define GVI_BASE_SETTINGS_H

#include <stdbool.h>

typedef struct {
    char text[64]; /* trimmed and in lower case; empty if the variable is unset */
} gvi_setting;

gvi_setting gvi_read_setting(const char *variable);

/* The position of the variable's value among `choices`. If it is unset, or with a warning if it is none of
 * them, `fallback`. */
int gvi_read_choice(const char *variable, const char *const *choices, int count, int fallback);

/* Reads a whole number of at most nine digits that fills `text`. */
bool gvi_parse_count(const char *text, int *count);

#endif
