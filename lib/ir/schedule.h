/* Decides in which phase each value is computed, and which values are kept rather than computed again. */
#ifndef GVI_IR_SCHEDULE_H
#define GVI_IR_SCHEDULE_H

#include "ir/timing.h"

/* `schedule` starts as zeros. */
void gvi_make_schedule(gvi_schedule *schedule, const gvi_graph *graph);

#endif
