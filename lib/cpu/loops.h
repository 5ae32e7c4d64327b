/* The inner loops of the CPU backend. loops.c is compiled once for each instruction set. */
#ifndef GVI_CPU_LOOPS_H
#define GVI_CPU_LOOPS_H

#include "base/op.h"

/* Loops work in whole groups of this many elements. With no scalar tail, an element's result cannot depend
 * on its position. */
enum { GVI_GROUP = 16 };

/* A block of values. With a step of 0, one group stands for all. */
typedef struct {
    const char *data;
    size_t step; /* bytes from one group to the next */
} gvi_column;

/* `out` may be the same memory as an argument whose elements have the same size. */
typedef void gvi_op_loop(void *out, const gvi_column *args, size_t groups);

/* Widen `count` elements of memory into packed values, and narrow them back. */
typedef void gvi_load_loop(void *values, gvi_operand from, size_t count);
typedef void gvi_store_loop(gvi_operand to, gvi_column values, size_t count);

typedef struct {
    const char *name;
    gvi_op_loop *apply[GVI_OP_COUNT][GVI_DTYPE_END];
    gvi_load_loop *load[GVI_DTYPE_END];
    gvi_store_loop *store[GVI_DTYPE_END];
} gvi_loops;

extern const gvi_loops gvi_loops_portable, gvi_loops_avx2, gvi_loops_avx512;

/* The best set that this processor has and $GV_CPU_ISA allows. */
const gvi_loops *gvi_best_loops(void);

#endif
