#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void gvi_append(gvi_text *text, const char *format, ...) {
    while (!text->failed) {
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        size_t needed =
            (size_t)vsnprintf(room ? text->characters + text->length : NULL, room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            text->length += needed;
            return;
        }
        text->capacity = 2 * (text->length + needed) + 1024;
        char *larger = realloc(text->characters, text->capacity);
        text->failed = !larger;
        if (larger) text->characters = larger;
    }
}

gv_status gvi_take_text(gvi_text *text, char **characters) {
    *characters = text->failed ? NULL : text->characters;
    if (!text->failed) return GV_OK;
    free(text->characters);
    return gvi_out_of_host_memory(text->capacity, "some text");
}
