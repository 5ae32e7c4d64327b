/* The programs of the named ops. Each is built on first use and then kept, so a call allocates nothing. */
#ifndef GVI_API_NAMED_PROGRAMS_H
#define GVI_API_NAMED_PROGRAMS_H

#include "program/program.h"

/* Variable 0 is the output, and the vector inputs follow. Where bit i of `scalars` is set, the op's argument
 * i is instead the call's argument i, an f64. An op is used with at most one such mask besides 0. */
gv_status gvi_op_program(gvi_program **program, gvi_op op, gv_dtype dtype, unsigned scalars);

#endif
