#include "cpu/blocking.h"

/* What the operands of the passes make of each axis. */
typedef struct {
    const gvi_domain *domain;
    size_t strides[GV_MAX_RANK]; /* what it costs to have the lanes along it */
    double spread[GV_MAX_RANK];  /* the sum of their steps */
    /* The axis along which an operand that is strided along this one has its least step, or -1. */
    int closer[GV_MAX_RANK];
} survey;

static int closest_axis(const gvi_layout *layout) {
    int closest = -1;
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->steps[axis] && (closest < 0 || labs(layout->steps[axis]) < labs(layout->steps[closest])))
            closest = axis;
    return closest;
}

static void survey_operand(survey *axes, const gvi_layout *layout, bool is_written) {
    int closest = closest_axis(layout);
    for (int axis = 0; axis < layout->rank; axis++) {
        ptrdiff_t step = labs(layout->steps[axis]);
        axes->spread[axis] += (double)step;
        if (step <= 1) continue;
        axes->strides[axis] += (size_t)GVI_MIN(step, GVI_SHORT_LINE) << is_written;
        if (closest != axis) axes->closer[axis] = closest;
    }
}

static survey survey_axes(const gvi_call *call, const gvi_pass *first, const gvi_pass *end) {
    survey axes = {.domain = gvi_domain_of(call, first)};
    for (int axis = 0; axis < GV_MAX_RANK; axis++) axes.closer[axis] = -1;
    for (const gvi_pass *pass = first; pass < end; pass++)
        for (unsigned i = 0; i < pass->operand_count; i++)
            if (pass->operands[i].varies)
                survey_operand(&axes, &gvi_domain_of(call, pass)->operands[i].layout,
                               pass->operands[i].written);
    return axes;
}

/* Of the first `rank` axes: the least strided of those that have `enough` elements, or else the longest. */
static int best_for_lanes(const survey *axes, int rank, size_t enough) {
    int best = 0;
    for (int axis = 1; axis < rank; axis++) {
        size_t length = GVI_MIN(axes->domain->shape[axis], enough),
               best_length = GVI_MIN(axes->domain->shape[best], enough);
        if (length != best_length ? length > best_length : axes->strides[axis] <= axes->strides[best])
            best = axis;
    }
    return best;
}

/* Bands follow one another as they lie in memory. */
static void order_axes(gvi_blocking *blocking, const survey *axes, int rank) {
    blocking->rank = rank;
    for (int axis = 0; axis < rank; axis++) {
        int place = axis;
        for (; place > 0 && axes->spread[blocking->order[place - 1]] >= axes->spread[axis]; place--)
            blocking->order[place] = blocking->order[place - 1];
        blocking->order[place] = axis;
    }
}

/* As many as fit in a block, and where possible whole groups, which loops can take from memory in place. */
static size_t lines_of(size_t width, size_t available) {
    size_t lines = GVI_CPU_BLOCK / width, unit = GVI_GROUP / GVI_MIN(width & -width, GVI_GROUP);
    return available <= lines ? available : lines < unit ? lines : lines / unit * unit;
}

static void block_map(gvi_blocking *blocking, const survey *axes) {
    const gvi_domain *domain = blocking->domain;
    order_axes(blocking, axes, domain->rank);
    int lanes = blocking->lane_axis = best_for_lanes(axes, domain->rank, GVI_SHORT_LINE),
        closer = axes->closer[lanes];
    bool transposes = closer >= 0 && domain->shape[closer] >= GVI_SHORT_LINE;
    size_t least_lines = transposes ? GVI_MIN(domain->shape[closer], GVI_TRANSPOSED_LINES) : 1;
    blocking->line_axis =
        transposes ? closer : blocking->order[domain->rank > 1 && blocking->order[0] == lanes];
    blocking->width = GVI_MIN(domain->shape[lanes], GVI_CPU_BLOCK / least_lines / GVI_GROUP * GVI_GROUP);
    if (blocking->line_axis != lanes)
        blocking->height = lines_of(blocking->width, domain->shape[blocking->line_axis]);
    blocking->band_length = blocking->width * blocking->height;
}

static void block_along_rows(gvi_blocking *blocking) {
    const gvi_domain *domain = blocking->domain;
    blocking->direction = GVI_ALONG_ROWS;
    blocking->lane_axis = domain->rank - 1;
    blocking->line_axis = blocking->order[0];
    blocking->width = GVI_MIN(domain->row_length, GVI_CPU_BLOCK);
    if (domain->rank == domain->outer_rank + 1 && domain->row_length > 0 && domain->row_length <= GVI_TILE)
        blocking->height = lines_of(blocking->width, domain->shape[blocking->line_axis]);
    blocking->rows_per_band = blocking->height;
}

