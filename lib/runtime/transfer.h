/* Copies between vectors and packed arrays on the host. */
#ifndef GVI_RUNTIME_TRANSFER_H
#define GVI_RUNTIME_TRANSFER_H

#include <stdbool.h>

#include "gpuvec.h"

/* Unless `waits` is set, a copy with pinned memory is only queued. `src_name` is for messages. */
gv_status gvi_upload(const gv_vec *dst, const void *src, size_t n, bool waits, const char *src_name);
gv_status gvi_download(void *dst, const gv_vec *src, size_t n, bool waits);

#endif
