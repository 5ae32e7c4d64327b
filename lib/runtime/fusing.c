/* A stream's held calls are under the lock of its whole group. On the CPU they also run under it. */
#include "runtime/fusing.h"

#include "backend/saved_call.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/tuning.h"
#include "runtime/ordering.h"
#include "runtime/reports.h"
#include "runtime/stream.h"

typedef struct gvi_held_calls {
    gvi_script script;
    bool is_changing;     /* under the lock, so a child of fork can tell that a thread was lost halfway */
    size_t max_bytes;     /* of freed vectors that the calls may keep alive, and of one call's temporaries */
    size_t checked_bytes; /* of the script, when those were last counted */
    atomic_size_t calls, launches;
    atomic_size_t idle_flushes, idle_calls; /* since anything was last fused */
    atomic_size_t calls_to_skip;
    gv_status failure;
    char message[GVI_MESSAGE_SIZE];
} held_calls;

/* Those that have held calls and have not been freed, each with a reference. It is under GVI_LOCK_HANDLES. */
static GVI_LIST_OF(gv_stream *) listed;

static void keep_failure(held_calls *held, gv_status status) {
    held->failure = status;
    memcpy(held->message, gvi_pending_error(), sizeof held->message);
}

/* What a thread has while it changes them. */
typedef struct {
    gv_stream *stream;
    held_calls *held;
    gvi_range_lock *lock;
    gvi_script done; /* it is freed under no lock, since a vector's deleter may call the library */
    gvi_footprint footprint;
} access;

static void begin_access(access *own, gv_stream *stream) {
    own->stream = stream;
    own->held = stream->held;
    own->done = (gvi_script){0};
    if (!gvi_try_lock_group(&own->lock, &stream->callers)) {
        gvi_clear_footprint(&own->footprint);
        gvi_add_whole_stream(&own->footprint, stream);
        own->lock = gvi_lock_footprint(&own->footprint);
    }
    if (!gvi_is_cpu(stream) || !own->lock) return;
    if (own->held->is_changing) {
        own->held->script = (gvi_script){0};
        keep_failure(own->held,
                     gvi_fail(GV_ERR_DEVICE, "another thread was using this fusing stream at the fork, so "
                                             "the calls that it held are lost here; call gv_flush first"));
    }
    own->held->is_changing = true;
}

static gv_status end_access(access *own, gv_status status) {
    if (gvi_is_cpu(own->stream) && own->lock) own->held->is_changing = false;
    gvi_unlock_ranges(own->lock);
    if (own->done.id) gvi_free_script(&own->done);
    return status;
}

static gv_status make_held_calls(gv_stream *stream) {
    size_t total;
    GVI_TRY(stream->queue->backend->measure_memory(stream->queue->device, GV_MEMORY_TOTAL, &total));
    held_calls *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a fusing stream");
    made->max_bytes = total / GVI_HELD_SHARE;
    gvi_lock(GVI_LOCK_HANDLES);
    if (!stream->held && stream->fusion != GVI_NO_FUSION &&
        GVI_MAKE_ROOM(listed, "a fusing stream") == GV_OK) {
        gvi_stream_retain(listed.items[listed.count++] = stream);
        stream->held = made;
        made = NULL;
    }
    gvi_unlock(GVI_LOCK_HANDLES);
    free(made);
    return stream->held ? GV_OK : GV_ERR_NO_MEMORY;
}

/* Holding a short call adds much to its time. So a stream that finds nothing to fuse lets such calls through
 * for a while. */
static void note_gain(held_calls *held, size_t calls, bool has_gained) {
    const size_t flushes = atomic_fetch_add(&held->idle_flushes, 1) + 1;
    const size_t all = atomic_fetch_add(&held->idle_calls, calls) + calls;
    const bool gives_up = !has_gained && flushes >= GVI_IDLE_FLUSHES && all >= GVI_FUSED_CALLS;
    if (gives_up) held->calls_to_skip = GVI_SKIPPED_SHARE * all;
    if (!gives_up && !has_gained) return;
    held->idle_flushes = 0;
    held->idle_calls = 0;
}

static bool skips(const gv_stream *stream, const gvi_call *call) {
    held_calls *held = stream->held;
    const size_t left = held ? atomic_load_explicit(&held->calls_to_skip, memory_order_relaxed) : 0;
    if (left == 0 || call->length > (gvi_is_cpu(stream) ? GVI_BRIEF_LENGTH : GVI_SKIPPED_GPU_LENGTH) ||
        gvi_may_hold_calls(stream))
        return false;
    atomic_store_explicit(&held->calls_to_skip, left - 1, memory_order_relaxed);
    return true;
}

