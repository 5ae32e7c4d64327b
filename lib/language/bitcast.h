/* bitcast, which reads a value's bits as another dtype of the same size. */
#ifndef GVI_LANGUAGE_BITCAST_H
#define GVI_LANGUAGE_BITCAST_H

#include "language/arguments.h"

gv_status gvi_call_bitcast(gvi_function_call *call);

#endif
