/* Shares the rows of a GVI_PASS_ROWS, and of the rest of its run, among threads, warps, blocks and clusters.
 */
#ifndef GVI_CUDA_JIT_ROWS_H
#define GVI_CUDA_JIT_ROWS_H

#include "cuda/jit/variant.h"

/* As the next, and it also runs a pass that crosses the rows. A second launch merges that one's partials. */
extern const gvi_emitter gvi_crossed_rows;

/* One launch, which reads each row once and holds it in registers through every pass. */
extern const gvi_emitter gvi_held_rows;

/* One launch, which loops along each row for each pass. */
extern const gvi_emitter gvi_looped_rows;

/* The same for one pass alone. Where few rows would leave the card idle, it splits them, in two launches. */
extern const gvi_emitter gvi_split_rows;

#endif
