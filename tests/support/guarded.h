/* A view in the middle of a larger vector, all of whose other elements must stay as they are. */
#ifndef TESTS_GUARDED_H
#define TESTS_GUARDED_H

#include "support.h"

typedef struct {
    size_t offset; /* elements past an aligned address */
    ptrdiff_t step;
    home home;
} placement;

typedef struct {
    gv_vec *view, *whole;
    void *values; /* what the view held at first, packed */
    char *image;  /* what the whole held at first */
    size_t start;
    ptrdiff_t step;
} guarded;

/* The view holds `values`, or ordinary random ones if that is NULL. */
guarded new_guarded(gv_dtype dtype, size_t n, placement where, const void *values);

/* Checks the guards, and gives the view's elements, packed. It reads the whole, not through the view. */
void *guarded_contents(const guarded *vector);

#endif
