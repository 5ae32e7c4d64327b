#include "cuda/transfer/slices.h"

#include <stdlib.h>

#include "scalar/reduction_table.h"
#include "scalar/scan.h"

/* An empty row still gives a result, so an axis of length 0 has one. */
static size_t slices_along(const gvi_domain_slicing *slicing, int axis) {
    size_t length = slicing->domain->shape[axis];
    return length ? (length - 1) / slicing->extents[axis] + 1 : 1;
}

size_t gvi_count_slices(const gvi_domain_slicing *slicing) {
    size_t count = slicing->domain->rows > 0;
    for (int axis = 0; axis < slicing->domain->rank; axis++) count *= slices_along(slicing, axis);
    return count;
}

size_t gvi_slices_in_row(const gvi_domain_slicing *slicing) {
    return slicing->domain->outer_rank > 0 ? slices_along(slicing, slicing->domain->rank - 1) : 1;
}

gvi_domain_slice gvi_slice_at(const gvi_domain_slicing *slicing, size_t number) {
    gvi_domain_slice slice = {{0}, {0}};
    for (int axis = slicing->domain->rank; axis-- > 0; number /= slices_along(slicing, axis)) {
        slice.first[axis] = number % slices_along(slicing, axis) * slicing->extents[axis];
        slice.shape[axis] = GVI_MIN(slicing->extents[axis], slicing->domain->shape[axis] - slice.first[axis]);
    }
    return slice;
}

size_t gvi_length_of_slice(const gvi_domain_slicing *slicing, size_t number) {
    const gvi_domain_slice slice = gvi_slice_at(slicing, number);
    return gvi_domain_of_slice(slicing->domain, &slice).length;
}

size_t gvi_rows_in_whole_slice(const gvi_domain_slicing *slicing) {
    const gvi_domain_slice first = gvi_slice_at(slicing, 0);
    return gvi_domain_of_slice(slicing->domain, &first).rows;
}

size_t gvi_halved_extent(const gvi_domain_slicing *slicing, int axis) {
    const gvi_domain *domain = slicing->domain;
    size_t extent = slicing->extents[axis], least = slicing->scans ? (size_t)GVI_SCAN_SEGMENT : GVI_TILE;
    if (domain->outer_rank == 0 || axis < domain->outer_rank) return extent - extent / 2;
    if (domain->rank > domain->outer_rank + 1 || extent <= least) return extent;
    size_t tiles = (size_t)1 << (63 - __builtin_clzll(extent - 1));
    return tiles > extent - extent / 4 && tiles > least ? tiles / 2 : tiles;
}

/* Lists the axes along which the operand varies in the slice, from the greatest step. Gives their count. */
static int sort_axes(int *axes, const gvi_domain_slice *slice, const gvi_layout *operand) {
    int count = 0;
    for (int axis = 0; axis < operand->rank; axis++) {
        if (operand->steps[axis] == 0 || slice->shape[axis] == 1) continue;
        int place = count++;
        for (; place > 0 && labs(operand->steps[axes[place - 1]]) < labs(operand->steps[axis]); place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return count;
}

gvi_layout gvi_part_in(const gvi_domain_slice *slice, const gvi_layout *operand) {
    int axes[GV_MAX_RANK];
    gvi_layout part = {.rank = sort_axes(axes, slice, operand)};
    for (int i = 0; i < part.rank; i++) {
        part.shape[i] = slice->shape[axes[i]];
        part.steps[i] = operand->steps[axes[i]];
    }
    return part.rank ? gvi_collapsed(part) : (gvi_layout){1, {1}, {1}};
}

gvi_layout gvi_packed_in(const gvi_domain_slice *slice, const gvi_layout *operand) {
    int axes[GV_MAX_RANK];
    gvi_layout packed = {.rank = operand->rank};
    size_t step = 1;
    for (int i = sort_axes(axes, slice, operand); i-- > 0; step *= slice->shape[axes[i]])
        packed.steps[axes[i]] = (ptrdiff_t)step;
    return packed;
}

/* Adds those of the axes that are not 1 long, or else one that is. Gives their count of elements. */
static size_t add_axes(gvi_layout *layout, const gvi_domain_slice *slice, const ptrdiff_t *steps, int first,
                       int end) {
    size_t count = 1;
    for (int axis = first; axis < end; axis++) {
        count *= slice->shape[axis];
        if (slice->shape[axis] == 1 && (axis + 1 < end || count != 1)) continue;
        layout->shape[layout->rank] = slice->shape[axis];
        layout->steps[layout->rank++] = slice->shape[axis] == 1 ? 0 : steps[axis];
    }
    return count;
}

gvi_domain gvi_domain_of_slice(const gvi_domain *whole, const gvi_domain_slice *slice) {
    static const ptrdiff_t no_steps[GV_MAX_RANK];
    gvi_layout layout = {0};
    gvi_domain domain = {.rows = add_axes(&layout, slice, no_steps, 0, whole->outer_rank)};
    domain.outer_rank = layout.rank;
    domain.row_length = add_axes(&layout, slice, no_steps, whole->outer_rank, whole->rank);
    domain.length = domain.rows * domain.row_length;
    domain.rank = layout.rank;
    for (int axis = 0; axis < layout.rank; axis++) domain.shape[axis] = layout.shape[axis];
    return domain;
}

gvi_access gvi_access_in_slice(const gvi_domain *whole, const gvi_domain_slice *slice,
                               const gvi_layout *operand) {
    gvi_access access = {0};
    add_axes(&access.layout, slice, operand->steps, 0, whole->outer_rank);
    add_axes(&access.layout, slice, operand->steps, whole->outer_rank, whole->rank);
    if (gvi_count_elements(&access.layout) <= 1) return access;
    const gvi_layout collapsed = gvi_collapsed(access.layout);
    access.needs_layout = collapsed.rank > 1;
    access.stride = access.needs_layout ? 0 : collapsed.steps[0];
    return access;
}
