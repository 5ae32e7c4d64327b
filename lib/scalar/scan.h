/* Running sums and their kin, and the one order in which every backend combines their terms. */
#ifndef GVI_SCALAR_SCAN_H
#define GVI_SCALAR_SCAN_H

/* Sums and products accumulate in f64 or 64-bit integers, and are then converted to the result's type. */
typedef enum {
    GVI_SCAN_SUM,
    GVI_SCAN_COUNT, /* a sum of values that are all 0 or 1 */
    GVI_SCAN_PROD,
    GVI_SCAN_MIN, /* as the op `minimum` */
    GVI_SCAN_MAX
} gvi_scan_mode;

/* A row is cut into segments of 32 lines, a line into 32 runs, and a run into 4 elements. An element's result
 * is
 *
 *   ((earlier segments + its segment's earlier lines) + its line's earlier runs) + its run up to itself
 *
 * Elements, lines and segments are each added from left to right, starting with the identity, which is -0 for
 * a sum. The runs of a line are added in pairs, and those in pairs, and so on, up to the line's total. The
 * runs before one are a few branches of that tree, which are added from the nearest outwards: before run 13
 * they are 0..7 + (8..11 + 12). Only sums and products of floats depend on any of this. */
enum {
    GVI_SCAN_RUN = 4,
    GVI_SCAN_LINE = 32 * GVI_SCAN_RUN,
    GVI_SCAN_LINES = 32,
    GVI_SCAN_SEGMENT = GVI_SCAN_LINES * GVI_SCAN_LINE
};

#endif
