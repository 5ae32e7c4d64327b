#include "cuda/jit/nvrtc_paths.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/settings.h"
#include "config.h"

static gv_status add(gvi_paths *paths, const char *path) {
    GVI_TRY(GVI_MAKE_ROOM(*paths, "NVRTC's paths"));
    char *copy = path ? strdup(path) : NULL;
    if (path && !copy) return gvi_out_of_host_memory(strlen(path), "NVRTC's paths");
    paths->items[paths->count++] = copy;
    return GV_OK;
}

static gv_status add_if_there(gvi_paths *paths, const char *folder, const char *name) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return access(path, R_OK) == 0 ? add(paths, path) : GV_OK;
}

/* The helper would not find by name a copy that the program has loaded, as PyTorch does with its own. */
static gv_status add_if_loaded(gvi_paths *paths, const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map;
    gv_status status =
        library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? add(paths, map->l_name) : GV_OK;
    if (library) dlclose(library);
    return status;
}

/* Nor one on the program's run path. */
static gv_status add_from_run_path(gvi_paths *paths, const char *name) {
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;
    if (!program || dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return GV_OK;
    Dl_serinfo *search = malloc(size.dls_size + sizeof size);
    if (!search) return gvi_out_of_host_memory(size.dls_size, "NVRTC's paths");
    *search = size;
    gv_status status = GV_OK;
    if (dlinfo(program, RTLD_DI_SERINFO, search) == 0)
        for (const Dl_serpath *folder = search->dls_serpath; search->dls_cnt-- > 0 && status == GV_OK;
             folder++)
            status = add_if_there(paths, folder->dls_name, name);
    free(search);
    return status;
}

static gv_status add_version(gvi_paths *paths, int major) {
    char name[32];
    (void)snprintf(name, sizeof name, "libnvrtc.so.%d", major);
    GVI_TRY(add_if_there(paths, GVI_TOOLKIT_LIBRARY_FOLDER, name));
    GVI_TRY(add_if_loaded(paths, name));
    GVI_TRY(add_from_run_path(paths, name));
    GVI_TRY(add(paths, name));
    return add_if_there(paths, "/usr/local/cuda/lib64", name);
}

static bool is_turned_off(void) {
    return strcmp(gvi_read_setting("GV_NVRTC").text, "none") == 0;
}

static const char *chosen_path(void) {
    const char *chosen = secure_getenv("GV_NVRTC");
    return chosen && *chosen && !is_turned_off() ? chosen : NULL;
}

gv_status gvi_list_nvrtc_paths(gvi_paths *paths) {
    enum { OWN_MAJOR = CUDART_VERSION / 1000 };
    const char *chosen = chosen_path();
    if (chosen) {
        GVI_TRY(add(paths, chosen));
    } else if (!is_turned_off()) {
        GVI_TRY(add_version(paths, OWN_MAJOR));
        for (int major = 13; major >= 12; major--)
            if (major != OWN_MAJOR) GVI_TRY(add_version(paths, major));
    }
    return add(paths, NULL);
}

void gvi_free_paths(gvi_paths *paths) {
    for (size_t i = 0; i < paths->count; i++) free(paths->items[i]);
    free(paths->items);
}

void gvi_note_missing_nvrtc(void) {
    const char *chosen = chosen_path();
    if (chosen) gvi_log(GV_LOG_WARNING, "GV_NVRTC=%s is not an NVRTC library of version 12 or later", chosen);
}
