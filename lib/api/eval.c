/* gv_eval and gv_prepare: find or compile the program, check it against the vectors, and run it. */
#include <stdlib.h>
#include <string.h>

#include "api/arguments.h"
#include "backend/call.h"
#include "base/cache.h"
#include "ir/named_programs.h"
#include "language/diagnostics.h"

/* Weights are roughly bytes. A short expression, of up to two passes and 64 instructions, counts as one
 * entry. */
enum {
    CACHE_ENTRIES = 2048,
    WEIGHT_AN_ENTRY = 28 << 10,
    WEIGHT_A_PASS = 8 << 10,
    WEIGHT_AN_INSTRUCTION = 96
};

static void retain_program(void *program) {
    gvi_program_retain(program);
}

static void release_program(void *program) {
    gvi_program_release(program);
}

static gvi_cache cache = {.lock = GVI_LOCK_PROGRAMS,
                          .capacity = (size_t)CACHE_ENTRIES * WEIGHT_AN_ENTRY,
                          .retain = retain_program,
                          .release = release_program};

static size_t weight_of(const gvi_program *program, size_t key_bytes) {
    size_t instructions = program->host_code_length;
    for (unsigned i = 0; i < program->pass_count; i++) instructions += program->passes[i].length;
    size_t weight = key_bytes + gvi_graph_bytes(program->graph->count) +
                    (size_t)program->pass_count * WEIGHT_A_PASS + instructions * WEIGHT_AN_INSTRUCTION;
    return weight < WEIGHT_AN_ENTRY ? WEIGHT_AN_ENTRY : weight;
}

enum { MAX_SIGNATURE_BYTES = 2 + GVI_MAX_VARIABLES * (GVI_LONGEST_NAME + 5) };

/* All that the program depends on. Scalars' values and vectors' addresses and lengths are not part of it. */
static size_t write_key(char *key, const gvi_arguments *sorted) {
    char *end = mempcpy(key, sorted->source.text, sorted->source_bytes + 1);
    *end++ = (char)sorted->source.length;
    for (const gvi_binding *binding = sorted->bindings;
         binding < sorted->bindings + sorted->source.binding_count; binding++) {
        for (const char *name = binding->name; (*end++ = *name++);) {
        }
        memcpy(end, (uint8_t[]){binding->kind, binding->dtype, binding->number, binding->is_const}, 4);
        end += 4;
    }
    return (size_t)(end - key);
}

/* If `*pin` is NULL, the program is a reference of the caller's own. */
static gv_status find_program(gvi_program **program, gvi_cache_pin **pin, const gvi_arguments *sorted) {
    char usual[MAX_SIGNATURE_BYTES + 4096];
    size_t most = MAX_SIGNATURE_BYTES + sorted->source_bytes;
    char *key = most <= sizeof usual ? usual : malloc(most);
    if (!key) return gvi_out_of_host_memory(most, "the source");
    size_t bytes = write_key(key, sorted);
    gv_status status = GV_OK;
    if (!(*program = gvi_cache_borrow(&cache, key, bytes, pin)) &&
        (status = gvi_compile(program, &sorted->source, NULL)) == GV_OK)
        gvi_cache_add(&cache, key, bytes, *program, weight_of(*program, bytes));
    if (key != usual) free(key);
    return status;
}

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

static gv_status evaluate(const char *source, const gv_arg *args, size_t count, bool runs) {
    gvi_arguments sorted;
    gvi_program *program;
    gvi_cache_pin *pin;
    gv_stream *stream;
    GVI_TRY(gvi_sort_arguments(&sorted, source, args, count));
    GVI_TRY(find_program(&program, &pin, &sorted));
    gv_status status = check_overlaps(program, sorted.bound);
    if (status == GV_OK) status = choose_stream(&stream, program, &sorted);
    if (status == GV_OK)
        status = runs ? run(stream, program, &sorted)
                      : stream->queue->backend->prepare(
                            stream->queue, &(gvi_call){.program = program, .length = sorted.length});
    if (pin)
        gvi_cache_unpin(pin);
    else
        gvi_program_release(program);
    return status;
}

gv_status gv_eval(const char *source, const gv_arg *args, size_t count) {
    return GVI_TRACED_AS(source ? source : __func__, evaluate(source, args, count, true));
}

gv_status gv_prepare(const char *source, const gv_arg *args, size_t count) {
    return GVI_TRACED(evaluate(source, args, count, false));
}
