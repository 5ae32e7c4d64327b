#ifndef GVI_LOG_H
#define GVI_LOG_H

#include "base/error.h"

void gvi_log(gv_log_level level, const char *format, ...) GVI_PRINTF(2);

#endif
