/* What gv_last_bodies and gv_last_launches give. */
#ifndef GVI_RUNTIME_REPORTS_H
#define GVI_RUNTIME_REPORTS_H

#include "backend/backend.h"

extern _Thread_local gvi_report gvi_last_report;

/* Clears it, for a new call to fill. */
static inline gvi_report *gvi_new_report(void) {
    gvi_last_report = (gvi_report){0};
    return &gvi_last_report;
}

#endif
