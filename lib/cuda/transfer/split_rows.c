#include "cuda/transfer/split_rows.h"

#include <math.h>

#include "cuda/transfer/copies.h"
#include "scalar/epilogue.h"

static size_t levels_of(const gvi_domain_slicing *slicing) {
    return (size_t)(64 - __builtin_clzll(gvi_slices_in_row(slicing)));
}

/* Each target orders its rows in its own way, so each has a stack for every row. The results follow those. */
size_t gvi_split_rows_bytes(const gvi_router *router, const gvi_domain_slicing *slicing) {
    size_t targets = 2 * (size_t)router->first->reduction_count;
    return gvi_rows_in_whole_slice(slicing) *
           (targets * levels_of(slicing) * sizeof(gvi_partial) + sizeof(gvi_value));
}

static gv_status write_results(gvi_router *router, unsigned target, const gvi_domain_slice *slice,
                               char *results) {
    const gvi_pass *pass = router->first;
    const gvi_layout *whole = &gvi_domain_of(router->call, pass)->operands[target].layout,
                     part = gvi_part_in(slice, whole);
    size_t size = gvi_size_of(pass->operands[target].dtype), left = gvi_count_elements(&part);
    char *origin = router->routes[target].whole.data + gvi_offset_of(whole, slice->first) * (ptrdiff_t)size;
    if (gvi_is_on_host(router->call, pass->operands[target])) {
        gvi_make_moves(&(gvi_move){{origin, 0}, {results, 1}, left, size, .layout = &part}, 1);
        return GV_OK;
    }
    for (size_t done = 0, count; done < left; done += count) {
        const gvi_cursor cursor = gvi_seek(&part, done);
        count = cursor.step == 1 ? gvi_run_length(&cursor) : 1;
        GVI_TRY(gvi_copy_pageable(router->queue, origin + cursor.offset * (ptrdiff_t)size,
                                  results + done * size, count * size, true));
    }
    return GV_OK;
}

gv_status gvi_add_slice(gvi_router *router, const gvi_pipeline *pipeline, size_t number, const char *slot,
                        void *memory) {
    const gvi_pass *pass = router->first;
    const gvi_domain_slicing *slicing = pipeline->slicing;
    const gvi_domain_slice slice = gvi_slice_at(slicing, number);
    const size_t rows = gvi_domain_of_slice(slicing->domain, &slice).rows, parts = gvi_slices_in_row(slicing),
                 levels = levels_of(slicing), per_target = gvi_rows_in_whole_slice(slicing) * levels;
    char *results = (char *)((gvi_partial *)memory + 2 * per_target * pass->reduction_count);
    for (unsigned i = 0; i < 2 * pass->reduction_count; i++) {
        unsigned target = pass->reductions[i / 2].targets[i % 2];
        if (target == GVI_NONE) continue;
        gvi_epilogue epilogue = gvi_make_epilogue(router->call, pass, i / 2, router->cells, router->results);
        const gvi_partial *partials =
            (const void *)(slot + pipeline->staged[router->routes[target].staged].offset);
        gvi_partial *stacks = (gvi_partial *)memory + i * per_target;
        for (size_t row = 0; row < rows; row++)
            gvi_push_partial(
                epilogue.combiner, stacks + row * levels, number % parts,
                gvi_place_tile(epilogue.combiner, partials[row], slice.first[slicing->domain->rank - 1]));
        if (number % parts + 1 < parts) continue;
        epilogue.forms[1 - i % 2] = GVI_WRITE_NOTHING;
        for (size_t row = 0; row < rows; row++) {
            epilogue.targets[i % 2] = results + row * gvi_size_of(pass->operands[target].dtype);
            gvi_run_epilogue(epilogue.combiner, &epilogue,
                             gvi_collapse_stack(epilogue.combiner, stacks + row * levels, parts));
        }
        GVI_TRY(write_results(router, target, &slice, results));
    }
    return GV_OK;
}
