#ifndef GVI_BASE_LOG_H
#define GVI_BASE_LOG_H

#include "base/error.h"

void gvi_set_log_callback(gv_log_callback callback, void *user);

/* The message is escaped into one line. An excerpt follows it as it is. */
void gvi_log(gv_log_level level, const char *format, ...) GVI_PRINTF(2);
void gvi_log_with_excerpt(gv_log_level level, const char *line, const char *excerpt);

/* For clean-up, which has no caller to tell: a failure goes to the log. */
void gvi_log_if_failed(gv_status status);

#endif
