/* The settings and the count of run-time compilation. */
#ifndef GVI_BASE_JIT_MODE_H
#define GVI_BASE_JIT_MODE_H

#include "gpuvec.h"

gv_jit_mode gvi_jit_mode(void);
void gvi_set_jit_mode(gv_jit_mode mode);

void gvi_count_compilation(void);
size_t gvi_compile_count(void);

#endif
