/* Failures. Code that meets one sets its message with gvi_fail; the public function publishes it with
 * gvi_finish. So a failure that the library recovers from never reaches the user's gv_last_error. */
#ifndef GVI_BASE_ERROR_H
#define GVI_BASE_ERROR_H

#include <stdbool.h>

#include "gpuvec.h"

enum { GVI_MESSAGE_SIZE = 768, GVI_EXCERPT_SIZE = 384 };

#define GVI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Keeps a rare path's code and registers out of the usual one. */
#define GVI_RARE __attribute__((cold, noinline))

#define GVI_TRY(call)                     \
    do {                                  \
        gv_status tried = (call);         \
        if (tried != GV_OK) return tried; \
    } while (0)

/* The bytes of the UTF-8 character at `at`, or 0 if it is malformed. */
size_t gvi_character_bytes(const char *at);

/* Control characters and malformed UTF-8 would upset a terminal or a log. */
bool gvi_is_printable(const char *at);

/* Copies as much as fits, with each byte that is not printable as \xNN. Doing so again changes nothing. */
void gvi_escape(char *into, size_t room, const char *from);

/* Sets this thread's pending error, as one escaped line, and gives `status`. The arguments may include
 * gvi_pending_error(). */
#define gvi_fail(status, ...) (gvi_set_error(__VA_ARGS__), (gv_status)(status))
GVI_RARE void gvi_set_error(const char *format, ...) GVI_PRINTF(1);
const char *gvi_pending_error(void);

/* Lines that are published after the pending failure as they are, unless it is set again. */
void gvi_attach_excerpt(const char *excerpt);

static inline gv_status gvi_require(const void *pointer, const char *name) {
    return pointer ? GV_OK : gvi_fail(GV_ERR_INVALID, "%s is NULL", name);
}

static inline gv_status gvi_out_of_host_memory(size_t bytes, const char *purpose) {
    return gvi_fail(GV_ERR_NO_MEMORY, "the host has no memory left for %s (%zu bytes)", purpose, bytes);
}

/* From now on `watcher` hears of each published failure, on the thread that it happened to. */
void gvi_watch_failures(void (*watcher)(gv_status status));

GVI_RARE void gvi_publish(const char *function, gv_status status);

/* This thread's published failures, as gv_last_error and gv_take_error give them. */
const char *gvi_last_error(void);
gv_status gvi_take_error(const char **message);

static inline gv_status gvi_finish(const char *function, gv_status status) {
    if (status != GV_OK) gvi_publish(function, status);
    return status;
}

#endif
