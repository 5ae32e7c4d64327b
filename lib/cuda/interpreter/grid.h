/* Shares the rows of a pass that is not plain among the interpreter's lanes and warps. */
#ifndef GVI_CUDA_INTERPRETER_GRID_H
#define GVI_CUDA_INTERPRETER_GRID_H

#include "cuda/interpreter/axes.h"

gvi_interpreter_divisor gvi_divisor_of(size_t value);

/* Fills in the bands, tiles and pieces, and the depth of the stacks. `room` is the most bytes that partials
 * may take. */
gvi_interpreter_grid gvi_share_rows(const gvi_pass *pass, const gvi_axis_groups *groups, size_t row_length,
                                    size_t room);

/* What the grid leaves for gv_combine_pieces, and what that leaves in turn. */
size_t gvi_partial_bytes(const gvi_pass *pass, const gvi_interpreter_grid *grid);

/* For one warp. */
size_t gvi_stack_bytes(const gvi_pass *pass, const gvi_interpreter_grid *grid);

/* Makes a grid of several pieces into that of the gv_combine_pieces which follows it. */
void gvi_combine_pieces(gvi_interpreter_grid *grid, const gvi_pass *pass);

#endif
