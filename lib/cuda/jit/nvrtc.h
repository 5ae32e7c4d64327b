/* NVRTC, the run-time compiler. It is optional, so it is loaded and never linked. The helper program is built
 * from this too, so it uses nothing else of the library. One thread calls it at a time. */
#ifndef GVI_CUDA_JIT_NVRTC_H
#define GVI_CUDA_JIT_NVRTC_H

#include "gpuvec.h"

/* Loads the first of the paths that is an NVRTC of version 12 or later, and gives 1000 * major + 10 * minor,
 * or 0. NULL ends the list. */
int gvi_load_nvrtc(char *const *paths);

typedef struct {
    gv_status status; /* GV_ERR_NO_MEMORY if trying again may help */
    size_t size;
    char *bytes; /* the cubin, or else why there is none as a string; for free(), and NULL with no memory */
} gvi_nvrtc_output;

/* Compiles a generated kernel to machine code for one architecture, such as 90. */
gvi_nvrtc_output gvi_nvrtc_compile(const char *source, int architecture);

#endif
