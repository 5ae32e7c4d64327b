#include "cuda/jit/emitters.h"

const gvi_emitter *const gvi_emitters[] = {&gvi_columns, &gvi_tiled_map, &gvi_flat_map, NULL};
