/* What the suites of gathers, scatters and scans share. */
#ifndef TESTS_INDEXED_H
#define TESTS_INDEXED_H

#include "by_rows.h"

/* Where a case's vectors are, and how it is called. */
typedef struct {
    arrangement arrangement;
    home home;
    evaluator *evaluate; /* NULL for gv_eval */
} setting;

/* The first is plain. The others have each layout, a plan, and each kind of host memory. */
enum { SETTINGS = ARRANGEMENTS + 3 };
setting setting_numbered(int number);

/* Generated kernels are slow to make, so with them only some settings are tried. */
bool skips_setting(int number);

/* Runs the call and waits. GV_ERR_INDEX must come exactly once if `has_bad_index`, and else not at all. */
void run_indexed(setting how, const char *source, const gv_arg *args, size_t count, bool has_bad_index);

/* The call gave `status`. Exactly one of it and the next wait must give GV_ERR_INDEX, with both phrases. */
void expect_one_bad_index(gv_status status, const char *phrase, const char *other_phrase);

/* A random index outside an axis of that length. The dtype must be able to hold one. */
long double wild_index(gv_dtype dtype, size_t length);

/* The position that an index stands for, or -1. */
ptrdiff_t position_for(long double index, size_t length, bool counts_from_end);

/* A shape as (before, length, after), around one axis. */
typedef struct {
    size_t before, length, after;
} around;
around around_axis(shape of, int axis);

/* With that axis replaced by all the axes of `inner`. */
shape with_axes(shape of, int axis, shape inner);

/* The vector's guards must be whole, and it must hold `want`. Signs of zero count, and NaN matches NaN. */
void expect_contents(const guarded *vector, const void *want, setting how, const char *source);

#endif
