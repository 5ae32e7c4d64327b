#ifndef GVI_RUNTIME_TRANSFER_H
#define GVI_RUNTIME_TRANSFER_H

#include "base/tuning.h"
#include "runtime/handles.h"

/* gv_upload and gv_download, for arguments that have been checked. */
gv_status gvi_upload(const gv_vec *dst, const void *src, size_t n);
gv_status gvi_download(void *dst, const gv_vec *src, size_t n);

#endif
