#include "backend/call.h"

#include <stdlib.h>
#include <string.h>

#include "base/float_mode.h"
#include "base/host_memory.h"
#include "base/integers.h"
#include "ir/convert.h"

static gv_status run_host_code(gvi_value *scalars, gvi_call *call) {
    for (unsigned at = 0; at < call->program->host_code_length; at++) {
        const gvi_host_instruction *host = &call->program->host_code[at];
        const gvi_instruction *instruction = &host->instruction;
        gvi_value args[GVI_MAX_ARITY] = {{0}};
        for (unsigned i = 0; i < instruction->arity; i++) args[i] = scalars[instruction->args[i]];
        switch (instruction->kind) {
        case GVI_CONSTANT: scalars[at] = host->constant; break;
        case GVI_ARGUMENT: scalars[at] = call->arguments[instruction->source]; break;
        case GVI_LENGTH: scalars[at].u64 = call->length; break;
        case GVI_AXIS_LENGTH:
        case GVI_AXIS_STEP:
            scalars[at] = gvi_measure_axis(instruction, &call->layouts[instruction->source]);
            break;
        case GVI_BUDGET: scalars[at].f64 = call->budget[instruction->source]; break;
        case GVI_GUARD:
            if (args[0].i32 == instruction->source) break;
            call->faulty_instruction = instruction;
            return GV_OK;
        case GVI_CHECK_FIT:
            call->faulty_instruction = instruction;
            GVI_TRY(gvi_require_fit(scalars[at] = args[0], instruction->type, instruction->op));
            break;
        default: scalars[at] = gvi_evaluate(instruction->op, instruction->type, args); break;
        }
    }
    call->faulty_instruction = NULL;
    return GV_OK;
}

gvi_epilogue gvi_make_epilogue(const gvi_call *call, const gvi_pass *pass, unsigned number, gvi_value *cells,
                               gvi_value *results) {
    const gvi_pass_reduction *reduction = &pass->reductions[number];
    const gvi_domain *domain = gvi_domain_of(call, pass);
    gvi_epilogue epilogue = {
        .divisor = call->scalars[pass->scalars[reduction->divisor]].f64,
        .count = (double)(pass->kind == GVI_PASS_ROWS ? domain->row_length : gvi_pass_length(call, pass)),
        .reduction = reduction->op,
        .combiner = (gvi_u8)gvi_combiner_of(pass, number),
        .type = reduction->type};
    for (int i = 0; i < 2; i++) {
        if (reduction->targets[i] == GVI_NONE) continue;
        gvi_place place = pass->operands[reduction->targets[i]];
        epilogue.targets[i] = gvi_locate(call, pass, reduction->targets[i], cells, results).data;
        epilogue.forms[i] = place.dtype != reduction->result ? GVI_WRITE_AS_F32
                            : gvi_size_of(place.dtype) == 8  ? GVI_WRITE_8_BYTES
                                                             : GVI_WRITE_4_BYTES;
    }
    return epilogue;
}

GVI_RARE static gv_status check_empty_reductions(const gvi_program *program) {
    for (const gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++) {
        for (unsigned i = 0;
             i < pass->reduction_count && pass->kind == GVI_PASS_MAP && pass->shape == GVI_FLAT; i++) {
            gvi_reduction reduction = pass->reductions[i].op;
            if (reduction >= GVI_REDUCTION_min && reduction <= GVI_REDUCTION_argmax)
                return gvi_fail(GV_ERR_LENGTH, "the length is 0, but %s needs at least one element",
                                gvi_reductions[reduction].name);
        }
    }
    return GV_OK;
}

gv_status gvi_work_out_scalars(gvi_value *scalars, gvi_call *call) {
    if (call->length == 0) GVI_TRY(check_empty_reductions(call->program));
    return run_host_code(scalars, call);
}

size_t gvi_temporary_bytes(const gvi_call *call, unsigned number) {
    size_t size = gvi_size_of(call->program->temporaries[number].dtype),
           length = call->domains ? call->temporary_lengths[number] : call->length;
    return length == 0 ? size : length > PTRDIFF_MAX / size ? PTRDIFF_MAX : length * size;
}

