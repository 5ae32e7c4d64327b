/* The functions that make a value from a shape alone. */
#ifndef GVI_LANGUAGE_CREATION_H
#define GVI_LANGUAGE_CREATION_H

#include "language/arguments.h"

gv_status gvi_call_index(gvi_function_call *call);
gv_status gvi_call_generator(gvi_function_call *call);
gv_status gvi_call_size(gvi_function_call *call);
gv_status gvi_call_arange(gvi_function_call *call);
gv_status gvi_call_zeros(gvi_function_call *call);

#endif
