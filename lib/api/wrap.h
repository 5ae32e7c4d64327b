/* Vectors over memory that stays the user's. */
#ifndef GVI_API_WRAP_H
#define GVI_API_WRAP_H

#include "backend/overlap.h"

/* `flags` is as for gv_vec_wrap, and `name` what messages call the memory. */
gv_status gvi_vec_wrap(gv_vec **vec, gv_stream *stream, gvi_view view, unsigned flags, const char *name);

#endif
