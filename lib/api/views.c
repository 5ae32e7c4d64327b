/* The public functions that make views. */
#include "api/checks.h"
#include "runtime/vector.h"

static gv_status begin(gv_vec **view, const gv_vec *vec) {
    GVI_TRY(gvi_require(view, "view"));
    *view = NULL;
    return gvi_require(vec, "vec");
}

/* An empty view stays at the start, where its address is sure to be valid. */
static gv_status make(gv_vec **view, const gv_vec *vec, ptrdiff_t offset, const gvi_layout *layout) {
    char *data = vec->view.operand.data;
    if (gvi_count_elements(layout) > 0) data += offset * (ptrdiff_t)gvi_size_of(vec->view.dtype);
    return gvi_vec_view(view, vec, gvi_make_view(data, vec->view.dtype, layout));
}

static gv_status read_axis(int *axis, const gvi_layout *layout, const char *name) {
    if (*axis < -layout->rank || *axis >= layout->rank)
        return gvi_fail(GV_ERR_INVALID, "%s is %d, but vec has shape %s, with %d ax%s", name, *axis,
                        gvi_format_shape(layout).text, layout->rank, layout->rank == 1 ? "is" : "es");
    if (*axis < 0) *axis += layout->rank;
    return GV_OK;
}

static gv_status require_step(ptrdiff_t step) {
    return step ? GV_OK
                : gvi_fail(GV_ERR_INVALID,
                           "step is 0; to repeat a value, pass a vector of length 1 as an input");
}

/* Written as a division, so that no start, count or step can wrap. */
static bool slice_fits(size_t length, size_t start, size_t n, ptrdiff_t step) {
    if (n == 0) return start <= length;
    if (start >= length) return false;
    return n - 1 <= (step > 0 ? (length - 1 - start) / (size_t)step : start / (0 - (size_t)step));
}

static gv_status make_slice(gv_vec **view, const gv_vec *vec, gvi_layout layout, int axis, size_t start,
                            size_t n, ptrdiff_t step) {
    ptrdiff_t offset = n > 0 ? (ptrdiff_t)start * layout.steps[axis] : 0;
    layout.shape[axis] = n;
    if (n > 1) layout.steps[axis] *= step;
    return make(view, vec, offset, &layout);
}

static gv_status slice(gv_vec **view, gv_vec *vec, size_t start, size_t n, ptrdiff_t step) {
    GVI_TRY(begin(view, vec));
    GVI_TRY(require_step(step));
    if (vec->view.needs_layout)
        return gvi_fail(GV_ERR_UNSUPPORTED,
                        "vec has shape %s, and no one step leads through its elements; use gv_vec_slice_axis",
                        gvi_format_shape(&vec->view.layout).text);
    if (!slice_fits(vec->view.length, start, n, step))
        return gvi_fail(GV_ERR_LENGTH,
                        "start = %zu, n = %zu and step = %td reach outside vec, which has %zu elements",
                        start, n, step, vec->view.length);
    return make_slice(view, vec, gvi_part_of(vec, 0, vec->view.length).view.layout, 0, start, n, step);
}

gv_status gv_vec_slice(gv_vec **view, gv_vec *vec, size_t start, size_t n, ptrdiff_t step) {
    return gvi_finish(__func__, slice(view, vec, start, n, step));
}

static gv_status slice_axis(gv_vec **view, gv_vec *vec, int axis, size_t start, size_t n, ptrdiff_t step) {
    GVI_TRY(begin(view, vec));
    const gvi_layout *layout = &vec->view.layout;
    GVI_TRY(read_axis(&axis, layout, "axis"));
    GVI_TRY(require_step(step));
    if (!slice_fits(layout->shape[axis], start, n, step))
        return gvi_fail(
            GV_ERR_LENGTH,
            "start = %zu, n = %zu and step = %td reach outside axis %d of vec, which has shape %s", start, n,
            step, axis, gvi_format_shape(layout).text);
    return make_slice(view, vec, *layout, axis, start, n, step);
}

gv_status gv_vec_slice_axis(gv_vec **view, gv_vec *vec, int axis, size_t start, size_t n, ptrdiff_t step) {
    return gvi_finish(__func__, slice_axis(view, vec, axis, start, n, step));
}

static gv_status select_position(gv_vec **view, gv_vec *vec, int axis, size_t index) {
    GVI_TRY(begin(view, vec));
    gvi_layout layout = vec->view.layout;
    GVI_TRY(read_axis(&axis, &layout, "axis"));
    if (index >= layout.shape[axis])
        return gvi_fail(GV_ERR_LENGTH, "index is %zu, which is outside axis %d of vec, with shape %s", index,
                        axis, gvi_format_shape(&layout).text);
    ptrdiff_t offset = (ptrdiff_t)index * layout.steps[axis];
    for (layout.rank--; axis < layout.rank; axis++) {
        layout.shape[axis] = layout.shape[axis + 1];
        layout.steps[axis] = layout.steps[axis + 1];
    }
    return make(view, vec, offset, &layout);
}

