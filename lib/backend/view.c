#include "backend/view.h"

gvi_view gvi_make_view(char *data, gv_dtype dtype, const gvi_layout *layout) {
    size_t length = gvi_count_elements(layout);
    gvi_view view = {{data, length == 0}, length, dtype, false, *layout};
    if (length <= 1) return view;
    gvi_layout collapsed = gvi_collapsed(*layout);
    view.needs_layout = collapsed.rank > 1;
    view.operand.stride = view.needs_layout ? 0 : collapsed.steps[0];
    return view;
}

gvi_view gvi_flat_view(gvi_operand operand, size_t length, gv_dtype dtype) {
    ptrdiff_t step = length > 1 ? operand.stride : 1;
    return (gvi_view){{operand.data, length == 1 ? 0 : step}, length, dtype, false, {1, {length}, {step}}};
}

gvi_view gvi_part_view(const gvi_view *view, unsigned part) {
    const gv_dtype dtype = gvi_part_dtype(view->dtype);
    const gvi_layout layout = gvi_layout_of_parts(view->layout);
    return gvi_make_view(view->length ? view->operand.data + part * gvi_size_of(dtype) : view->operand.data,
                         dtype, &layout);
}

uintptr_t gvi_span_of(const gvi_view *view, size_t *bytes) {
    size_t size = gvi_size_of(view->dtype);
    ptrdiff_t least, greatest;
    gvi_find_reach(&view->layout, &least, &greatest);
    *bytes = ((size_t)greatest - (size_t)least + 1) * size;
    return (uintptr_t)view->operand.data + (size_t)least * size;
}
