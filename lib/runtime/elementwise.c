#include "runtime/elementwise.h"

#include "ir/named_programs.h"
#include "runtime/fusing.h"
#include "runtime/ordering.h"
#include "runtime/stream.h"
#include "runtime/vector.h"

/* Host memory is copied on the host, since the device may have no room for it. `*copy` is for gvi_vec_free,
 * and `*in_its_place` for the call. */
GVI_RARE static gv_status copy_input(gv_vec **copy, gv_vec *in_its_place, const gv_vec *input,
                                     gv_stream *stream) {
    gv_vec source = *input;
    if (input->on_host) GVI_TRY(gvi_lend(&source, input, gvi_host_stream()));
    gvi_call call = {.length = input->view.length};
    GVI_TRY(gvi_copy_program(&call.program, input->view.dtype, input->view.dtype));
    if (input->on_host) stream = source.stream;
    GVI_TRY(gvi_vec_create_shaped(copy, stream, input->view.dtype, &input->view.layout));
    GVI_TRY(gvi_submit(stream, &call, (gvi_bound[]){{*copy, "a copy"}, {&source, "an input"}}, GVI_AT_ONCE));
    *in_its_place = **copy;
    return input->on_host ? gvi_lend(in_its_place, *copy, input->stream) : GV_OK;
}

/* On the CPU one lock covers the copies and the op, so no other thread's call comes between them. */
gv_status gvi_submit_with_copies(gvi_call *call, const gvi_bound *bound, unsigned count,
                                 gvi_submission when) {
    const gv_vec *out = bound[0].vec;
    for (unsigned i = 0; i < count && when == GVI_MAY_BE_HELD; i++) GVI_TRY(gvi_flush(bound[i].vec->stream));
    gvi_footprint footprint;
    gvi_clear_footprint(&footprint);
    for (unsigned i = 0; i < count; i++) gvi_add_vector(&footprint, bound[i].vec, i == 0);
    gvi_range_lock *lock = gvi_lock_footprint(&footprint);
    gv_vec *copies[1 + GVI_MAX_ARITY] = {NULL}, stand_ins[1 + GVI_MAX_ARITY];
    gvi_bound apart[1 + GVI_MAX_ARITY] = {bound[0]};
    gv_status status = GV_OK;
    for (unsigned i = 1; i < count && status == GV_OK; i++) {
        apart[i] = bound[i];
        if (!gvi_partly_overlap(out, bound[i].vec)) continue;
        status = copy_input(&copies[i], &stand_ins[i], bound[i].vec, out->stream);
        apart[i].vec = &stand_ins[i];
    }
    if (status == GV_OK) status = gvi_submit(out->stream, call, apart, GVI_AT_ONCE);
    gvi_unlock_ranges(lock);
    for (unsigned i = 1; i < count; i++) gvi_vec_free(copies[i]);
    return status;
}

gv_status gvi_copy_on_device(const gv_vec *out, const gv_vec *x, gvi_submission when) {
    gvi_call call = {.length = out->view.length};
    GVI_TRY(gvi_copy_program(&call.program, out->view.dtype, x->view.dtype));
    return gvi_submit_elementwise(&call, (gvi_bound[]){{out, "out"}, {x, "x"}}, 2, when);
}

gv_status gvi_copy_range(const gv_vec *vec, size_t start, const gv_vec *packed, bool into_vec) {
    for (size_t done = 0; done < packed->view.length;) {
        gv_vec block = gvi_block_of(vec, start + done, packed->view.length - done),
               other = gvi_packed_like(packed, done, &block.view.layout);
        GVI_TRY(into_vec ? gvi_copy_on_device(&block, &other, GVI_AT_ONCE)
                         : gvi_copy_on_device(&other, &block, GVI_AT_ONCE));
        done += block.view.length;
    }
    return GV_OK;
}
