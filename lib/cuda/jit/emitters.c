#include "cuda/jit/emitters.h"

const gvi_emitter *const gvi_emitters[] = {NULL};
