/* gv_eval and gv_prepare: find or compile the program, check it against the vectors, and run it. */
#include "api/checks.h"
#include "api/shaped_call.h"
#include "backend/call.h"
#include "base/hash.h"
#include "ir/named_programs.h"
#include "language/diagnostics.h"
#include "runtime/program_cache.h"
#include "runtime/stream.h"
#include "runtime/sync.h"

static gv_status check_overlaps(const gvi_program *program, const gvi_bound *bound) {
    for (unsigned i = 0; i < program->variable_count; i++) {
        if (!program->variables[i].written || !bound[i].vec) continue;
        for (unsigned j = 0; j < program->variable_count; j++) {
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
    for (unsigned i = sorted->variable_count, outputs = 0; i-- > 0;) {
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

static gv_status run(gv_stream *stream, gvi_call *call, const gvi_arguments *sorted) {
    gvi_value results[GVI_MAX_VARIABLES];
    gvi_program *conversions[GVI_MAX_VARIABLES];
    bool has_results = false;
    for (unsigned i = 0; i < sorted->variable_count; i++) {
        conversions[i] = NULL;
        if (sorted->bound[i].vec) continue;
        has_results = true;
        GVI_TRY(gvi_copy_program(&conversions[i], (gv_dtype)sorted->outputs[i].dtype,
                                 call->program->variables[i].dtype));
    }
    if (has_results) call->results = results;
    gv_status status =
        gvi_submit_with_aliases(stream, call, sorted->bound, sorted->alias_count, GVI_MAY_BE_HELD);
    bool has_waited = call->results || call->on_host;
    call->results = NULL;
    if (call->faulty_instruction) gvi_point_at(sorted->source.text, call->faulty_instruction->source);
    for (unsigned i = 0; i < sorted->variable_count && gvi_has_run(status); i++)
        if (conversions[i]) GVI_TRY(deliver(conversions[i], sorted->outputs[i].as.ptr, &results[i]));
    return status == GV_OK && has_waited ? gvi_report_bad_index(stream) : status;
}

static gv_status check_vectors(gv_stream **stream, const gvi_program *program, const gvi_arguments *sorted) {
    GVI_TRY(check_overlaps(program, sorted->bound));
    return choose_stream(stream, program, sorted);
}

static gv_status evaluate_flat(gvi_program *program, const gvi_arguments *sorted, bool runs) {
    gv_stream *stream;
    gvi_call call = {program, sorted->source.length, .arguments = sorted->scalars};
    GVI_TRY(check_vectors(&stream, program, sorted));
    return runs ? run(stream, &call, sorted) : stream->queue->backend->prepare(stream->queue, &call);
}

static gv_status evaluate_shaped(gvi_shaped_call *shaped, gvi_arguments *sorted, bool runs) {
    gv_stream *stream;
    GVI_TRY(check_vectors(&stream, shaped->call.program, sorted));
    if (!runs) {
        GVI_TRY(gvi_add_domains(shaped));
        return stream->queue->backend->prepare(stream->queue, &shaped->call);
    }
    gv_status status = gvi_make_new_vectors(shaped, sorted, stream);
    if (status == GV_OK) status = run(stream, &shaped->call, sorted);
    gvi_deliver_new_vectors(sorted, status);
    return status;
}

/* A source is first typed with no limit on a launch, so that only calls with loops need come here. */
GVI_RARE static gv_status set_budget(const gvi_program *program, gvi_arguments *sorted) {
    gv_stream *stream;
    gvi_reporter reporter;
    bool on_host = false;
    GVI_TRY(choose_stream(&stream, program, sorted));
    for (unsigned i = 0; i < sorted->variable_count; i++)
        on_host |= sorted->bound[i].vec && sorted->bound[i].vec->on_host;
    stream->queue->backend->set_budget(stream->queue, on_host, gvi_progress_of(stream, &reporter),
                                       sorted->source.budget);
    return GV_OK;
}

/* A guard that fails changes the source's key, so that it names a program for calls which fail there. */
__attribute__((noinline)) static gv_status try_shaped(gvi_program *program, gvi_arguments *sorted, bool runs,
                                                      bool *serves) {
    gvi_shaped_call shaped;
    if (program->has_loops) GVI_TRY(set_budget(program, sorted));
    gv_status status = gvi_start_shaped_call(&shaped, program, sorted);
    const gvi_host_instruction *guard = (const gvi_host_instruction *)shaped.call.faulty_instruction;
    *serves = status != GV_OK || !guard;
    if (!*serves)
        sorted->source.failed_guards =
            gvi_mix(sorted->source.failed_guards + 1, (uint64_t)(guard - program->host_code));
    else if (status == GV_OK)
        status = evaluate_shaped(&shaped, sorted, runs);
    gvi_end_shaped_call(&shaped);
    return status;
}

static gv_status evaluate(const char *source, const gv_arg *args, size_t count, bool runs) {
    gvi_arguments sorted;
    gv_status status = gvi_sort_arguments(&sorted, source, args, count);
    for (bool serves = false; status == GV_OK && !serves;) {
        gvi_program *program;
        gvi_cache_pin *pin;
        if ((status = gvi_find_program(&program, &pin, &sorted.source)) != GV_OK) break;
        serves = !program->has_shapes;
        status = serves ? evaluate_flat(program, &sorted, runs) : try_shaped(program, &sorted, runs, &serves);
        gvi_return_program(program, pin);
    }
    if (!gvi_has_run(status) || !runs) gvi_clear_new_vectors(args, count);
    return status;
}

gv_status gv_eval(const char *source, const gv_arg *args, size_t count) {
    return GVI_TRACED_AS(source ? source : __func__, evaluate(source, args, count, true));
}

gv_status gv_prepare(const char *source, const gv_arg *args, size_t count) {
    return GVI_TRACED(evaluate(source, args, count, false));
}
