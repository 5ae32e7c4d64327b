#include "backend/progress.h"

#include "base/error.h"
#include "base/float_mode.h"

static _Thread_local bool in_callback;

bool gvi_is_in_progress_callback(void) {
    return in_callback;
}

gv_status gvi_note_progress(gvi_progress *progress, size_t elements) {
    if (!progress) return GV_OK;
    progress->done += elements;
    if (!progress->cancelled) {
        gvi_float_mode before = gvi_enter_float_mode(); /* whatever the callback sets must not outlast it */
        in_callback = true;
        progress->cancelled = progress->callback(progress->done, progress->total, progress->user) != 0 &&
                              progress->done < progress->total;
        in_callback = false;
        gvi_leave_float_mode(before);
    }
    if (!progress->cancelled) return GV_OK;
    return gvi_fail(GV_ERR_CANCELLED,
                    "the progress callback cancelled the call, and it stopped after %zu of %zu %s",
                    progress->done, progress->total, progress->counts_rounds ? "rounds" : "elements");
}
