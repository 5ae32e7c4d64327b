#include "backend/saved_call.h"

#include <stdlib.h>
#include <string.h>

#include "backend/call.h"
#include "backend/overlap.h"
#include "backend/shapes.h"
#include "base/float_mode.h"
#include "base/tuning.h"

enum { ALIGNMENT = 256 };

/* One block holds the operands, any layouts and domains, the scalars and the temporaries' addresses. */
gv_status gvi_save_call(gvi_call *saved, gvi_call *call) {
    gvi_program *program = call->program;
    size_t operand_bytes = program->variable_count * sizeof(gvi_operand),
           layout_bytes = call->layouts ? program->variable_count * sizeof(gvi_layout) : 0,
           domain_bytes = call->layouts ? gvi_domain_bytes(program) : 0,
           scalar_bytes = program->host_code_length * sizeof(gvi_value),
           bytes = operand_bytes + layout_bytes + domain_bytes + scalar_bytes +
                   (program->temporary_count + 1) * sizeof(void *);
    gvi_operand *operands = malloc(bytes);
    if (!operands) return gvi_out_of_host_memory(bytes, "a recorded call");
    char *layouts = mempcpy(operands, call->operands, operand_bytes), *domains = layouts + layout_bytes;
    gvi_value *scalars = (void *)(domains + domain_bytes);
    if (call->scalars) memcpy(scalars, call->scalars, scalar_bytes);
    gvi_float_mode callers = gvi_enter_float_mode();
    gv_status status = call->scalars ? GV_OK : gvi_work_out_scalars(scalars, call);
    gvi_leave_float_mode(callers);
    if (status != GV_OK) {
        free(operands);
        return status;
    }
    gvi_program_retain(program);
    *saved = (gvi_call){program,
                        call->length,
                        operands,
                        .bad_index = call->bad_index,
                        .scalars = scalars,
                        .temporaries = (void *)(scalars + program->host_code_length)};
    if (!call->layouts) return GV_OK;
    saved->layouts = memcpy(layouts, call->layouts, layout_bytes);
    gvi_find_domains(saved, domains);
    return GV_OK;
}

void gvi_free_saved_call(gvi_call *saved) {
    gvi_program_release(saved->program);
    free((void *)saved->operands);
}

size_t gvi_place_temporaries(gvi_call *saved, char *memory) {
    size_t end = 0;
    for (unsigned i = 0; i < saved->program->temporary_count && end < PTRDIFF_MAX / 2; i++) {
        if (memory) ((void **)saved->temporaries)[i] = memory + end;
        end += (gvi_temporary_bytes(saved, i) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    return end;
}

static bool needs_scratch(const gvi_program *program) {
    return !program || program->pass_count != 1 || program->passes[0].reduction_count > 0;
}

gvi_view gvi_view_of(const gvi_call *saved, unsigned variable) {
    gvi_place place = saved->program->variables[variable];
    gvi_operand operand = saved->operands[variable];
    return saved->layouts ? gvi_make_view(operand.data, place.dtype, &saved->layouts[variable])
                          : gvi_flat_view(operand, operand.stride ? saved->length : 1, place.dtype);
}

static bool conflict(const gvi_call *a, const gvi_call *b) {
    for (unsigned i = 0; i < a->program->variable_count; i++) {
        gvi_view one = gvi_view_of(a, i);
        for (unsigned j = 0; j < b->program->variable_count; j++) {
            if (!a->program->variables[i].written && !b->program->variables[j].written) continue;
            gvi_view other = gvi_view_of(b, j);
            if (gvi_compare_views(&one, &other) != GVI_APART) return true;
        }
    }
    return false;
}

size_t gvi_count_independent(const gvi_call *saved, size_t count) {
    size_t found = 0;
    for (; found < count && found < GVI_MAX_INDEPENDENT && !needs_scratch(saved[found].program); found++)
        for (size_t i = 0; i < found; i++)
            if (conflict(&saved[i], &saved[found])) return found;
    return found;
}
