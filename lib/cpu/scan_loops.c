/* Scans, in the order of scalar/scan.h. */
#include <string.h>

#include "cpu/loops.h"

#include "scalar/ops.h"

enum { RUNS = GVI_SCAN_LINE / GVI_SCAN_RUN, FEW_RUNS = 8, LEVELS = 5 };
_Static_assert(RUNS == 1 << LEVELS && GVI_SCAN_RUN == 4, "the loops are written for these");

/* Across rows, each of these is a line of the state. BRANCHES starts one for each level of the tree. */
enum { SEGMENTS, LINES, BEFORE_RUN, OWN_RUN, BRANCHES };
_Static_assert(BRANCHES + LEVELS == GVI_SCAN_STATE_LINES, "the state needs room for these");

GVI_INLINE gvi_f64 combine(bool multiplies, gvi_f64 a, gvi_f64 b) {
    return multiplies ? a * b : a + b;
}

GVI_INLINE gvi_f64 identity_of(bool multiplies) {
    return multiplies ? 1 : -0.0;
}

GVI_INLINE gvi_f64 read_float(const void *in, size_t size, size_t i) {
    return size == sizeof(gvi_f32) ? (gvi_f64)((const gvi_f32 *)in)[i] : ((const gvi_f64 *)in)[i];
}

GVI_INLINE void write_float(void *out, size_t size, size_t i, gvi_f64 value) {
    if (size == sizeof(gvi_f32))
        ((gvi_f32 *)out)[i] = (gvi_f32)value;
    else
        ((gvi_f64 *)out)[i] = value;
}

/* Scans the first 2^k runs of a line, and gives their total. */
GVI_INLINE gvi_f64 scan_line(void *out, const void *in, size_t size, bool multiplies, gvi_f64 earlier,
                             size_t runs) {
    gvi_f64 own[GVI_SCAN_RUN][RUNS], branches[RUNS], before[RUNS];
    for (size_t run = 0; run < runs; run++) {
        gvi_f64 sum = own[0][run] = read_float(in, size, 4 * run);
        GVI_UNROLL
        for (size_t i = 1; i < 4; i++)
            own[i][run] = sum = combine(multiplies, sum, read_float(in, size, 4 * run + i));
    }
    GVI_UNROLL
    for (size_t run = 0; run < runs; run++)
        branches[run] = own[3][run], before[run] = identity_of(multiplies);
    GVI_UNROLL
    for (size_t gap = 1; gap < runs; gap *= 2) {
        GVI_UNROLL
        for (size_t run = 0; run < runs; run++)
            if (run & gap) before[run] = combine(multiplies, branches[run & ~(2 * gap - 1)], before[run]);
        GVI_UNROLL
        for (size_t run = 0; run < runs; run++)
            if (run % (2 * gap) == gap)
                branches[run - gap] = combine(multiplies, branches[run - gap], branches[run]);
    }
    for (size_t run = 0; run < runs; run++) {
        gvi_f64 start = combine(multiplies, earlier, before[run]);
        GVI_UNROLL
        for (size_t i = 0; i < 4; i++)
            write_float(out, size, 4 * run + i, combine(multiplies, start, own[i][run]));
    }
    return branches[0];
}

GVI_INLINE void floats_along(char *out, const char *in, size_t size, bool multiplies, gvi_scan_state *state,
                             size_t first, size_t count) {
    gvi_f64 padded[GVI_SCAN_LINE], segments = state->segments.f64, lines = state->lines.f64;
    for (size_t done = 0; done < count; done += GVI_SCAN_LINE) {
        const size_t left = count - done, runs = left <= 4 * (size_t)FEW_RUNS ? FEW_RUNS : RUNS;
        const gvi_f64 earlier = combine(multiplies, segments, lines);
        if (left < GVI_SCAN_LINE) { /* the row ends here, so the state no longer matters */
            for (size_t i = 0; i < 4 * runs; i++) padded[i] = 0;
            for (size_t i = 0; i < left; i++) padded[i] = read_float(in, size, done + i);
            if (runs == FEW_RUNS)
                scan_line(padded, padded, sizeof *padded, multiplies, earlier, FEW_RUNS);
            else
                scan_line(padded, padded, sizeof *padded, multiplies, earlier, RUNS);
            for (size_t i = 0; i < left; i++) write_float(out, size, done + i, padded[i]);
            break;
        }
        lines = combine(multiplies, lines,
                        scan_line(out + done * size, in + done * size, size, multiplies, earlier, RUNS));
        if ((first + done + GVI_SCAN_LINE) % GVI_SCAN_SEGMENT != 0) continue;
        segments = combine(multiplies, segments, lines);
        lines = identity_of(multiplies);
    }
    *state = (gvi_scan_state){{.f64 = segments}, {.f64 = lines}};
}

