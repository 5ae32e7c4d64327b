/* Moves a block between packed values and memory that no one stride describes. */
#ifndef GVI_CPU_LINES_H
#define GVI_CPU_LINES_H

#include "base/layout.h"
#include "cpu/loops.h"

/* `height` lines of `width` elements, which are packed one line after another. Steps are in elements. */
typedef struct {
    char *data;
    ptrdiff_t lane_step, line_step;
    size_t width, height;
} gvi_lines;

void gvi_load_lines(const gvi_loops *loops, gv_dtype dtype, char *values, const gvi_lines *from);
void gvi_store_lines(const gvi_loops *loops, gv_dtype dtype, const gvi_lines *to, gvi_column values);

/* `count` elements in logical order, from the cursor on. */
void gvi_load_runs(const gvi_loops *loops, gv_dtype dtype, char *values, char *origin, gvi_cursor cursor,
                   size_t count);
void gvi_store_runs(const gvi_loops *loops, gv_dtype dtype, char *origin, gvi_cursor cursor,
                    gvi_column values, size_t count);

static inline gvi_operand gvi_operand_at(char *origin, gv_dtype dtype, ptrdiff_t offset, ptrdiff_t stride) {
    return (gvi_operand){origin + offset * (ptrdiff_t)gvi_size_of(dtype), stride};
}

#endif
