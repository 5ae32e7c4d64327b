#include "cuda/jit/emitters.h"

#include "cuda/jit/rows.h"

const gvi_emitter *const gvi_emitters[] = {
    &gvi_columns, &gvi_held_rows, &gvi_looped_rows, &gvi_split_rows, &gvi_tiled_map, &gvi_flat_map, NULL};
