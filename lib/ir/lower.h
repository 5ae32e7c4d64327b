/* Turns a graph into a program: schedules it, and writes its passes. */
#ifndef GVI_IR_LOWER_H
#define GVI_IR_LOWER_H

#include "ir/program.h"

/* The graph is not full. The caller owns the program's one reference. */
gv_status gvi_lower(gvi_program **program, const gvi_graph *graph);

#endif
