#include "runtime/recording.h"

#include "base/lock.h"

/* A call can fail before its stream is known, so failures are matched to recordings by their thread. */
typedef struct gvi_recording {
    struct gvi_recording *next;
    gvi_script script;
    GVI_LIST_OF(uint64_t) threads;
    gv_status failure;
    char message[GVI_MESSAGE_SIZE];
} recording;

static recording *recordings; /* all of this is under GVI_LOCK_HANDLES */

/* Unlike a pthread_t, it is never used again. */
static uint64_t thread_number(void) {
    static uint64_t numbered;
    static _Thread_local uint64_t own;
    return own ? own : (own = ++numbered);
}

static bool has_this_thread(const recording *each) {
    for (size_t i = 0; i < each->threads.count; i++)
        if (each->threads.items[i] == thread_number()) return true;
    return false;
}

static void spoil(recording *spoilt, gv_status status, const char *message) {
    if (spoilt->failure != GV_OK) return;
    spoilt->failure = status;
    memcpy(spoilt->message, message, strnlen(message, sizeof spoilt->message - 1));
}

static gv_status add_this_thread(recording *joined) {
    if (has_this_thread(joined)) return GV_OK;
    gv_status status = GVI_MAKE_ROOM(joined->threads, "a recording");
    if (status == GV_OK)
        joined->threads.items[joined->threads.count++] = thread_number();
    else
        spoil(joined, status, gvi_pending_error());
    return status;
}

static void note_failure(gv_status status) {
    gvi_lock(GVI_LOCK_HANDLES);
    for (recording *each = recordings; each; each = each->next)
        if (has_this_thread(each)) spoil(each, status, gvi_last_error());
    gvi_unlock(GVI_LOCK_HANDLES);
}

gv_status gvi_refuse_recorded(gv_stream *stream, const char *action) {
    gvi_lock(GVI_LOCK_HANDLES);
    recording *current = stream->recording;
    if (current) add_this_thread(current);
    gvi_unlock(GVI_LOCK_HANDLES);
    if (!current) return GV_OK;
    return gvi_fail(GV_ERR_UNSUPPORTED,
                    "a stream of this call is recording a plan, so it cannot %s; do that before "
                    "gv_record_begin or after gv_record_end",
                    action);
}

gv_status gvi_begin_recording(gv_stream *stream) {
    recording *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a recording");
    gvi_watch_failures(note_failure);
    gvi_lock(GVI_LOCK_HANDLES);
    gv_status status = stream->recording ? GV_ERR_INVALID : add_this_thread(made);
    if (status == GV_ERR_INVALID) gvi_set_error("stream is already recording; call gv_record_end first");
    if (status == GV_OK) {
        made->next = recordings;
        stream->recording = recordings = made;
    }
    gvi_unlock(GVI_LOCK_HANDLES);
    if (status != GV_OK) free(made);
    return status;
}

gv_status gvi_end_recording(gv_stream *stream, gvi_script *script) {
    *script = (gvi_script){0};
    gvi_lock(GVI_LOCK_HANDLES);
    recording *ended = atomic_exchange(&stream->recording, NULL), **link = &recordings;
    while (ended && *link != ended) link = &(*link)->next;
    if (ended) *link = ended->next;
    gvi_unlock(GVI_LOCK_HANDLES);
    if (!ended) return gvi_fail(GV_ERR_INVALID, "stream is not recording; call gv_record_begin first");
    *script = ended->script;
    gv_status status = ended->failure;
    if (status != GV_OK)
        gvi_set_error("no plan was made, because a call failed during the recording: %s", ended->message);
    free(ended->threads.items);
    free(ended);
    return status;
}

static gv_status append(recording *current, const gvi_script *more) {
    GVI_TRY(add_this_thread(current));
    return gvi_extend_script(&current->script, more);
}

gv_status gvi_record(gv_stream *stream, const gvi_script *more, bool *recorded) {
    gvi_lock(GVI_LOCK_HANDLES);
    recording *current = stream->recording;
    gv_status status = current ? append(current, more) : GV_OK;
    gvi_unlock(GVI_LOCK_HANDLES);
    *recorded = current != NULL;
    return status;
}

void gvi_discard_recording(gv_stream *stream) {
    gvi_script script;
    gvi_end_recording(stream, &script);
    gvi_free_script(&script);
}
