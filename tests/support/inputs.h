/* Inputs that find faults: special values, and random ones over a dtype's whole range. */
#ifndef TESTS_INPUTS_H
#define TESTS_INPUTS_H

#include <gpuvec.h>

enum { MAX_SPECIAL_VALUES = 64 };

size_t special_values(gv_dtype dtype, long double values[MAX_SPECIAL_VALUES]);

/* Any bit pattern, or a value of a size where functions do something interesting. */
long double any_value(gv_dtype dtype);

#endif
