/* A view in the middle of a larger vector, all of whose other elements must stay as they are. */
#ifndef TESTS_GUARDED_H
#define TESTS_GUARDED_H

#include "support.h"

typedef struct {
    int rank;
    size_t lengths[GV_MAX_RANK];
} shape;

size_t count_in(shape of);

typedef struct {
    size_t offset; /* elements past an aligned address */
    ptrdiff_t step;
    home home;
} placement;

typedef struct {
    gv_vec *view, *whole;
    void *values; /* what the view held at first, packed */
    char *image;  /* what the whole held at first */
    shape shape;
    size_t *positions; /* in the whole, of each element in logical order */
    size_t start;
    ptrdiff_t step; /* along the last axis */
} guarded;

/* The view holds `values`, or ordinary random ones if that is NULL. */
guarded new_guarded(gv_dtype dtype, size_t n, placement where, const void *values);
guarded new_guarded_view(gv_dtype dtype, shape wanted, const ptrdiff_t *steps, size_t offset, home where,
                         const void *values);

/* Checks the guards, and gives the view's elements, packed. It reads the whole, not through the view. */
void *guarded_contents(const guarded *vector);

#endif
