/* The elements that one pass runs over in one call, and where each of its operands has them. */
#ifndef GVI_BACKEND_DOMAIN_H
#define GVI_BACKEND_DOMAIN_H

#include "base/layout.h"

/* Offsets and steps are in elements. An operand that is gathered from or scattered to, or is one value, has
 * steps of 0. */
typedef struct {
    ptrdiff_t offset;  /* of its first element, from the start of its variable or temporary */
    ptrdiff_t stride;  /* from each element to the next; 0 if it needs its layout */
    bool needs_layout; /* no one stride does that */
    gvi_layout layout; /* with the domain's shape; a reduction's target has steps of 0 within a row */
} gvi_access;

/* Where a pass has rows, or continues them, the first `outer_rank` axes choose a row and the others an
 * element of it, each in logical order. Otherwise there is one row, and `outer_rank` is 0.
 *
 * Axes are merged as far as all operands allow, those of a whole run of passes together, but never across
 * that divide. So each is at least 2 long, but for a lone axis on its side, which may have a length of 0
 * or 1. */
typedef struct {
    size_t length, rows, row_length;
    int rank, outer_rank;
    size_t shape[GV_MAX_RANK];
    bool needs_layout; /* some operand does */
    bool is_plain; /* none does, and the pass has no rows of its own, coordinate, gather, scatter or check */
    gvi_access *operands; /* as the pass numbers them */
} gvi_domain;

#endif