/* `count` gets how many of the script's calls are done. */
static gv_status run_script(access *own, size_t *count) {
    const gvi_script *script = &own->done;
    gvi_report *report = gvi_new_report();
    gvi_fused_runner run = {own->stream->queue, .report = report, .lock = &own->lock,
                            .failed = script->calls.items};
    gvi_fused_calls fused;
    gv_status status = gvi_fuse_script(&fused, script, own->stream, false);
    if (status == GV_OK) status = gvi_run_fused_calls(&run, &fused);
    note_gain(own->held, script->calls.count, fused.count < script->calls.count || run.has_batches);
    gvi_free_fused_calls(&fused);
    *count = gvi_has_run(status) ? script->calls.count : (size_t)(run.failed - script->calls.items);
    own->held->calls += *count;
    own->held->launches += report->launches;
    return status;
}

/* If memory runs short, it frees the vectors that only finished calls used, and tries the rest again. */
static gv_status run_and_make_room(access *own, size_t *done) {
    for (const bool has_lock = own->lock != NULL;;) {
        const gv_status status = run_script(own, done);
        if (status != GV_ERR_NO_MEMORY || (has_lock && !own->lock)) return status;
        const bool has_freed = gvi_shorten_script(&own->done, *done, own->done.calls.count);
        *done = 0;
        if (!has_freed) return status;
    }
}

/* With `ends_with_own`, the last call is the caller's, and is never held again. A call that waits gives up
 * the lock once it is queued. */
static gv_status flush(access *own, bool ends_with_own) {
    held_calls *held = own->held;
    gv_status status = held->failure;
    held->failure = GV_OK;
    if (status != GV_OK) return gvi_fail(status, "%s", held->message);
    const bool has_lock = own->lock != NULL;
    size_t done = 0;
    own->done = held->script;
    held->script = (gvi_script){0};
    held->checked_bytes = 0;
    if (own->done.calls.count) status = run_and_make_room(own, &done);
    const size_t earlier = own->done.calls.count - ends_with_own;
    const bool is_queued = has_lock && !own->lock;
    if (gvi_has_run(status) || done >= earlier || is_queued) {
        if (!is_queued) own->stream->may_hold_calls = false;
        return status;
    }
    if (status == GV_ERR_NO_MEMORY) {
        gvi_shorten_script(&own->done, 0, earlier);
        held->script = own->done;
        own->done = (gvi_script){0};
    }
    return gvi_fail(status,
                    status == GV_ERR_NO_MEMORY
                        ? "the stream still holds %zu earlier calls, which it could not queue because %s"
                        : "%zu earlier calls that the stream held back have failed, because %s",
                    earlier - done, gvi_pending_error());
}

gv_status gvi_flush_held(gv_stream *stream) {
    access own;
    begin_access(&own, stream);
    return end_access(&own, flush(&own, false));
}

gv_status gvi_flush_each(gv_stream *const *streams, size_t count) {
    for (size_t i = 0; i < count; i++) GVI_TRY(gvi_flush(streams[i]));
    return GV_OK;
}

void gvi_flush_quietly(gv_stream *stream) {
    if (!gvi_may_hold_calls(stream)) return;
    access own;
    begin_access(&own, stream);
    const gv_status status = flush(&own, false);
    if (status != GV_OK && own.held->script.calls.count == 0) keep_failure(own.held, status);
    if (end_access(&own, status) != GV_ERR_NO_DEVICE)
        gvi_log_if_failed(status); /* as when the process exits */
}

/* A stream that leaves the list is replaced by the last, so walking backwards misses none. */
bool gvi_flush_device(int device) {
    bool has_flushed = false;
    for (size_t at = SIZE_MAX; at > 0;) {
        gvi_lock(GVI_LOCK_HANDLES);
        at = GVI_MIN(at, listed.count);
        gv_stream *stream = at > 0 ? listed.items[--at] : NULL;
        if (stream) gvi_stream_retain(stream);
        gvi_unlock(GVI_LOCK_HANDLES);
        if (!stream) break;
        if (stream->queue->device == device && gvi_may_hold_calls(stream))
            has_flushed = true, gvi_flush_quietly(stream);
        gvi_stream_release(stream);
    }
    return has_flushed;
}

