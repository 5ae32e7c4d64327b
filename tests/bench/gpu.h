/* What the groups of the GPU benchmark share. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include <cublas_v2.h>

#include "peers.h"
#include "race.h"

enum { LARGEST_LOG2 = 28, SLACK = 16 };

/* Random inputs of 2^LARGEST_LOG2 + SLACK elements, on the host and, never changed, on the device. */
extern float *host_inputs[2];
extern gv_vec *pristine[2];

extern cudaStream_t peer_stream;
extern cublasHandle_t blas;

/* Exits if a CUDA or cuBLAS call gave anything but 0. */
#define MUST(call) must((int)(call), #call)
void must(int result, const char *call);

/* Whether the row was chosen. The first that was makes the inputs, the stream and the handle above. */
bool starts_row(const char *row);

void wait_for_gpu(void);

void race_elementwise(void);
void race_reductions(void);
void race_expressions(void);
void race_plans(void);
void race_host(void);
void race_break_even(void);

#endif
