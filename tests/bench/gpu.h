/* What the groups of the GPU benchmark share. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include <cublas_v2.h>

#include "peers.h"
#include "race.h"

enum { LARGEST_LOG2 = 28, SLACK = 16 };
enum { MAX_REPLAYED_LOG2 = 22 }; /* a longer call hides the cost of its launch */

/* Random inputs of 2^LARGEST_LOG2 + SLACK elements, on the host and, never changed, on the device. */
extern float *host_inputs[2];
extern gv_vec *pristine[2];

extern gv_stream *our_stream; /* the default stream cannot record a plan */
extern cudaStream_t peer_stream;
extern cublasHandle_t blas;

/* Fails the running contender, or exits, if a CUDA or cuBLAS call gave anything but 0. */
#define MUST(call) must((int)(call), #call)
void must(int result, const char *call);

/* Whether the row was chosen. The first chosen row makes the inputs, the streams and the handle above. */
bool starts_row(const char *row);

void wait_for_gpu(void);

/* Replays one run of a peer on peer_stream. The first use captures it into `*graph`, which starts as NULL, so
 * a peer that cannot be captured fails in its own turn. The peer must have run plainly before. */
void replay_peer(cudaGraphExec_t *graph, void (*run)(void *context), void *context);
void free_graphs(cudaGraphExec_t *graphs, size_t count);

/* The same for the library's calls on our_stream. */
void replay_ours(gv_plan **plan, void (*run)(void *context), void *context);

void race_elementwise(void);
void race_reductions(void);
void race_expressions(void);
void race_plans(void);
void race_host(void);
void race_break_even(void);

#endif
