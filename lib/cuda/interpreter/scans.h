/* The memory for a scan's totals, and the launches that turn them into what comes before each line. */
#ifndef GVI_CUDA_INTERPRETER_SCANS_H
#define GVI_CUDA_INTERPRETER_SCANS_H

#include "cuda/kernels/bytecode.h"
#include "cuda/launch.h"

/* It is 0 for a pass with no scan. */
size_t gvi_scan_total_bytes(const gvi_call *call, const gvi_pass *pass);

/* Its `lines` are NULL where one launch will do. */
gvi_interpreted_scan gvi_lay_out_scan(const gvi_launch *launch, void *memory);

/* `instruction` is the GVI_CODE_SCAN. */
gv_status gvi_launch_scan_totals(const gvi_launch *launch, const gvi_interpreted_scan *scan,
                                 gvi_bytecode instruction);

#endif
