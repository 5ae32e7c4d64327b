/* Sorts the axes of a pass that is not plain into the groups that bytecode.h describes, and writes each
 * operand's steps along them. */
#ifndef GVI_CUDA_INTERPRETER_AXES_H
#define GVI_CUDA_INTERPRETER_AXES_H

#include "cuda/kernels/bytecode.h"
#include "cuda/launch.h"

typedef struct {
    int rank, axes[GV_MAX_RANK]; /* of the domain, from the fastest. None has a length of 1. */
    size_t length;               /* of them all together */
} gvi_axis_group;

typedef struct {
    gvi_axis_group inner, row, outer;
    bool is_column_like; /* an operand that matters has its shortest step along the row axis */
} gvi_axis_groups;

/* Whether its rows are the domain's, rather than whatever suits its operands. */
static inline bool gvi_works_along_rows(const gvi_pass *pass) {
    return pass->reduction_count > 0 || pass->kind == GVI_PASS_SCAN;
}

/* A chunk that is a range of logical indices has only inner axes. */
gvi_axis_groups gvi_group_axes(const gvi_pass *pass, const gvi_domain *domain, bool is_range);

/* Sets where the grid's words are, given the first, and gives their end. */
unsigned gvi_lay_out_steps(gvi_interpreter_grid *grid, const gvi_pass *pass, const gvi_axis_groups *groups,
                           unsigned first);

/* Whatever its domain. */
unsigned gvi_max_step_words(const gvi_pass *pass);

/* `words` are all of the pass's. */
void gvi_write_steps(gvi_u64 *words, const gvi_interpreter_grid *grid, const gvi_launch *launch,
                     const gvi_axis_groups *groups);

#endif
