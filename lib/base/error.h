/* Failures. Code that meets one words it with gvi_fail; the public function publishes it with gvi_finish.
 * So a failure that the library recovers from never reaches the user's gv_last_error. */
#ifndef GVI_ERROR_H
#define GVI_ERROR_H

#include "gpuvec.h"

enum { GVI_MESSAGE_SIZE = 768 };

#define GVI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Keeps a rare path's code and registers out of the usual one. */
#define GVI_RARE __attribute__((cold, noinline))

#define GVI_TRY(call)                     \
    do {                                  \
        gv_status tried = (call);         \
        if (tried != GV_OK) return tried; \
    } while (0)

/* Words this thread's pending failure, and gives `status`. The arguments may include gvi_pending(). */
#define gvi_fail(status, ...) (gvi_word_failure(__VA_ARGS__), (gv_status)(status))
GVI_RARE void gvi_word_failure(const char *format, ...) GVI_PRINTF(1);
const char *gvi_pending(void);

static inline gv_status gvi_require(const void *pointer, const char *name) {
    return pointer ? GV_OK : gvi_fail(GV_ERR_INVALID, "%s is NULL", name);
}

static inline gv_status gvi_out_of_host_memory(size_t bytes, const char *purpose) {
    return gvi_fail(GV_ERR_NO_MEMORY, "the host has no memory left for %s (%zu bytes)", purpose, bytes);
}

/* From now on `watcher` hears of each published failure, on the thread that it happened to. */
void gvi_watch_failures(void (*watcher)(gv_status status));

GVI_RARE void gvi_publish(const char *function, gv_status status);

static inline gv_status gvi_finish(const char *function, gv_status status) {
    if (status != GV_OK) gvi_publish(function, status);
    return status;
}

#endif
