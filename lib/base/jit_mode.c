#include "base/jit_mode.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"

static _Atomic gv_jit_mode current;
static atomic_size_t compilations;
static atomic_bool has_default_cache;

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

void gvi_set_disk_cache(bool enabled) {
    has_default_cache = enabled;
}

static bool is_under(char path[PATH_MAX], const char *variable, const char *middle, const char *name) {
    const char *folder = secure_getenv(variable);
    return folder && *folder && snprintf(path, PATH_MAX, "%s/%s%s", folder, middle, name) < PATH_MAX;
}

bool gvi_cache_folder(char path[PATH_MAX], const char *name) {
    if (strcmp(gvi_read_setting("GV_CACHE_DIR").text, "none") == 0) return false;
    return is_under(path, "GV_CACHE_DIR", "", name) ||
           (has_default_cache &&
            (is_under(path, "XDG_CACHE_HOME", "", name) || is_under(path, "HOME", ".cache/", name)));
}

void gvi_count_compilation(void) {
    compilations++;
}

size_t gvi_compile_count(void) {
    return compilations;
}
