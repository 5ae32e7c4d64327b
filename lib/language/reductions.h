/* The reductions, and the functions that are made of them. */
#ifndef GVI_LANGUAGE_REDUCTIONS_H
#define GVI_LANGUAGE_REDUCTIONS_H

#include "language/arguments.h"

gv_status gvi_call_statistic(gvi_function_call *call);
gv_status gvi_call_vdot(gvi_function_call *call);

/* Also log_softmax and logsumexp. */
gv_status gvi_call_softmax(gvi_function_call *call);

#endif
