/* The CPU backend. Its calls finish before they return, so its queues have no state. runtime/ordering.h
 * orders the calls of different threads. */
#ifndef GVI_CPU_BACKEND_H
#define GVI_CPU_BACKEND_H

#include "backend/backend.h"

extern const gvi_backend gvi_cpu_backend;

#endif
