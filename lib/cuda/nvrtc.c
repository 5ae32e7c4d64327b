#include "cuda/nvrtc.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/settings.h"
#include "config.h"

/* Declared here so that building needs no NVRTC package. Each returns 0 on success. */
static struct {
    int (*Version)(int *major, int *minor);
    int version;
} nvrtc;

static bool find(void *library, const char *name, void *field) {
    void *function = dlsym(library, name);
    memcpy(field, &function, sizeof function);
    return function != NULL;
}

#define FIND(library, name) find(library, "nvrtc" #name, &nvrtc.name)

static bool try_path(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) return false;
    int major, minor;
    if (!FIND(library, Version) || nvrtc.Version(&major, &minor) != 0 || major < 12) {
        dlclose(library);
        return false;
    }
    nvrtc.version = 1000 * major + 10 * minor;
    /* NVRTC asks for its built-ins by name alone, which fails in a folder that the loader does not search. */
    const char *slash = strrchr(path, '/');
    char builtins[PATH_MAX];
    (void)snprintf(builtins, sizeof builtins, "%.*slibnvrtc-builtins.so.%d.%d",
                   slash ? (int)(slash + 1 - path) : 0, path, major, minor);
    dlopen(builtins, RTLD_NOW | RTLD_LOCAL);
    return true;
}

static void load(void) {
    if (strcmp(gvi_read_setting("GV_NVRTC").text, "none") == 0) return;
    const char *chosen = secure_getenv("GV_NVRTC");
    if (chosen && *chosen) {
        if (!try_path(chosen))
            gvi_log(GV_LOG_WARNING, "GV_NVRTC=%s is not an NVRTC library of version 12 or later", chosen);
        return;
    }
    /* The build's own toolkit comes first, since only its math functions match the built-in kernels'. */
    static const char *const folders[] = {GVI_TOOLKIT_LIBRARY_FOLDER "/", "", "/usr/local/cuda/lib64/"};
    const int majors[] = {CUDART_VERSION / 1000, 13, 12};
    for (size_t i = 0; i < sizeof majors / sizeof majors[0]; i++) {
        for (size_t j = 0; j < sizeof folders / sizeof folders[0]; j++) {
            char path[PATH_MAX];
            (void)snprintf(path, sizeof path, "%slibnvrtc.so.%d", folders[j], majors[i]);
            if (try_path(path)) return;
        }
    }
}

int gvi_nvrtc_version(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return nvrtc.version;
}