/* The lines of a block are neighbouring columns of a tile, so there are 2^k of them. */
static void block_across_rows(gvi_blocking *blocking, int lanes, bool is_strided) {
    const gvi_domain *domain = blocking->domain;
    size_t cached =
        is_strided ? GVI_SHORT_ROWS_BAND / GVI_MIN(domain->row_length, GVI_SHORT_ROW) : GVI_CPU_BLOCK;
    blocking->direction = GVI_ACROSS_ROWS;
    blocking->lane_axis = lanes;
    blocking->line_axis = domain->rank - 1;
    blocking->width = GVI_MIN(domain->shape[lanes], GVI_MIN(cached / GVI_GROUP * GVI_GROUP, GVI_CPU_BLOCK));
    blocking->rows_per_band = blocking->width;
    if (domain->rank > domain->outer_rank + 1 || blocking->width < domain->shape[lanes]) return;
    while (blocking->height < GVI_MIN(domain->row_length, GVI_TILE_COLUMNS) &&
           2 * blocking->height * blocking->width <= GVI_CPU_BLOCK)
        blocking->height *= 2;
}

static void block_rows(gvi_blocking *blocking, const survey *axes, bool scans) {
    const gvi_domain *domain = blocking->domain;
    order_axes(blocking, axes, domain->outer_rank);
    int last = domain->rank - 1;
    bool is_short = domain->shape[last] < GVI_SHORT_ROW;
    int lanes = best_for_lanes(axes, domain->outer_rank, is_short ? GVI_SHORT_ROW : 2);
    bool is_strided = axes->strides[lanes] >= axes->strides[last];
    if (scans && domain->shape[lanes] < GVI_SHORT_LINE) is_strided = true; /* they take a line at a time */
    if (domain->length > 0 && domain->rows > 1 &&
        (!is_strided || (is_short && domain->shape[lanes] > domain->shape[last])))
        block_across_rows(blocking, lanes, is_strided);
    else
        block_along_rows(blocking);
    blocking->band_length = blocking->rows_per_band * domain->row_length;
}

static size_t extent_of(const gvi_blocking *blocking, int axis) {
    return axis == blocking->lane_axis ? blocking->width : axis == blocking->line_axis ? blocking->height : 1;
}

static size_t bands_along(const gvi_blocking *blocking, int axis) {
    return gvi_divide_up(blocking->domain->shape[axis], extent_of(blocking, axis));
}

gvi_blocking gvi_choose_blocking(const gvi_call *call, const gvi_pass *first, const gvi_pass *end) {
    const survey axes = survey_axes(call, first, end);
    gvi_blocking blocking = {axes.domain, GVI_NO_ROWS, .height = 1, .bands = 1};
    if (gvi_has_rows(first))
        block_rows(&blocking, &axes, first->kind == GVI_PASS_SCAN);
    else
        block_map(&blocking, &axes);
    for (int i = 0; i < blocking.rank; i++) blocking.bands *= bands_along(&blocking, blocking.order[i]);
    return blocking;
}

static void trim_to_domain(const gvi_blocking *blocking, gvi_rectangle *band) {
    const size_t *shape = blocking->domain->shape;
    band->width = blocking->width;
    band->height = GVI_MIN(blocking->height, shape[band->line_axis] - band->position[band->line_axis]);
    if (blocking->direction != GVI_ALONG_ROWS)
        band->width = GVI_MIN(band->width, shape[band->lane_axis] - band->position[band->lane_axis]);
}

gvi_rectangle gvi_find_band(const gvi_blocking *blocking, size_t band) {
    gvi_rectangle found = {
        .lane_axis = blocking->lane_axis, .line_axis = blocking->line_axis, .next_axis = blocking->order[0]};
    for (int i = blocking->rank; i-- > 0;)
        if (bands_along(blocking, blocking->order[i]) > 1) found.next_axis = blocking->order[i];
    found.next = (ptrdiff_t)extent_of(blocking, found.next_axis);
    for (int i = 0; i < blocking->rank && band > 0; i++) {
        int axis = blocking->order[i];
        found.position[axis] = band % bands_along(blocking, axis) * extent_of(blocking, axis);
        band /= bands_along(blocking, axis);
    }
    trim_to_domain(blocking, &found);
    return found;
}

void gvi_next_band(const gvi_blocking *blocking, gvi_rectangle *band) {
    for (int i = 0; i < blocking->rank; i++) {
        int axis = blocking->order[i];
        band->position[axis] += extent_of(blocking, axis);
        if (band->position[axis] < blocking->domain->shape[axis]) break;
        band->position[axis] = 0;
    }
    trim_to_domain(blocking, band);
}
