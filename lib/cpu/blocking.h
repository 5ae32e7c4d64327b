/* How a domain is cut into bands, and those into blocks. A band is the rows that go through a run of passes
 * together; in a pass with no rows it is one block. */
#ifndef GVI_CPU_BLOCKING_H
#define GVI_CPU_BLOCKING_H

#include "base/integers.h"
#include "cpu/block.h"

typedef enum {
    GVI_NO_ROWS,
    GVI_ALONG_ROWS, /* a block's lanes are elements of a row, and each line is another row */
    GVI_ACROSS_ROWS /* each lane is another row, and the lines are elements of those */
} gvi_direction;

typedef struct {
    const gvi_domain *domain;
    gvi_direction direction;
    int lane_axis, line_axis; /* they are the same only where the height is 1 */
    size_t width, height;     /* of a whole block */
    int rank;                 /* of the axes that choose a band, */
    int order[GV_MAX_RANK];   /* which are these, from the one that changes fastest */
    size_t bands, band_length, rows_per_band;
} gvi_blocking;

/* The passes are of one run, and have elements or rows. */
gvi_blocking gvi_choose_blocking(const gvi_call *call, const gvi_pass *first, const gvi_pass *end);

/* These give the first block of a band. */
gvi_rectangle gvi_find_band(const gvi_blocking *blocking, size_t band);
void gvi_next_band(const gvi_blocking *blocking, gvi_rectangle *band);

static inline size_t gvi_rows_in(const gvi_blocking *blocking, const gvi_rectangle *band) {
    return blocking->direction == GVI_ACROSS_ROWS ? band->width : band->height;
}

static inline size_t gvi_round_up(size_t count, size_t unit) {
    return gvi_divide_up(count, unit) * unit;
}

#endif
