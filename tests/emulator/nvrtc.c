/* Stands in for NVRTC, through $GV_NVRTC. It is quick and can be made to fail, and its "cubin" is the source.
 */
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "controls.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): NVRTC's signatures */

enum { OUT_OF_MEMORY = 1, INVALID_OPTION = 5 };
static const char log_text[] = "invalid value for --gpu-architecture";

static emulated_compiler *controls;

__attribute__((constructor)) static void find_controls(void) {
    const char *path = getenv("EMULATED_COMPILER");
    int file = path ? open(path, O_RDWR) : -1;
    controls = mmap(NULL, sizeof *controls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (controls == MAP_FAILED) abort();
    close(file);
}

static bool fails(void) {
    if (controls->has_failed ? !controls->for_good : controls->countdown == 0 || --controls->countdown > 0)
        return false;
    controls->has_failed = true;
    if (controls->is_fatal) raise(SIGKILL);
    return true;
}

#define CALL(work) (fails() ? OUT_OF_MEMORY : (work))

/* It needs no memory, so it never fails. */
int nvrtcVersion(int *major, int *minor) {
    *major = CUDART_VERSION / 1000, *minor = CUDART_VERSION % 1000 / 10;
    return 0;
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
    bool is_known = strcmp(options[0], "--gpu-architecture=sm_90") == 0 &&
                    !(machine && strcmp(machine, "old-nvrtc") == 0);
    controls->process = getpid();
    controls->compiles++;
    while (controls->is_held) usleep(1000);
    return CALL(is_known ? 0 : INVALID_OPTION);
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
