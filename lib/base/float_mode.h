/* Results must not depend on the caller's rounding mode, flush-to-zero setting or enabled traps, and the
 * caller's exception flags must not show the library's work. */
#ifndef GVI_BASE_FLOAT_MODE_H
#define GVI_BASE_FLOAT_MODE_H

#ifdef __x86_64__

/* The whole fenv_t, with the x87 state, would cost more than a short op does. */
typedef unsigned gvi_float_mode;

enum { GVI_MXCSR_DEFAULT = 0x1f80, GVI_MXCSR_FLAGS = 0x3f };

static inline gvi_float_mode gvi_read_mxcsr(void) {
    gvi_float_mode mode;
    __asm__ volatile("stmxcsr %0" : "=m"(mode) : : "memory");
    return mode;
}

static inline void gvi_write_mxcsr(gvi_float_mode mode) {
    __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}

static inline gvi_float_mode gvi_enter_float_mode(void) {
    gvi_float_mode callers = gvi_read_mxcsr();
    if ((callers & ~(unsigned)GVI_MXCSR_FLAGS) != GVI_MXCSR_DEFAULT) gvi_write_mxcsr(GVI_MXCSR_DEFAULT);
    return callers;
}

static inline void gvi_leave_float_mode(gvi_float_mode callers) {
    if (gvi_read_mxcsr() != callers) gvi_write_mxcsr(callers);
}

#else

#include <fenv.h>

typedef fenv_t gvi_float_mode;

static inline gvi_float_mode gvi_enter_float_mode(void) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void gvi_leave_float_mode(gvi_float_mode callers) {
    fesetenv(&callers);
}

#endif
#endif
