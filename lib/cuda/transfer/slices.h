/* Cuts a domain into slices, each a range along every axis, which kernels run as domains of their own. */
#ifndef GVI_CUDA_TRANSFER_SLICES_H
#define GVI_CUDA_TRANSFER_SLICES_H

#include "backend/domain.h"

/* Slices are numbered in logical order, so those that share rows follow one another. */
typedef struct {
    const gvi_domain *domain;
    size_t extents[GV_MAX_RANK]; /* of a whole slice; at least 1 */
    bool scans;                  /* along its rows, which can then only be split between segments */
} gvi_domain_slicing;

typedef struct {
    size_t first[GV_MAX_RANK], shape[GV_MAX_RANK];
} gvi_domain_slice;

size_t gvi_count_slices(const gvi_domain_slicing *slicing);
gvi_domain_slice gvi_slice_at(const gvi_domain_slicing *slicing, size_t number);
size_t gvi_length_of_slice(const gvi_domain_slicing *slicing, size_t number);

/* About half the axis's extent, or all of it if it cannot be cut. A row can only be split if it has one axis,
 * and into 2^k tiles, so that each part is a branch of its reductions' trees. */
size_t gvi_halved_extent(const gvi_domain_slicing *slicing, int axis);

/* The slices that each row is split among. */
size_t gvi_slices_in_row(const gvi_domain_slicing *slicing);

size_t gvi_rows_in_whole_slice(const gvi_domain_slicing *slicing);

/* The elements that an operand has in a slice, each once, in the order that they lie in memory. They are
 * packed in that order. */
gvi_layout gvi_part_in(const gvi_domain_slice *slice, const gvi_layout *operand);

/* The operand's steps over the slice, once it has been packed. */
gvi_layout gvi_packed_in(const gvi_domain_slice *slice, const gvi_layout *operand);

/* The slice as a domain, but for its operands, and then each of those from its steps over the whole. */
gvi_domain gvi_domain_of_slice(const gvi_domain *whole, const gvi_domain_slice *slice);
gvi_access gvi_access_in_slice(const gvi_domain *whole, const gvi_domain_slice *slice,
                               const gvi_layout *operand);

#endif
