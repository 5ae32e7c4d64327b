/* Sums, extremes and counts of the elements that share a segment or bin. */
#ifndef GVI_LANGUAGE_SEGMENTS_H
#define GVI_LANGUAGE_SEGMENTS_H

#include "language/arguments.h"

gv_status gvi_call_segments(gvi_function_call *call);
gv_status gvi_call_bincount(gvi_function_call *call);
gv_status gvi_call_histogram(gvi_function_call *call);

#endif
