#include "api/shaped_call.h"

#include <stdlib.h>

#include "backend/call.h"
#include "backend/shapes.h"
#include "base/float_mode.h"
#include "language/diagnostics.h"
#include "runtime/vector.h"

static gv_status work_out_scalars(gvi_shaped_call *shaped, const char *text) {
    gvi_call *call = &shaped->call;
    size_t bytes = call->program->host_code_length * sizeof(gvi_value);
    gvi_value *scalars =
        bytes <= sizeof shaped->few_scalars ? shaped->few_scalars : (shaped->many_scalars = malloc(bytes));
    if (!scalars) return gvi_out_of_host_memory(bytes, "scalars");
    call->scalars = scalars;
    gvi_float_mode callers = gvi_enter_float_mode();
    gv_status status = gvi_work_out_scalars(scalars, call);
    gvi_leave_float_mode(callers);
    if (status != GV_OK && call->faulty_instruction) gvi_point_at(text, call->faulty_instruction->source);
    return status;
}

gv_dtype gvi_dtype_of_new(const gvi_program *program, unsigned number) {
    const gvi_place place = program->variables[number];
    return place.imaginary ? gvi_complex_dtype(place.dtype) : place.dtype;
}

gvi_layout gvi_shape_of_new(const gvi_call *call, unsigned number) {
    const gvi_program *program = call->program;
    return gvi_evaluate_shape(program, call->scalars, program->variables[number].layout,
                              program->ranks[number]);
}

/* The imaginary part of a new vector is a variable that the arguments lack. */
static gv_status add_imaginary_part(gvi_shaped_call *shaped, gvi_arguments *sorted, unsigned number) {
    const unsigned imaginary = sorted->variable_count;
    if (imaginary + sorted->alias_count == GVI_MAX_VARIABLES) return gvi_refuse_more_parts();
    if (sorted->alias_count) sorted->bound[imaginary + sorted->alias_count] = sorted->bound[imaginary];
    sorted->bound[sorted->variable_count++] = sorted->bound[number];
    shaped->layouts[number] = shaped->layouts[imaginary] = gvi_layout_of_parts(shaped->layouts[number]);
    return GV_OK;
}

gv_status gvi_start_shaped_call(gvi_shaped_call *shaped, gvi_program *program, gvi_arguments *sorted) {
    const gvi_source *source = &sorted->source;
    shaped->many_scalars = shaped->domains = NULL;
    shaped->call = (gvi_call){program, source->length, .layouts = shaped->layouts,
                              .arguments = sorted->scalars, .budget = source->budget};
    gvi_list_layouts(shaped->layouts, sorted->bound, sorted->variable_count);
    GVI_TRY(work_out_scalars(shaped, source->text));
    for (unsigned i = 0; i < source->binding_count && !shaped->call.faulty_instruction; i++) {
        unsigned number = source->bindings[i].number;
        if (source->bindings[i].kind != GVI_BINDS_NEW) continue;
        shaped->layouts[number] = gvi_shape_of_new(&shaped->call, number);
        GVI_TRY(gvi_check_shape(gvi_dtype_of_new(program, number), &shaped->layouts[number]));
        if (program->variables[number].imaginary) GVI_TRY(add_imaginary_part(shaped, sorted, number));
    }
    return GV_OK;
}

void gvi_end_shaped_call(gvi_shaped_call *shaped) {
    free(shaped->many_scalars);
    free(shaped->domains);
}

gv_status gvi_add_domains(gvi_shaped_call *shaped) {
    size_t bytes = gvi_domain_bytes(shaped->call.program);
    if (!(shaped->domains = malloc(bytes + 1))) return gvi_out_of_host_memory(bytes, "a call's shapes");
    gvi_find_domains(&shaped->call, shaped->domains);
    return GV_OK;
}

gv_status gvi_make_new_vectors(const gvi_shaped_call *shaped, gvi_arguments *sorted, gv_stream *stream) {
    for (unsigned i = 0; i < sorted->source.binding_count; i++) {
        unsigned number = sorted->bindings[i].number;
        gv_vec *made;
        if (sorted->bindings[i].kind != GVI_BINDS_NEW) continue;
        const gvi_program *program = shaped->call.program;
        const gvi_layout shape = gvi_shape_of_new(&shaped->call, number);
        GVI_TRY(gvi_create_users_vector(&made, stream, gvi_dtype_of_new(program, number), &shape));
        gvi_bind_vector(sorted, (gvi_bound){made, sorted->bound[number].name}, number,
                        program->variables[number].imaginary);
    }
    return GV_OK;
}

void gvi_deliver_new_vectors(const gvi_arguments *sorted, gv_status status) {
    for (unsigned i = 0; i < sorted->source.binding_count; i++) {
        unsigned number = sorted->bindings[i].number;
        if (sorted->bindings[i].kind != GVI_BINDS_NEW) continue;
        gv_vec *made = (gv_vec *)sorted->wholes[number];
        if (gvi_has_run(status))
            *(gv_vec **)sorted->outputs[number].as.ptr = made;
        else
            gvi_vec_free(made);
    }
}
