/* Turns a graph into a program. */
#ifndef GVI_SCHEDULE_H
#define GVI_SCHEDULE_H

#include "program/graph.h"

/* The graph is not full. The caller owns the program's one reference. */
gv_status gvi_schedule(gvi_program **program, const gvi_graph *graph);

#endif
