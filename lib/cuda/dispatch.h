/* Chooses each pass's kernel, once, and writes a call's launches from that choice. Another thread may compile
 * a kernel at any moment, so nothing after the choice looks again. All of these run under a context guard,
 * and no lock. */
#ifndef GVI_CUDA_DISPATCH_H
#define GVI_CUDA_DISPATCH_H

#include "cuda/interpreter/interpreter.h"
#include "cuda/jit/generated.h"

/* What one call runs. It may not be moved. */
typedef struct {
    unsigned kernel_kinds; /* of gv_body */
    bool is_single_block;  /* one kernel runs all its passes */
    uint8_t *kinds;        /* else that of each pass */
    uint8_t few[19];
} gvi_choice;

/* What the calls that have been chosen for need, all together. */
typedef struct {
    gvi_jit_request jit;
    bool need_scratch;
    gvi_scratch_size scratch_size;
    gvi_overflow overflow;
    size_t workspace_bytes; /* for generated kernels */
    char *workspace;
    bool is_short_of_memory; /* so no loop may take a workspace */
    size_t uncompiled;       /* passes and calls that a kernel which is not yet compiled would make faster */
} gvi_dispatch;

typedef enum { GVI_RUNS, GVI_PLANNED, GVI_CAPTURED } gvi_occasion;

void gvi_start_dispatch(gvi_dispatch *dispatch, gvi_gpu_queue *queue, gvi_occasion occasion);

/* The choice is to be freed even if this fails. */
gv_status gvi_choose_kernels(gvi_choice *choice, gvi_dispatch *dispatch, const gvi_call *call);
void gvi_free_choice(gvi_choice *choice);

/* For `count` calls that compute as this one does: whether each pass has a kernel that runs them all. */
bool gvi_choose_batched(const gvi_generated **kernels, gvi_dispatch *dispatch, const gvi_call *call,
                        size_t count);

/* Whether the loop that starts with that pass has a kernel of its own, whose launches need gvi_set_rounds. */
bool gvi_is_one_kernel(const gvi_choice *choice, unsigned first_pass);

/* The memory for `overflow` and `workspace`. */
gv_status gvi_reserve_overflow(gvi_dispatch *dispatch);
void gvi_release_overflow(gvi_dispatch *dispatch);

/* Adds the launch's pass to its list, or every pass of its call, with every round of its loops. */
gv_status gvi_list_pass(const gvi_launch *launch, const gvi_choice *choice, const gvi_dispatch *dispatch);
gv_status gvi_list_call(gvi_launch launch, const gvi_choice *choice, const gvi_dispatch *dispatch);

/* Loads the call's kernels. It compiles those passes that have no direct kernel, and for a short call the
 * single-block kernel, if that is possible and allowed. */
gv_status gvi_gpu_prepare(gvi_gpu_queue *queue, const gvi_call *call);

#endif
