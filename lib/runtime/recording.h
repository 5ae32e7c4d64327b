/* Collects a stream's calls while it is recording. */
#ifndef GVI_RUNTIME_RECORDING_H
#define GVI_RUNTIME_RECORDING_H

#include "runtime/script.h"

gv_status gvi_begin_recording(gv_stream *stream);

/* Gives the script, which the caller frees even if this fails. */
gv_status gvi_end_recording(gv_stream *stream, gvi_script *script);

void gvi_discard_recording(gv_stream *stream);

/* Adds a copy of `more`, whose calls need not be saved ones. If the recording has just ended, it adds
 * nothing. */
gv_status gvi_record(gv_stream *stream, const gvi_script *more, bool *recorded);

GVI_RARE gv_status gvi_refuse_recorded(gv_stream *stream, const char *action);

/* `action` completes "it cannot ...". */
static inline gv_status gvi_refuse_while_recording(gv_stream *stream, const char *action) {
    return stream->recording ? gvi_refuse_recorded(stream, action) : GV_OK;
}

#endif
