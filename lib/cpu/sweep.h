/* Takes the bands of a domain through a pass, or through a whole run of passes, on the worker threads. */
#ifndef GVI_CPU_SWEEP_H
#define GVI_CPU_SWEEP_H

#include "backend/backend.h"

/* The memory for a sweep from a pass that gvi_may_reorder. It also gives the pass after the sweep's last. */
size_t gvi_sweep_bytes(const gvi_call *call, const gvi_pass *first, const gvi_pass **end);

/* It fails only if it is cancelled. */
gv_status gvi_sweep(const gvi_call *call, const gvi_pass *first, const gvi_pass **end, gvi_value *cells,
                    char *memory);

#endif
