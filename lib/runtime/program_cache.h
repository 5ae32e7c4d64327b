/* The programs of the expressions that were evaluated lately. */
#ifndef GVI_RUNTIME_PROGRAM_CACHE_H
#define GVI_RUNTIME_PROGRAM_CACHE_H

#include "base/cache.h"
#include "ir/program.h"
#include "language/source.h"

/* Compiles the source unless it is known. The program lasts until gvi_return_program. */
gv_status gvi_find_program(gvi_program **program, gvi_cache_pin **pin, const gvi_source *source);

static inline void gvi_return_program(gvi_program *program, gvi_cache_pin *pin) {
    if (pin)
        gvi_cache_unpin(pin);
    else
        gvi_program_release(program);
}

#endif
