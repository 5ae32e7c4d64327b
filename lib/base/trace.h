/* Ranges for profilers, through NVTX. With no profiler attached, each is a call and a test of one pointer. */
#ifndef GVI_BASE_TRACE_H
#define GVI_BASE_TRACE_H

#include "gpuvec.h"

void gvi_begin_range(const char *name);

/* Passes `status` on. */
gv_status gvi_end_range(gv_status status);

#endif
