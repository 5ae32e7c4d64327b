/* The public settings and counts of run-time compilation. */
#include "base/jit_mode.h"
#include "runtime/reports.h"

gv_status gv_set_jit(gv_jit_mode mode) {
    if ((unsigned)mode > GV_JIT_NEVER)
        return gvi_finish(__func__,
                          gvi_fail(GV_ERR_INVALID, "mode is %d, which is no gv_jit_mode", (int)mode));
    gvi_set_jit_mode(mode);
    return GV_OK;
}

gv_jit_mode gv_get_jit(void) {
    return gvi_jit_mode();
}

void gv_set_disk_cache(int enabled) {
    gvi_set_disk_cache(enabled != 0);
}

size_t gv_compile_count(void) {
    return gvi_compile_count();
}

unsigned gv_last_bodies(void) {
    return gvi_last_report.kernel_kinds;
}

size_t gv_last_launches(void) {
    return gvi_last_report.launches;
}
