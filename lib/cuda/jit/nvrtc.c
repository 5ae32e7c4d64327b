#include "cuda/jit/nvrtc.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/driver/embedded.h"

enum { OUT_OF_MEMORY = 1, INVALID_OPTION = 5 }; /* of nvrtcResult */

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

int gvi_load_nvrtc(char *const *paths) {
    while (*paths && !try_path(*paths)) paths++;
    return nvrtc.version;
}

static gvi_nvrtc_output failure(void *program, int error) {
    enum { MESSAGE_BYTES = 640 };
    size_t bytes = 0;
    char *log = program && nvrtc.GetProgramLogSize(program, &bytes) == 0 ? calloc(bytes + 1, 1) : NULL;
    if (log && nvrtc.GetProgramLog(program, log) != 0) log[0] = '\0';
    char *message = calloc(MESSAGE_BYTES, 1);
    if (message)
        (void)snprintf(message, MESSAGE_BYTES, "NVRTC %d.%d failed with %s: %.500s", nvrtc.version / 1000,
                       nvrtc.version % 1000 / 10, nvrtc.GetErrorString(error), log ? log : "");
    free(log);
    return (gvi_nvrtc_output){error == OUT_OF_MEMORY || !message ? GV_ERR_NO_MEMORY : GV_ERR_UNSUPPORTED,
                              message ? MESSAGE_BYTES : 0, message};
}

static int compile_program(void *program, int architecture) {
    char target[32];
    (void)snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    /* Without the last, which older versions don't know, it would load the driver and write files. */
    const char *options[] = {target,
                             "--std=c++17",
                             "--fmad=false",
                             "--device-as-default-execution-space",
                             "--generate-line-info",
                             "--no-cache"};
    return nvrtc.CompileProgram(program, nvrtc.version >= 12090 ? 6 : 5, options);
}

static gvi_nvrtc_output take_cubin(void *program) {
    gvi_nvrtc_output output = {0};
    int error = nvrtc.GetCUBINSize(program, &output.size);
    if (!error && !(output.bytes = malloc(output.size + 1))) error = OUT_OF_MEMORY;
    if (!error) error = nvrtc.GetCUBIN(program, output.bytes);
    if (!error) return output;
    free(output.bytes);
    return failure(program, error);
}

static gvi_nvrtc_output compile_for(const char *source, int architecture, int *error) {
    enum { MAX_HEADERS = 64 };
    const char *names[MAX_HEADERS], *headers[MAX_HEADERS];
    int count = 0;
    for (; count < MAX_HEADERS && gvi_kernel_headers[count].name; count++) {
        names[count] = gvi_kernel_headers[count].name;
        headers[count] = gvi_kernel_headers[count].contents;
    }
    void *program = NULL;
    *error = nvrtc.CreateProgram(&program, source, "gv_fused.cu", count, headers, names);
    if (*error) return failure(NULL, *error);
    *error = compile_program(program, architecture);
    gvi_nvrtc_output output = *error ? failure(program, *error) : take_cubin(program);
    nvrtc.DestroyProgram(&program);
    return output;
}

/* An NVRTC that is older than the card may still know x.0, whose code runs on x.y. */
gvi_nvrtc_output gvi_nvrtc_compile(const char *source, int architecture) {
    int error;
    gvi_nvrtc_output output = compile_for(source, architecture, &error);
    if (error != INVALID_OPTION || architecture % 10 == 0) return output;
    free(output.bytes);
    return compile_for(source, architecture / 10 * 10, &error);
}