gv_status gvi_set_fusion(gv_stream *stream, bool is_on) {
    stream->fusion = is_on && !stream->is_given_up ? GVI_FUSES : GVI_NO_FUSION;
    if (is_on || !stream->held) return GV_OK;
    const gv_status status = gvi_flush_held(stream); /* its lock waits for any call that is being taken */
    stream->held->calls_to_skip = 0;
    return status;
}

void gvi_expose_stream(gv_stream *stream) {
    gvi_fusion expected = GVI_FUSES_BY_DEFAULT;
    if (stream->fusion == expected) atomic_compare_exchange_strong(&stream->fusion, &expected, GVI_NO_FUSION);
    gvi_flush_quietly(stream);
}

/* Calls that are still held would keep the stream alive for good. */
void gvi_end_fusion(gv_stream *stream) {
    gvi_lock(GVI_LOCK_HANDLES);
    stream->fusion = GVI_NO_FUSION;
    for (size_t at = listed.count; stream->held && at-- > 0;)
        if (listed.items[at] == stream) listed.items[at] = listed.items[--listed.count];
    gvi_unlock(GVI_LOCK_HANDLES);
    if (!stream->held) return;
    gvi_flush_quietly(stream);
    access own;
    begin_access(&own, stream);
    if ((own.done = own.held->script).calls.count)
        keep_failure(own.held,
                     gvi_fail(GV_ERR_NO_MEMORY, "calls that the stream held back were lost as it was freed, "
                                                "for want of memory"));
    own.held->script = (gvi_script){0};
    (void)end_access(&own, GV_OK);
    gvi_stream_release(stream);
}

static bool keeps_too_much_alive(held_calls *held) {
    const gvi_script *script = &held->script;
    if (script->bytes <= held->max_bytes || script->bytes == held->checked_bytes) return false;
    held->checked_bytes = script->bytes;
    size_t bytes = 0;
    for (size_t i = 0; i < script->storages.count; i++)
        if (script->storages.items[i]->references == 1) bytes += script->storages.items[i]->bytes;
    return bytes > held->max_bytes;
}

/* A program may read its own memory as soon as a CPU call has returned. */
static bool can_fuse(const gv_stream *stream, const gvi_script *one) {
    const gvi_call *call = one->calls.items;
    if (call->on_host || call->program->has_loops || one->others.count) return false;
    for (size_t i = 0; i < one->storages.count && gvi_is_cpu(stream); i++) {
        const gvi_storage *storage = one->storages.items[i];
        if (storage->is_exposed) return false;
    }
    uint64_t capture = 0;
    return !call->results || (gvi_find_capture(stream, &capture) == GV_OK && !capture);
}

/* Any other call is the last before a flush, so that it returns its own failure. */
static bool can_be_held(const gv_stream *stream, gvi_call *call) {
    return !call->results && !(call->program->checks_indices && gvi_is_cpu(stream)) &&
           (!call->program->temporary_count || gvi_place_temporaries(call, NULL) <= stream->held->max_bytes);
}

static gv_status take_call(access *own, const gvi_script *one, bool stays, bool *is_taken) {
    gvi_script *script = &own->held->script;
    if (!gvi_may_hold_calls(own->stream))
        own->stream->may_hold_calls = true; /* before another thread ends fusion */
    if (own->stream->fusion == GVI_NO_FUSION || own->held->failure != GV_OK) return flush(own, false);
    const gv_status status = gvi_extend_script(script, one);
    if (status != GV_OK) return status == GV_ERR_NO_MEMORY ? flush(own, false) : status;
    *is_taken = true;
    script->calls.items[script->calls.count - 1].results = one->calls.items->results;
    return stays && script->calls.count < GVI_HELD_CALLS && !keeps_too_much_alive(own->held)
               ? GV_OK
               : flush(own, true);
}

gv_status gvi_offer_call(gv_stream *stream, const gvi_script *one, bool *is_taken) {
    *is_taken = false;
    if (stream->fusion == GVI_NO_FUSION || skips(stream, one->calls.items) || !can_fuse(stream, one) ||
        (!stream->held && make_held_calls(stream) != GV_OK))
        return gvi_flush(stream);
    const bool stays = can_be_held(stream, one->calls.items);
    if (!stays && !gvi_may_hold_calls(stream)) return GV_OK;
    access own;
    begin_access(&own, stream);
    return end_access(&own, take_call(&own, one, stays, is_taken));
}

void gvi_count_fused(const gv_stream *stream, size_t *calls, size_t *launches) {
    const held_calls *held = stream->held;
    *calls = held ? held->calls : 0;
    *launches = held ? held->launches : 0;
}
