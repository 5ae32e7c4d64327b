/* Finds the runs of passes that each row may go through by itself, so that a backend can fuse them. */
#ifndef GVI_IR_RUNS_H
#define GVI_IR_RUNS_H

#include "ir/program.h"

/* Sets `continues_rows`, `row_axes` and `crosses_rows` in the program's passes, and `is_local` in their
 * operands. Passes are moved to make runs longer, and to put those that cross a run behind it. */
void gvi_find_runs(gvi_program *program);

#endif
