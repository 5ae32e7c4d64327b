/* Tells the user how far a long call has come, and lets them stop it. */
#ifndef GVI_BACKEND_PROGRESS_H
#define GVI_BACKEND_PROGRESS_H

#include <stdbool.h>

#include "gpuvec.h"

typedef struct {
    gv_progress_callback callback;
    void *user;
    size_t done, total;
    bool cancelled;
    bool counts_rounds; /* rather than elements */
} gvi_progress;

/* `progress` may be NULL. After a cancel it still counts what was under way, and fails each time. */
gv_status gvi_note_progress(gvi_progress *progress, size_t elements);

/* The calls that a callback makes report to nobody, or it would call itself. */
bool gvi_is_in_progress_callback(void);

#endif
