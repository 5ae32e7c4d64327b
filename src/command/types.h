/* Dtypes and shapes, as bindings spell them. */
#ifndef GPUVEC_TYPES_H
#define GPUVEC_TYPES_H

#include <gpuvec.h>

/* 0 if there is none. */
gv_dtype dtype_named(const char *name, size_t length);

/* Such as "64x4096", with no dtype. Its rank is 0 if the text is anything else. */
gv_shape_dtype read_shape(const char *text);

#endif
