/* Streams: their lives, the default one, and their progress callbacks. */
#ifndef GVI_RUNTIME_STREAM_H
#define GVI_RUNTIME_STREAM_H

#include "backend/backend.h"

gv_status gvi_stream_create(gv_stream **stream, int device, gvi_queue_options options);

/* The same, but it fuses if $GV_FUSION says so. */
gv_status gvi_create_users_stream(gv_stream **stream, int device, gvi_queue_options options);

/* Turns NULL into the default stream. */
gv_status gvi_resolve_stream(gv_stream **stream);
void gvi_stream_retain(gv_stream *stream);
void gvi_stream_release(gv_stream *stream);

/* The id is 0 unless the user is capturing the stream. */
gv_status gvi_find_capture(const gv_stream *stream, uint64_t *id);

/* A CPU stream for the library's own work on host memory. */
gv_stream *gvi_host_stream(void);

void gvi_set_progress(gv_stream *stream, gv_progress_callback callback, void *user);

/* `progress` calls the user's callback with the call's lock suspended, since that may use the library. */
typedef struct {
    gvi_progress progress;
    gv_progress_callback callback;
    void *user;
} gvi_reporter;

/* False if the stream has no callback. */
bool gvi_progress_of(gv_stream *stream, gvi_reporter *reporter);

#endif
