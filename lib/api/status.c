/* The public functions for errors and the log. */
#include "base/log.h"

const char *gv_last_error(void) {
    return gvi_last_error();
}

gv_status gv_take_error(const char **message) {
    return gvi_take_error(message);
}

void gv_set_log_callback(gv_log_callback callback, void *user) {
    gvi_set_log_callback(callback, user);
}

const char *gv_status_name(gv_status status) {
#define NAME(constant) \
    case constant: return #constant
    switch (status) {
        NAME(GV_OK);
        NAME(GV_ERR_INVALID);
        NAME(GV_ERR_TYPE);
        NAME(GV_ERR_LENGTH);
        NAME(GV_ERR_OVERLAP);
        NAME(GV_ERR_SYNTAX);
        NAME(GV_ERR_LIMIT);
        NAME(GV_ERR_NO_MEMORY);
        NAME(GV_ERR_NO_DEVICE);
        NAME(GV_ERR_UNSUPPORTED);
        NAME(GV_ERR_CANCELLED);
        NAME(GV_ERR_DEVICE);
        NAME(GV_ERR_INDEX);
    }
    return "unknown status";
}
