/* cumsum and its kin, and compress. */
#ifndef GVI_LANGUAGE_SCANS_H
#define GVI_LANGUAGE_SCANS_H

#include "language/arguments.h"

gv_status gvi_call_scan(gvi_function_call *call);
gv_status gvi_call_compress(gvi_function_call *call);

/* The dtype of a scan or a segment's result. */
gv_dtype gvi_accumulated_dtype(gv_dtype dtype);

#endif
