/* Errors, the log and the version. Include <gpuvec.h> rather than this part. */
#ifndef GPUVEC_STATUS_H
#define GPUVEC_STATUS_H

#include <stddef.h>
#include <stdint.h>

/* The version of these headers. */
#define GV_VERSION_MAJOR 0
#define GV_VERSION_MINOR 2
#define GV_VERSION_PATCH 0

/* The other macros here serve the headers, and are not part of the API. */
#ifdef __GNUC__
#define GV_API __attribute__((visibility("default")))
#else
#define GV_API
#endif

/* clang-format off */
#ifdef __cplusplus
#define GV_BEGIN_DECLS extern "C" {
#define GV_END_DECLS }
#else
#define GV_BEGIN_DECLS
#define GV_END_DECLS
#endif
/* clang-format on */

/* In C++ an enum with no fixed type could not hold a later release's values. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define GV_GROWS_ : int
#else
#define GV_GROWS_
#endif

GV_BEGIN_DECLS

/* Every enum of this library only ever grows at its end. */
typedef enum GV_GROWS_ {
    GV_OK = 0,
    GV_ERR_INVALID,     /* an argument is NULL, out of range, misused or on the wrong device */
    GV_ERR_TYPE,        /* dtypes differ, or the op or value does not suit the dtype */
    GV_ERR_LENGTH,      /* shapes don't fit, or a count or slice reaches past the end */
    GV_ERR_OVERLAP,     /* an output of an expression partly overlaps another vector */
    GV_ERR_SYNTAX,      /* an expression cannot be read, or a name or draw in it is a likely mistake */
    GV_ERR_LIMIT,       /* a size overflows, or an expression passes a documented limit */
    GV_ERR_NO_MEMORY,   /* host or device memory ran out; free some and try again */
    GV_ERR_NO_DEVICE,   /* the device does not exist or cannot be used */
    GV_ERR_UNSUPPORTED, /* the request is valid, but not here */
    GV_ERR_CANCELLED,   /* a callback asked to stop */
    GV_ERR_DEVICE,      /* CUDA reported a failure */
    GV_ERR_INDEX /* an index from a vector was out of range, in this call or an earlier one on the stream.
                    The call that returns this has done all its work */
} gv_status;

/* The constant's own name, such as "GV_ERR_LENGTH". Never NULL. */
GV_API const char *gv_status_name(gv_status status);

/* This thread's last failure as a sentence, valid until its next failure. Empty if there was none. */
GV_API const char *gv_last_error(void);

/* Returns and forgets this thread's first failure since it last asked, so that a run of calls needs one
 * check. Unless `message` is NULL it receives that failure's sentence (empty for GV_OK), which is valid
 * until this thread's next failure. */
GV_API gv_status gv_take_error(const char **message);

/* The version of the running library, such as "0.2.0". */
GV_API const char *gv_version(void);

typedef enum GV_GROWS_ {
    GV_LOG_WARNING = 1, /* the library carried on in a way that you may not want */
    GV_LOG_INFO         /* a choice that the library made, such as the default device */
} gv_log_level;

/* Runs on the thread whose call has something to say. It must not call this library. */
typedef void (*gv_log_callback)(gv_log_level level, const char *message, void *user);

/* Sends the log to `callback`. NULL restores the default, which writes warnings to stderr. Once this
 * returns, the former callback is no longer running. Failures are returned, not logged. */
GV_API void gv_set_log_callback(gv_log_callback callback, void *user);

GV_END_DECLS

#endif
