#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FUNCTION_NAME_ROOM = 64 };

static _Thread_local struct {
    char pending[GVI_MESSAGE_SIZE];
    char last[FUNCTION_NAME_ROOM + GVI_MESSAGE_SIZE];
    char first[FUNCTION_NAME_ROOM + GVI_MESSAGE_SIZE];
    gv_status first_status;
} failures;

void gvi_word_failure(const char *format, ...) {
    char words[GVI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    memcpy(failures.pending, words, strlen(words) + 1);
}

const char *gvi_pending(void) {
    return failures.pending;
}

static _Atomic(void (*)(gv_status)) failure_watcher;

void gvi_watch_failures(void (*watcher)(gv_status status)) {
    failure_watcher = watcher;
}

void gvi_publish(const char *function, gv_status status) {
    (void)snprintf(failures.last, sizeof failures.last, "%s: %s", function, failures.pending);
    void (*watcher)(gv_status) = failure_watcher;
    if (watcher) watcher(status);
    if (failures.first_status != GV_OK) return;
    failures.first_status = status;
    memcpy(failures.first, failures.last, sizeof failures.first);
}

const char *gv_last_error(void) {
    return failures.last;
}

gv_status gv_take_error(const char **message) {
    gv_status status = failures.first_status;
    failures.first_status = GV_OK;
    if (message) *message = status == GV_OK ? "" : failures.first;
    return status;
}

const char *gv_status_name(gv_status status) {
#define NAME(constant) \
    case constant: return #constant
    switch (status) {
        NAME(GV_OK);
        NAME(GV_ERR_INVALID);
        NAME(GV_ERR_TYPE);
        NAME(GV_ERR_LENGTH);
        NAME(GV_ERR_OVERLAP);
        NAME(GV_ERR_SYNTAX);
        NAME(GV_ERR_LIMIT);
        NAME(GV_ERR_NO_MEMORY);
        NAME(GV_ERR_NO_DEVICE);
        NAME(GV_ERR_UNSUPPORTED);
        NAME(GV_ERR_CANCELLED);
        NAME(GV_ERR_DEVICE);
    }
    return "unknown status";
}
