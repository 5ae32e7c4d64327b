/* Stands in for NVRTC, through $GV_NVRTC. It is quick and can be made to fail, and its "cubin" is the source.
 */
#include <cuda_runtime_api.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "controls.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): NVRTC's signatures */

enum { INVALID_OPTION = 5 };
static const char log_text[] = "invalid value for --gpu-architecture";

#define CALL(work) (emulator.fault && emulator.fault(__func__) ? 1 : (work))

int nvrtcVersion(int *major, int *minor) {
    return CALL((*major = CUDART_VERSION / 1000, *minor = CUDART_VERSION % 1000 / 10, 0));
}

static int create(char **program, const char *source, int header_count, const char *const *headers) {
    unsigned long long hash = 0;
    for (int i = 0; i < header_count; i++)
        for (const char *at = headers[i]; *at; at++) hash = hash * 131 + (unsigned char)*at;
    size_t bytes = strlen(source) + 64;
    *program = memalign(16, bytes);
    return !*program || snprintf(*program, bytes, "%s// headers %llx\n", source, hash) < 0;
}

int nvrtcCreateProgram(char **program, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *names) {
    return CALL(create(program, source, header_count, headers));
}

int nvrtcCompileProgram(char *program, int option_count, const char *const *options) {
    const char *machine = getenv("EMULATED_MACHINE");
    return CALL(machine && strcmp(machine, "old-nvrtc") == 0 ? INVALID_OPTION : 0);
}

int nvrtcGetProgramLogSize(char *program, size_t *bytes) {
    return CALL((*bytes = sizeof log_text, 0));
}

int nvrtcGetProgramLog(char *program, char *log) {
    return CALL((memcpy(log, log_text, sizeof log_text), 0));
}

int nvrtcGetCUBINSize(char *program, size_t *bytes) {
    return CALL((*bytes = strlen(program) + 1, 0));
}

int nvrtcGetCUBIN(char *program, char *cubin) {
    return CALL((memcpy(cubin, program, strlen(program) + 1), 0));
}

int nvrtcDestroyProgram(char **program) {
    free(*program);
    return CALL(0);
}

const char *nvrtcGetErrorString(int error) {
    return "NVRTC_ERROR_EMULATED";
}

/* NOLINTEND(misc-unused-parameters) */
