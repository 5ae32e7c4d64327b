#include "base/jit_mode.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/settings.h"

static _Atomic gv_jit_mode current;
static bool allows_other_nvrtc;
static atomic_size_t compilations;

static void read_settings(void) {
    static const char *const modes[] = {
        [GV_JIT_AUTO] = "auto", [GV_JIT_ALWAYS] = "always", [GV_JIT_NEVER] = "never"};
    static const char *const versions[] = {"same", "any"};
    current = (gv_jit_mode)gvi_read_choice("GV_JIT", modes, 3, GV_JIT_AUTO);
    allows_other_nvrtc = gvi_read_choice("GV_NVRTC_VERSION", versions, 2, 0);
}

static void need_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
}

gv_jit_mode gvi_jit_mode(void) {
    need_settings();
    return current;
}

bool gvi_allows_other_nvrtc(void) {
    need_settings();
    return allows_other_nvrtc;
}

gv_status gv_set_jit(gv_jit_mode mode) {
    if ((unsigned)mode > GV_JIT_NEVER)
        return gvi_finish(__func__,
                          gvi_fail(GV_ERR_INVALID, "mode is %d, which is no gv_jit_mode", (int)mode));
    need_settings();
    current = mode;
    return GV_OK;
}

gv_jit_mode gv_get_jit(void) {
    return gvi_jit_mode();
}

void gvi_count_compilation(void) {
    compilations++;
}

size_t gv_compile_count(void) {
    return compilations;
}
