#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FUNCTION_NAME_ROOM = 64, PUBLISHED_SIZE = FUNCTION_NAME_ROOM + GVI_MESSAGE_SIZE + GVI_EXCERPT_SIZE };

static _Thread_local struct {
    char pending[GVI_MESSAGE_SIZE];
    char excerpt[GVI_EXCERPT_SIZE];
    char last[PUBLISHED_SIZE], first[PUBLISHED_SIZE];
    gv_status first_status;
} failures;

size_t gvi_character_bytes(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at, lead = bytes[0];
    if (lead < 0x80) return 1;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    /* These bounds rule out overlong forms, surrogates, and whatever is past U+10FFFF. */
    unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned greatest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < least || bytes[1] > greatest) return 0;
    size_t count = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < count; i++)
        if ((bytes[i] & 0xc0) != 0x80) return 0;
    return count;
}

bool gvi_is_printable(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    return gvi_character_bytes(at) && bytes[0] >= ' ' && bytes[0] != 0x7f &&
           !(bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

void gvi_escape(char *into, size_t room, const char *from) {
    enum { LONGEST = sizeof "\\xff" };
    for (const char *end = into + room; *from && end - into >= LONGEST;) {
        if (gvi_is_printable(from)) {
            size_t bytes = gvi_character_bytes(from);
            into = mempcpy(into, from, bytes);
            from += bytes;
        } else {
            into += snprintf(into, LONGEST, "\\x%02x", (unsigned char)*from++);
        }
    }
    *into = '\0';
}

void gvi_set_error(const char *format, ...) {
    char message[GVI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gvi_escape(failures.pending, sizeof failures.pending, message);
    failures.excerpt[0] = '\0';
}

void gvi_attach_excerpt(const char *excerpt) {
    (void)snprintf(failures.excerpt, sizeof failures.excerpt, "%s", excerpt);
}

const char *gvi_pending_error(void) {
    return failures.pending;
}

static _Atomic(void (*)(gv_status)) failure_watcher;

void gvi_watch_failures(void (*watcher)(gv_status status)) {
    failure_watcher = watcher;
}

void gvi_publish(const char *function, gv_status status) {
    (void)snprintf(failures.last, sizeof failures.last, "%s: %s%s", function, failures.pending,
                   failures.excerpt);
    void (*watcher)(gv_status) = failure_watcher;
    if (watcher) watcher(status);
    if (failures.first_status != GV_OK) return;
    failures.first_status = status;
    memcpy(failures.first, failures.last, sizeof failures.first);
}

const char *gvi_last_error(void) {
    return failures.last;
}

gv_status gvi_take_error(const char **message) {
    gv_status status = failures.first_status;
    failures.first_status = GV_OK;
    if (message) *message = status == GV_OK ? "" : failures.first;
    return status;
}
