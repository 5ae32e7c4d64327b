#ifndef GVI_CPU_RUN_H
#define GVI_CPU_RUN_H

#include "program/backend.h"

gv_status gvi_cpu_run(gvi_queue *queue, const gvi_call *call);

#endif
