/* Text that grows as it is written. A failure to grow is kept, so writers check once, at the end. */
#ifndef GVI_BASE_TEXT_H
#define GVI_BASE_TEXT_H

#include <stdbool.h>

#include "base/error.h"

typedef struct {
    char *characters;
    size_t length, capacity;
    bool failed;
} gvi_text;

void gvi_append(gvi_text *text, const char *format, ...) GVI_PRINTF(2);

/* Hands over what was written, for free(), or frees it and fails. */
gv_status gvi_take_text(gvi_text *text, char **characters);

#endif
