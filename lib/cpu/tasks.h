#ifndef GVI_CPU_TASKS_H
#define GVI_CPU_TASKS_H

#include "backend/backend.h"

gv_status gvi_cpu_run(gvi_queue *queue, const gvi_call *call);

#endif