/* Where host vectors set the length, that may be more than the device could hold. */
bool gvi_keeps_temporaries_on_host(const gvi_call *call) {
    for (unsigned i = 0; i < call->program->variable_count; i++)
        if (call->on_host >> i & 1 &&
            (call->layouts ? gvi_count_elements(&call->layouts[i]) != 1 : call->operands[i].stride != 0))
            return true;
    return false;
}

static size_t aligned_bytes(const gvi_call *call, unsigned temporary) {
    enum { ALIGNMENT = 512 }; /* as a block of its own would have */
    return gvi_divide_up(gvi_temporary_bytes(call, temporary), ALIGNMENT) * ALIGNMENT;
}

static gv_status run_in_one_block(gvi_queue *queue, const gvi_call *call, void **temporaries) {
    const unsigned count = call->program->temporary_count;
    size_t bytes = 0;
    for (unsigned i = 0; i < count; i++) bytes = GVI_MIN(bytes + aligned_bytes(call, i), (size_t)PTRDIFF_MAX);
    GVI_TRY(queue->backend->borrow(queue, bytes, temporaries));
    for (unsigned i = 1; i < count; i++)
        temporaries[i] = (char *)temporaries[i - 1] + aligned_bytes(call, i - 1);
    const gv_status status = queue->backend->run(queue, call);
    queue->backend->give_back(queue, *temporaries, bytes);
    return status;
}

static gv_status run_in_own_blocks(gvi_queue *queue, const gvi_call *call, void **temporaries) {
    const unsigned count = call->program->temporary_count;
    bool on_host = gvi_keeps_temporaries_on_host(call);
    gv_status status = GV_OK;
    size_t held = 0;
    for (unsigned i = 0; i < count && status == GV_OK; i++) {
        size_t bytes = gvi_temporary_bytes(call, i);
        status = on_host ? gvi_host_allocate_beside(held, bytes, &temporaries[i])
                         : queue->backend->allocate(queue, bytes, &temporaries[i]);
        held += bytes;
    }
    if (status == GV_OK) status = queue->backend->run(queue, call);
    for (unsigned i = 0; i < count && temporaries[i]; i++) {
        if (on_host)
            free(temporaries[i]);
        else
            queue->backend->release(queue, temporaries[i], gvi_temporary_bytes(call, i));
    }
    return status;
}

__attribute__((noinline)) static gv_status run_with_temporaries(gvi_queue *queue, gvi_call *call) {
    const unsigned count = call->program->temporary_count;
    void **temporaries = calloc(count, sizeof *temporaries);
    if (!temporaries) return gvi_out_of_host_memory(count * sizeof *temporaries, "temporaries");
    call->temporaries = temporaries;
    const gv_status status = queue->backend->borrow && !call->on_host
                                 ? run_in_one_block(queue, call, temporaries)
                                 : run_in_own_blocks(queue, call, temporaries);
    free(temporaries);
    return status;
}

gv_status gvi_run(gvi_queue *queue, gvi_call *call) {
    gvi_value few[128];
    const gvi_value *given = call->scalars;
    size_t bytes = given ? 0 : call->program->host_code_length * sizeof *few;
    gvi_value *scalars = bytes <= sizeof few ? few : malloc(bytes);
    if (!scalars) return gvi_out_of_host_memory(bytes, "scalars");
    gvi_float_mode callers = gvi_enter_float_mode();
    gv_status status = bytes || (call->length == 0 && !given) ? gvi_work_out_scalars(scalars, call) : GV_OK;
    if (!given) call->scalars = scalars;
    if (status == GV_OK)
        status = call->program->temporary_count ? run_with_temporaries(queue, call)
                                                : queue->backend->run(queue, call);
    call->scalars = given;
    gvi_leave_float_mode(callers);
    if (scalars != few) free(scalars);
    return status;
}

void gvi_drain(gvi_queue *queue) {
    char message[GVI_MESSAGE_SIZE];
    memcpy(message, gvi_pending_error(), sizeof message);
    if (queue->backend->sync(queue) != GV_OK) gvi_set_error("%s", message);
}
