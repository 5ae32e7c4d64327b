/* Short arrays as text. */
#ifndef GPUVEC_PRINT_H
#define GPUVEC_PRINT_H

#include <gpuvec.h>

enum { MAX_PRINTED = 1000 };

/* The last axis goes along a line. `name` may be NULL. It gives the exit status. */
int print_array(const char *name, const gv_vec *array);

#endif
