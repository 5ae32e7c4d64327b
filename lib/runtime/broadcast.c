#include "runtime/broadcast.h"

void gvi_broadcast_call(gvi_call *call, const gvi_bound *bound, gvi_operand *operands, gvi_layout *layouts) {
    unsigned count = call->program->variable_count;
    gvi_layout shape = {0};
    uint64_t needed = 0;
    for (unsigned i = 0; i < count; i++)
        if (bound[i].vec) gvi_broadcast_shapes(&shape, &bound[i].vec->view.layout);
    for (unsigned i = 0; i < count; i++) {
        layouts[i].rank = 0;
        if (!bound[i].vec) continue;
        const gvi_view *own = &bound[i].vec->view;
        operands[i] = own->operand;
        if (own->length <= 1 || call->length == 0) continue;
        gvi_layout layout = own->layout;
        gvi_broadcast_to(&layout, &shape);
        gvi_view wide = gvi_make_view(own->operand.data, own->dtype, &layout);
        operands[i] = wide.operand;
        if (wide.needs_layout) layouts[i] = layout;
        needed |= (uint64_t)wide.needs_layout << i;
    }
    if (needed) gvi_collapse_axes(layouts, needed);
    call->layouts = needed ? layouts : NULL;
}
