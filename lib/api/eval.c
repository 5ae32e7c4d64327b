/* gv_eval and gv_prepare: find or compile the program, check it against the vectors, and run it. */
#include "api/arguments.h"
#include "api/checks.h"
#include "backend/call.h"
#include "ir/named_programs.h"
#include "language/diagnostics.h"
#include "runtime/program_cache.h"
#include "runtime/stream.h"

static gv_status check_overlaps(const gvi_program *program, const gvi_bound *bound) {
    for (unsigned i = 0; i < program->variable_count; i++) {
        for (unsigned j = 0; j < program->variable_count && program->variables[i].written && bound[i].vec;
             j++) {
            if (j == i || !bound[j].vec || gvi_compare_vectors(bound[i].vec, bound[j].vec) == GVI_APART)
                continue;
            return gvi_fail(
                GV_ERR_OVERLAP,
                "%s is assigned, and shares memory with %s without being the same view; copy one of them "
                "first, or assign to another vector",
                bound[i].name, bound[j].name);
        }
    }
    return GV_OK;
}

/* That of the first output vector, else of the first input, else the range's. */
static gv_status choose_stream(gv_stream **stream, const gvi_program *program, const gvi_arguments *sorted) {
    const gvi_bound *leader = NULL;
    for (unsigned i = program->variable_count, outputs = 0; i-- > 0;) {
        if (!sorted->bound[i].vec || (outputs && !program->variables[i].written)) continue;
        leader = &sorted->bound[i];
        outputs += program->variables[i].written;
    }
    *stream = leader ? leader->vec->stream : sorted->range ? sorted->range->as.ptr : NULL;
    return leader ? gvi_check_one_device(sorted->bound, sorted->variable_count + sorted->alias_count, leader)
                  : gvi_resolve_stream(stream);
}

/* A result comes back in its compute type, and the CPU backend converts it to the caller's. */
static gv_status deliver(gvi_program *conversion, void *target, gvi_value *value) {
    gvi_operand operands[] = {{target, 0}, {(char *)value, 0}};
    return gvi_run(
        gvi_host_stream()->queue,
        &(gvi_call){.program = conversion, .length = 1, .operands = operands, .report = &(gvi_report){0}});
}

static gv_status run(gv_stream *stream, gvi_program *program, const gvi_arguments *sorted) {
    gvi_value results[GVI_MAX_VARIABLES];
    gvi_program *conversions[GVI_MAX_VARIABLES];
    gvi_call call = {.program = program, .length = sorted->length, .arguments = sorted->scalars};
    for (unsigned i = 0; i < sorted->variable_count; i++) {
        conversions[i] = NULL;
        if (sorted->bound[i].vec) continue;
        call.results = results;
        GVI_TRY(gvi_copy_program(&conversions[i], (gv_dtype)sorted->outputs[i]->dtype,
                                 program->variables[i].dtype));
    }
    gv_status status = gvi_submit_with_aliases(stream, &call, sorted->bound, sorted->alias_count);
    if (call.faulty_instruction) gvi_point_at(sorted->source.text, call.faulty_instruction->source);
    for (unsigned i = 0; i < sorted->variable_count && status == GV_OK; i++)
        if (conversions[i]) status = deliver(conversions[i], sorted->outputs[i]->as.ptr, &results[i]);
    return status;
}

__attribute__((noinline)) static gv_status prepare(gv_stream *stream, gvi_program *program,
                                                   const gvi_arguments *sorted) {
    gvi_layout layouts[GVI_MAX_VARIABLES];
    gvi_call call = gvi_call_without_operands(program, sorted, layouts);
    return stream->queue->backend->prepare(stream->queue, &call);
}

static gv_status evaluate(const char *source, const gv_arg *args, size_t count, bool runs) {
    gvi_arguments sorted;
    gvi_program *program;
    gvi_cache_pin *pin;
    gv_stream *stream;
    GVI_TRY(gvi_sort_arguments(&sorted, source, args, count));
    GVI_TRY(gvi_find_program(&program, &pin, &sorted.source));
    gv_status status = check_overlaps(program, sorted.bound);
    if (status == GV_OK) status = choose_stream(&stream, program, &sorted);
    if (status == GV_OK) status = runs ? run(stream, program, &sorted) : prepare(stream, program, &sorted);
    gvi_return_program(program, pin);
    return status;
}

gv_status gv_eval(const char *source, const gv_arg *args, size_t count) {
    return GVI_TRACED_AS(source ? source : __func__, evaluate(source, args, count, true));
}

gv_status gv_prepare(const char *source, const gv_arg *args, size_t count) {
    return GVI_TRACED(evaluate(source, args, count, false));
}
