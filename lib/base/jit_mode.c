#include "base/jit_mode.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/settings.h"

static _Atomic gv_jit_mode current;
static atomic_size_t compilations;

static void read_settings(void) {
    static const char *const modes[] = {
        [GV_JIT_AUTO] = "auto", [GV_JIT_ALWAYS] = "always", [GV_JIT_NEVER] = "never"};
    current = (gv_jit_mode)gvi_read_choice("GV_JIT", modes, 3, GV_JIT_AUTO);
}

static void need_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
}

gv_jit_mode gvi_jit_mode(void) {
    need_settings();
    return current;
}

void gvi_set_jit_mode(gv_jit_mode mode) {
    need_settings();
    current = mode;
}

void gvi_count_compilation(void) {
    compilations++;
}

size_t gvi_compile_count(void) {
    return compilations;
}
