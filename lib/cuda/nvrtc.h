/* NVRTC, the run-time compiler. It is optional, so it is loaded on first use and never linked. */
#ifndef GVI_CUDA_NVRTC_H
#define GVI_CUDA_NVRTC_H

#include "gpuvec.h"

/* 1000 * major + 10 * minor, or 0 if none was found. */
int gvi_nvrtc_version(void);

/* Compiles a generated kernel to machine code for one architecture, such as 90. `*cubin` is for free(). */
gv_status gvi_nvrtc_compile(char **cubin, const char *source, int architecture);

#endif
