#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/lock.h"

static gv_log_callback user_callback;
static void *user_data;

void gvi_set_log_callback(gv_log_callback callback, void *user) {
    gvi_lock(GVI_LOCK_LOG);
    user_callback = callback;
    user_data = user;
    gvi_unlock(GVI_LOCK_LOG);
}

enum { LONGEST_LINE = 2 * GVI_MESSAGE_SIZE };

void gvi_log_with_excerpt(gv_log_level level, const char *line, const char *excerpt) {
    char message[LONGEST_LINE + GVI_EXCERPT_SIZE];
    gvi_escape(message, LONGEST_LINE, line);
    (void)snprintf(message + strlen(message), GVI_EXCERPT_SIZE, "%s", excerpt);

    gvi_lock(GVI_LOCK_LOG);
    if (user_callback)
        user_callback(level, message, user_data);
    else if (level == GV_LOG_WARNING)
        (void)fprintf(stderr, "gpuvec: warning: %s\n", message);
    gvi_unlock(GVI_LOCK_LOG);
}

void gvi_log(gv_log_level level, const char *format, ...) {
    char message[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gvi_log_with_excerpt(level, message, "");
}

void gvi_log_if_failed(gv_status status) {
    if (status != GV_OK) gvi_log(GV_LOG_WARNING, "while cleaning up, %s", gvi_pending_error());
}
