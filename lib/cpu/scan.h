/* Runs a pass that has a scan. Threads take bands of rows, or parts of one long row. */
#ifndef GVI_CPU_SCAN_H
#define GVI_CPU_SCAN_H

#include "backend/backend.h"

size_t gvi_scan_bytes(const gvi_call *call, const gvi_pass *pass);

/* `memory` has that many bytes, and starts at a cache line. */
gv_status gvi_run_scan(const gvi_call *call, const gvi_pass *pass, gvi_value *cells, char *memory);

#endif
