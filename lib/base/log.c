#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/lock.h"

static gv_log_callback user_callback;
static void *user_data;

void gv_set_log_callback(gv_log_callback callback, void *user) {
    gvi_lock(GVI_LOCK_LOG);
    user_callback = callback;
    user_data = user;
    gvi_unlock(GVI_LOCK_LOG);
}

void gvi_log(gv_log_level level, const char *format, ...) {
    char message[2 * GVI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    gvi_lock(GVI_LOCK_LOG);
    if (user_callback)
        user_callback(level, message, user_data);
    else if (level == GV_LOG_WARNING)
        (void)fprintf(stderr, "gpuvec: warning: %s\n", message);
    gvi_unlock(GVI_LOCK_LOG);
}

void gvi_log_if_failed(gv_status status) {
    if (status != GV_OK) gvi_log(GV_LOG_WARNING, "while cleaning up, %s", gvi_pending());
}
