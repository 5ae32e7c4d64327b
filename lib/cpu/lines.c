#include "cpu/lines.h"

#include <stdalign.h>

static size_t value_size(gv_dtype dtype) {
    return gvi_size_of(gvi_compute_type(dtype));
}

static gvi_operand line_of(const gvi_lines *lines, gv_dtype dtype, size_t line) {
    return gvi_operand_at(lines->data, dtype, (ptrdiff_t)line * lines->line_step, lines->lane_step);
}

static gvi_operand lane_of(const gvi_lines *lines, gv_dtype dtype, size_t lane) {
    return gvi_operand_at(lines->data, dtype, (ptrdiff_t)lane * lines->lane_step, lines->line_step);
}

/* Whether to go down each lane instead, because lines are too short or memory lies that way. The long strides
 * are then in the packed values, which are cached. */
static bool goes_by_lanes(const gvi_lines *lines) {
    if (lines->width < GVI_SHORT_LINE) return lines->height > lines->width;
    return lines->height >= GVI_SHORT_LINE && lines->line_step != 0 &&
           labs(lines->line_step) < labs(lines->lane_step);
}

/* Whether its lines are long enough for the loops that take all of them at once, which cannot convert. */
static bool has_plain_lines(const gvi_lines *lines, gv_dtype dtype) {
    return lines->width >= GVI_GROUP && gvi_compute_type(dtype) == dtype;
}

static void load_by_lanes(const gvi_loops *loops, gv_dtype dtype, char *values, const gvi_lines *from) {
    alignas(GVI_CACHE_LINE) char widened[GVI_CPU_BLOCK * sizeof(gvi_value)];
    gv_dtype type = gvi_compute_type(dtype);
    for (size_t lane = 0; lane < from->width; lane++) {
        gvi_operand down = lane_of(from, dtype, lane);
        if (type != dtype || down.stride != 1) {
            loops->load[dtype](widened, down, from->height);
            down.data = widened;
        }
        loops->store[type](gvi_operand_at(values, type, (ptrdiff_t)lane, (ptrdiff_t)from->width),
                           (gvi_column){down.data, GVI_GROUP * gvi_size_of(type)}, from->height);
    }
}

void gvi_load_lines(const gvi_loops *loops, gv_dtype dtype, char *values, const gvi_lines *from) {
    const size_t size = value_size(dtype), line_bytes = from->width * size;
    if (has_plain_lines(from, dtype) && from->lane_step == 1)
        loops->copy_lines(values, (ptrdiff_t)line_bytes, from->data, from->line_step * (ptrdiff_t)size,
                          line_bytes, from->height);
    else if (has_plain_lines(from, dtype) && from->lane_step == 0 && from->line_step == 1)
        loops->fill_lines(values, from->data, size, line_bytes, from->height);
    else if (goes_by_lanes(from))
        load_by_lanes(loops, dtype, values, from);
    else
        for (size_t line = 0; line < from->height; line++, values += line_bytes)
            loops->load[dtype](values, line_of(from, dtype, line), from->width);
}

static void store_by_lanes(const gvi_loops *loops, gv_dtype dtype, const gvi_lines *to, gvi_column values) {
    alignas(GVI_CACHE_LINE) char down[GVI_CPU_BLOCK * sizeof(gvi_value)];
    gv_dtype type = gvi_compute_type(dtype);
    for (size_t lane = 0; lane < to->width; lane++) {
        if (values.step)
            loops->load[type](
                down, gvi_operand_at((char *)values.data, type, (ptrdiff_t)lane, (ptrdiff_t)to->width),
                to->height);
        loops->store[dtype](lane_of(to, dtype, lane), values.step ? (gvi_column){down, values.step} : values,
                            to->height);
    }
}

void gvi_store_lines(const gvi_loops *loops, gv_dtype dtype, const gvi_lines *to, gvi_column values) {
    const size_t size = value_size(dtype), line_bytes = to->width * size;
    if (has_plain_lines(to, dtype) && to->lane_step == 1 && values.step)
        loops->copy_lines(to->data, to->line_step * (ptrdiff_t)size, values.data, (ptrdiff_t)line_bytes,
                          line_bytes, to->height);
    else if (goes_by_lanes(to))
        store_by_lanes(loops, dtype, to, values);
    else
        for (size_t line = 0; line < to->height; line++, values.data += to->width * values.step / GVI_GROUP)
            loops->store[dtype](line_of(to, dtype, line), values, to->width);
}

void gvi_load_runs(const gvi_loops *loops, gv_dtype dtype, char *values, char *origin, gvi_cursor cursor,
                   size_t count) {
    for (size_t length; count > 0; count -= length, gvi_next_run(&cursor)) {
        length = GVI_MIN(count, gvi_run_length(&cursor));
        loops->load[dtype](values, gvi_operand_at(origin, dtype, cursor.offset, cursor.step), length);
        values += length * value_size(dtype);
    }
}

void gvi_store_runs(const gvi_loops *loops, gv_dtype dtype, char *origin, gvi_cursor cursor,
                    gvi_column values, size_t count) {
    for (size_t length; count > 0; count -= length, gvi_next_run(&cursor)) {
        length = GVI_MIN(count, gvi_run_length(&cursor));
        loops->store[dtype](gvi_operand_at(origin, dtype, cursor.offset, cursor.step), values, length);
        values.data += length * values.step / GVI_GROUP;
    }
}
