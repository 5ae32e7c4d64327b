/* Calls that a recording, a plan or a fusing stream keeps, with a reference to all that they use. */
#ifndef GVI_RUNTIME_SCRIPT_H
#define GVI_RUNTIME_SCRIPT_H

#include "backend/fused_calls.h"
#include "runtime/handles.h"

/* It starts as zeros. */
typedef struct {
    GVI_LIST_OF(gvi_call) calls;
    GVI_LIST_OF(gvi_storage *) storages;
    GVI_LIST_OF(gv_stream *) others; /* that the calls are ordered with */
    uint64_t id;
    size_t bytes; /* of the storages */
} gvi_script;

/* Adds a copy of `more`, whose calls need not be saved ones. */
gv_status gvi_extend_script(gvi_script *script, const gvi_script *more);

/* The result is to be freed before the script, even if this fails. */
gv_status gvi_fuse_script(gvi_fused_calls *fused, const gvi_script *script, const gv_stream *stream,
                          bool repeats);

/* Keeps the calls from `first` to `end`. Gives whether that has freed the memory of a vector. */
bool gvi_shorten_script(gvi_script *script, size_t first, size_t end);

void gvi_free_script(gvi_script *script);

#endif
