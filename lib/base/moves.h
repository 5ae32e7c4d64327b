/* Copies within the host's memory, on as many threads as they are worth. */
#ifndef GVI_BASE_MOVES_H
#define GVI_BASE_MOVES_H

#include "base/layout.h"
#include "base/uncached.h"
#include "scalar/dtype.h"

/* `count` elements of `size` bytes, at any alignment. No move's target overlaps any move's source. */
typedef struct {
    gvi_operand to, from;
    size_t count, size;
    bool bypasses_cache; /* where that is possible; for a target that no core will read soon */
    /* Unless this is NULL, the side whose stride is 0 has this layout, and starts at its element `first`. */
    const gvi_layout *layout;
    size_t first;
} gvi_move;

void gvi_make_moves(const gvi_move *moves, size_t count);

#endif