gv_status gv_vec_select(gv_vec **view, gv_vec *vec, int axis, size_t index) {
    return gvi_finish(__func__, select_position(view, vec, axis, index));
}

static gv_status permute(gv_vec **view, gv_vec *vec, const int *axes) {
    GVI_TRY(begin(view, vec));
    const gvi_layout *old = &vec->view.layout;
    gvi_layout layout = {.rank = old->rank};
    unsigned taken = 0;
    for (int i = 0; i < layout.rank; i++) {
        int axis = axes ? axes[i] : layout.rank - 1 - i;
        GVI_TRY(read_axis(&axis, old, "one of the axes"));
        if (taken >> axis & 1)
            return gvi_fail(GV_ERR_INVALID, "axes names axis %d twice; vec has shape %s", axis,
                            gvi_format_shape(old).text);
        taken |= 1U << axis;
        layout.shape[i] = old->shape[axis];
        layout.steps[i] = old->steps[axis];
    }
    return make(view, vec, 0, &layout);
}

gv_status gv_vec_permute(gv_vec **view, gv_vec *vec, const int *axes) {
    return gvi_finish(__func__, permute(view, vec, axes));
}

static gv_status reshape(gv_vec **view, gv_vec *vec, int rank, const size_t *shape) {
    gvi_layout layout;
    GVI_TRY(begin(view, vec));
    GVI_TRY(gvi_read_shape(&layout, vec->view.dtype, rank, shape));
    if (gvi_count_elements(&layout) != vec->view.length)
        return gvi_fail(GV_ERR_LENGTH, "the shape %s has %zu elements, but vec has shape %s and so %zu",
                        gvi_format_shape(&layout).text, gvi_count_elements(&layout),
                        gvi_format_shape(&vec->view.layout).text, vec->view.length);
    if (!gvi_reshape(&layout, &vec->view.layout))
        return gvi_fail(
            GV_ERR_UNSUPPORTED,
            "no steps give the shape %s to vec, which has shape %s and is not contiguous; use gv_copy first",
            gvi_format_shape(&layout).text, gvi_format_shape(&vec->view.layout).text);
    return make(view, vec, 0, &layout);
}

gv_status gv_vec_reshape(gv_vec **view, gv_vec *vec, int rank, const size_t *shape) {
    return gvi_finish(__func__, reshape(view, vec, rank, shape));
}

static bool stays_within(const gvi_layout *layout, size_t start, size_t length) {
    ptrdiff_t least, greatest;
    if (gvi_count_elements(layout) == 0) return start <= length;
    return start < length && gvi_find_reach(layout, &least, &greatest) && 0 - (size_t)least <= start &&
           (size_t)greatest < length - start;
}

static gv_status make_strided(gv_vec **view, gv_vec *vec, size_t start, int rank, const size_t *shape,
                              const ptrdiff_t *steps) {
    gvi_layout layout;
    GVI_TRY(begin(view, vec));
    GVI_TRY(gvi_read_shape(&layout, vec->view.dtype, rank, shape));
    if (rank > 0) GVI_TRY(gvi_require(steps, "steps"));
    if (!gvi_is_packed(vec))
        return gvi_fail(GV_ERR_INVALID,
                        "vec, of shape %s, is not contiguous; start from the vector that it is a view of",
                        gvi_format_shape(&vec->view.layout).text);
    /* An empty view keeps contiguous steps: nothing bounds the user's, and slicing could overflow them. */
    for (int axis = 0; axis < rank && gvi_count_elements(&layout) > 0; axis++)
        layout.steps[axis] = steps[axis];
    if (!stays_within(&layout, start, vec->view.length))
        return gvi_fail(
            GV_ERR_LENGTH,
            "from start = %zu, the shape %s with those steps reaches outside vec, which has %zu elements",
            start, gvi_format_shape(&layout).text, vec->view.length);
    GVI_TRY(make(view, vec, (ptrdiff_t)start, &layout));
    (*view)->read_only |= gvi_may_repeat(&layout);
    return GV_OK;
}

gv_status gv_vec_strided(gv_vec **view, gv_vec *vec, size_t start, int rank, const size_t *shape,
                         const ptrdiff_t *steps) {
    return gvi_finish(__func__, make_strided(view, vec, start, rank, shape, steps));
}
