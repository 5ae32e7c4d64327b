/* Compiles generated kernels, one at a time, in the helper process. The library has no thread for that: calls
 * that want a kernel look for the helper's reply as they pass. Where no helper can run, NVRTC is loaded into
 * this process, and only callers that may wait can compile. */
#ifndef GVI_CUDA_JIT_COMPILER_H
#define GVI_CUDA_JIT_COMPILER_H

#include <stdatomic.h>
#include <stdbool.h>

#include "cuda/jit/nvrtc.h"

/* One kernel's source, and what came of it. The compiler holds a reference while it is at work on it. */
typedef struct {
    atomic_uint references;
    char *source;
    int architecture;
    bool has_met_dead_helper;
    atomic_bool is_done; /* then `output` is the owner's, who may clear this to try again */
    gvi_nvrtc_output output;
} gvi_compilation;

void gvi_release_compilation(gvi_compilation *compilation);

/* Moves it a step towards being done, and never waits for the compiler. False if there can be no helper. */
bool gvi_compile_in_background(gvi_compilation *compilation);

/* It is done when this returns. */
void gvi_compile_now(gvi_compilation *compilation);

/* 1000 * major + 10 * minor, or 0 if none was found. */
gv_status gvi_nvrtc_version(int *version);

#endif