static void fill(gvi_f64 *line, gvi_f64 value, size_t width) {
    for (size_t lane = 0; lane < width; lane++) line[lane] = value;
}

GVI_INLINE void combine_lines(bool multiplies, gvi_f64 *out, const gvi_f64 *a, const gvi_f64 *b,
                              size_t width) {
    GVI_EACH_LANE
    for (size_t lane = 0; lane < width; lane++) out[lane] = combine(multiplies, a[lane], b[lane]);
}

/* Takes in the run that has just ended, and works out what lies before the one that `element` starts. */
GVI_INLINE void start_run(gvi_f64 *state, bool multiplies, size_t element, size_t width) {
    gvi_f64 *segments = state + SEGMENTS * width, *lines = state + LINES * width,
            *before = state + BEFORE_RUN * width, *ended = state + OWN_RUN * width,
            *branches = state + BRANCHES * width;
    const size_t run = element / GVI_SCAN_RUN % RUNS, level = (size_t)__builtin_ctzll(run | RUNS);
    if (element == 0) {
        fill(state, identity_of(multiplies), OWN_RUN * width);
        return;
    }
    for (size_t below = 0; below < level; below++)
        combine_lines(multiplies, ended, branches + below * width, ended, width);
    if (run == 0) {
        combine_lines(multiplies, lines, lines, ended, width);
        if (element % GVI_SCAN_SEGMENT == 0) {
            combine_lines(multiplies, segments, segments, lines, width);
            fill(lines, identity_of(multiplies), width);
        }
        combine_lines(multiplies, before, segments, lines, width);
        return;
    }
    memcpy(branches + level * width, ended, width * sizeof *ended);
    for (size_t above = level + 1; above < LEVELS; above++)
        if (run >> above & 1) combine_lines(multiplies, ended, branches + above * width, ended, width);
    GVI_EACH_LANE
    for (size_t lane = 0; lane < width; lane++)
        before[lane] = combine(multiplies, combine(multiplies, segments[lane], lines[lane]), ended[lane]);
}

GVI_INLINE void floats_across(void *out, const void *in, size_t size, bool multiplies, gvi_f64 *state,
                              size_t element, size_t width) {
    gvi_f64 *before = state + BEFORE_RUN * width, *own = state + OWN_RUN * width;
    if (element % GVI_SCAN_RUN == 0) {
        start_run(state, multiplies, element, width);
        fill(own, identity_of(multiplies), width);
    }
    GVI_EACH_LANE
    for (size_t lane = 0; lane < width; lane++) {
        own[lane] = combine(multiplies, own[lane], read_float(in, size, lane));
        write_float(out, size, lane, combine(multiplies, before[lane], own[lane]));
    }
}

