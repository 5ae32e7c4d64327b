#include "cuda/nvrtc.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/settings.h"
#include "config.h"
#include "cuda/embedded.h"
#include "cuda/exit_guard.h"

/* Declared here so that building needs no NVRTC package. They return 0 on success. */
static struct {
    int (*Version)(int *major, int *minor);
    int (*CreateProgram)(void **program, const char *source, const char *name, int header_count,
                         const char *const *headers, const char *const *names);
    int (*CompileProgram)(void *program, int option_count, const char *const *options);
    int (*GetProgramLogSize)(void *program, size_t *bytes);
    int (*GetProgramLog)(void *program, char *log);
    int (*GetCUBINSize)(void *program, size_t *bytes);
    int (*GetCUBIN)(void *program, char *cubin);
    int (*DestroyProgram)(void **program);
    const char *(*GetErrorString)(int error);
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
    bool complete = FIND(library, Version) && FIND(library, CreateProgram) && FIND(library, CompileProgram) &&
                    FIND(library, GetProgramLogSize) && FIND(library, GetProgramLog) &&
                    FIND(library, GetCUBINSize) && FIND(library, GetCUBIN) && FIND(library, DestroyProgram) &&
                    FIND(library, GetErrorString);
    if (!complete || nvrtc.Version(&major, &minor) != 0 || major < 12) {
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
    static atomic_bool tried;
    if (!tried && gvi_begin_guarded()) {
        if (!tried) load();
        tried = true;
        gvi_end_guarded();
    }
    return tried ? nvrtc.version : 0;
}

static gv_status fail_with_log(void *program, int error) {
    size_t bytes = 0;
    char *log = program && nvrtc.GetProgramLogSize(program, &bytes) == 0 ? calloc(bytes + 1, 1) : NULL;
    if (log && nvrtc.GetProgramLog(program, log) != 0) log[0] = '\0';
    gvi_word_failure("NVRTC %d.%d failed with %s: %.500s", nvrtc.version / 1000, nvrtc.version % 1000 / 10,
                     nvrtc.GetErrorString(error), log ? log : "");
    free(log);
    return GV_ERR_UNSUPPORTED;
}

static gv_status compile_program(char **cubin, void *program, int architecture) {
    char target[32];
    (void)snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    /* Without the last, which older versions don't know, it would load the driver and write files. */
    const char *options[] = {target,
                             "--std=c++17",
                             "--fmad=false",
                             "--device-as-default-execution-space",
                             "--generate-line-info",
                             "--no-cache"};
    size_t bytes = 0;
    int error = nvrtc.CompileProgram(program, nvrtc.version >= 12090 ? 6 : 5, options);
    if (!error) error = nvrtc.GetCUBINSize(program, &bytes);
    if (error) return fail_with_log(program, error);
    if (!(*cubin = malloc(bytes + 1))) return gvi_out_of_host_memory(bytes, "a compiled kernel");
    if (!(error = nvrtc.GetCUBIN(program, *cubin))) return GV_OK;
    free(*cubin);
    return fail_with_log(program, error);
}

static gv_status compile_source(char **cubin, const char *source, int architecture) {
    enum { MOST_HEADERS = 32 };
    const char *names[MOST_HEADERS], *headers[MOST_HEADERS];
    int count = 0;
    for (; count < MOST_HEADERS && gvi_kernel_headers[count].name; count++) {
        names[count] = gvi_kernel_headers[count].name;
        headers[count] = gvi_kernel_headers[count].contents;
    }
    void *program = NULL;
    int error = nvrtc.CreateProgram(&program, source, "gv_fused.cu", count, headers, names);
    if (error) return fail_with_log(NULL, error);
    gv_status status = compile_program(cubin, program, architecture);
    nvrtc.DestroyProgram(&program);
    return status;
}

/* NVRTC reads and writes numbers by the locale and the rounding mode, and some versions change the locale. */
static gv_status compile_in_defaults(char **cubin, const char *source, int architecture) {
    char *process_locale = strdup(setlocale(LC_ALL, NULL));
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    gv_status status = process_locale && plain ? GV_OK : gvi_out_of_host_memory(0, "the C locale");
    if (status == GV_OK) {
        fenv_t environment;
        fegetenv(&environment);
        fesetenv(FE_DFL_ENV);
        locale_t callers = uselocale(plain);
        status = compile_source(cubin, source, architecture);
        uselocale(callers);
        fesetenv(&environment);
        if (strcmp(setlocale(LC_ALL, NULL), process_locale) != 0) (void)setlocale(LC_ALL, process_locale);
    }
    if (plain) freelocale(plain);
    free(process_locale);
    return status;
}

gv_status gvi_nvrtc_compile(char **cubin, const char *source, int architecture) {
    int version = gvi_nvrtc_version();
    if (!gvi_begin_guarded()) return gvi_fail(GV_ERR_CANCELLED, "the process is exiting");
    gv_status status = version ? compile_in_defaults(cubin, source, architecture) : GV_OK;
    gvi_end_guarded();
    return version ? status
                   : gvi_fail(GV_ERR_UNSUPPORTED,
                              "NVRTC was not found; install it, or give its path in GV_NVRTC");
}
