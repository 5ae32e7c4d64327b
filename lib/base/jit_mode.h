/* The settings and the count of run-time compilation. */
#ifndef GVI_BASE_JIT_MODE_H
#define GVI_BASE_JIT_MODE_H

#include <stdbool.h>

#include "gpuvec.h"

gv_jit_mode gvi_jit_mode(void);
void gvi_set_jit_mode(gv_jit_mode mode);

/* Whether an NVRTC other than the build's may compile inexact ops, which may then change in their last bits.
 */
bool gvi_allows_other_nvrtc(void);

void gvi_count_compilation(void);
size_t gvi_compile_count(void);

#endif