#define DEFINE_ORDERED(name, type, multiplies)                                                               \
    static void name##_along_##type(void *out, const void *in, gvi_scan_state *state, size_t first,          \
                                    size_t count) {                                                          \
        floats_along(out, in, sizeof(gvi_##type), multiplies, state, first, count);                          \
    }                                                                                                        \
    static void name##_across_##type(void *out, const void *in, void *state, size_t element, size_t width) { \
        floats_across(out, in, sizeof(gvi_##type), multiplies, state, element, width);                       \
    }                                                                                                        \
    static gvi_value name##_combine_##type(gvi_value a, gvi_value b) {                                       \
        return (gvi_value){.f64 = combine(multiplies, a.f64, b.f64)};                                        \
    }                                                                                                        \
    static gvi_value name##_identity_##type(void) {                                                          \
        return (gvi_value){.f64 = identity_of(multiplies)};                                                  \
    }

/* For results that no order could change. */
#define DEFINE_EXACT(name, type, wide, op, identity)                                                         \
    static void name##_along_##type(void *out, const void *in, gvi_scan_state *state, size_t first,          \
                                    size_t count) {                                                          \
        gvi_##wide total = state->segments.wide;                                                             \
        (void)first;                                                                                         \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++)((gvi_##wide *)out)[i] = total =           \
            gvi_##op##_##wide(total, (gvi_##wide)((const gvi_##type *)in)[i]);                               \
        state->segments.wide = total;                                                                        \
    }                                                                                                        \
    static void name##_across_##type(void *out, const void *in, void *state, size_t element, size_t width) { \
        gvi_##wide *totals = state;                                                                          \
        for (size_t lane = 0; element == 0 && lane < width; lane++) totals[lane] = identity;                 \
        GVI_EACH_LANE                                                                                        \
        for (size_t lane = 0; lane < width; lane++)                                                          \
            ((gvi_##wide *)out)[lane] = totals[lane] =                                                       \
                gvi_##op##_##wide(totals[lane], (gvi_##wide)((const gvi_##type *)in)[lane]);                 \
    }                                                                                                        \
    static gvi_value name##_combine_##type(gvi_value a, gvi_value b) {                                       \
        return (gvi_value){.wide = gvi_##op##_##wide(a.wide, b.wide)};                                       \
    }                                                                                                        \
    static gvi_value name##_identity_##type(void) {                                                          \
        return (gvi_value){.wide = (identity)};                                                              \
    }

#define DEFINE_EXTREMES(type, least, greatest)       \
    DEFINE_EXACT(min, type, type, minimum, greatest) \
    DEFINE_EXACT(max, type, type, maximum, least)
#define DEFINE_FLOAT(type)           \
    DEFINE_ORDERED(sum, type, false) \
    DEFINE_ORDERED(prod, type, true) \
    DEFINE_EXTREMES(type, -(gvi_##type)INFINITY, (gvi_##type)INFINITY)
#define DEFINE_INTEGER(type, least, greatest) \
    DEFINE_EXACT(sum, type, u64, add, 0)      \
    DEFINE_EXACT(prod, type, u64, mul, 1)     \
    DEFINE_EXTREMES(type, least, greatest)

DEFINE_FLOAT(f32)
DEFINE_FLOAT(f64)
DEFINE_INTEGER(i32, INT32_MIN, INT32_MAX)
DEFINE_INTEGER(u32, 0, UINT32_MAX)
DEFINE_INTEGER(i64, INT64_MIN, INT64_MAX)
DEFINE_INTEGER(u64, 0, UINT64_MAX)

#define ADD_SCAN(mode, name, type, dtype)                                                             \
    loops->scan[GVI_SCAN_##mode][dtype] = (gvi_scan_loops){name##_along_##type, name##_across_##type, \
                                                           name##_combine_##type, name##_identity_##type()};
#define ADD_SCANS(type, dtype)        \
    ADD_SCAN(SUM, sum, type, dtype)   \
    ADD_SCAN(COUNT, sum, type, dtype) \
    ADD_SCAN(PROD, prod, type, dtype) \
    ADD_SCAN(MIN, min, type, dtype)   \
    ADD_SCAN(MAX, max, type, dtype)

void GVI_JOIN(gvi_add_scan_loops_, GVI_ISA)(gvi_loops *loops) {
    ADD_SCANS(f32, GV_F32)
    ADD_SCANS(f64, GV_F64)
    ADD_SCANS(i32, GV_I32)
    ADD_SCANS(u32, GV_U32)
    ADD_SCANS(i64, GV_I64)
    ADD_SCANS(u64, GV_U64)
}
