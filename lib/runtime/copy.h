/* gv_copy, the one call that crosses devices. */
#ifndef GVI_RUNTIME_COPY_H
#define GVI_RUNTIME_COPY_H

#include "gpuvec.h"

gv_status gvi_copy(gv_vec *out, const gv_vec *x);

#endif
