/* The emitters of kernels/column_scan.cuh and row_scan.cuh, for a GVI_PASS_SCAN. */
#ifndef GVI_CUDA_JIT_SCANS_H
#define GVI_CUDA_JIT_SCANS_H

#include "cuda/jit/variant.h"

extern const gvi_emitter gvi_column_scan, gvi_row_scan;

#endif
