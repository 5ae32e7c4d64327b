#ifndef GVI_LOG_H
#define GVI_LOG_H

#include "base/error.h"

void gvi_log(gv_log_level level, const char *format, ...) GVI_PRINTF(2);

/* For clean-up, which has no caller to tell: a failure goes to the log. */
void gvi_log_if_failed(gv_status status);

#endif
