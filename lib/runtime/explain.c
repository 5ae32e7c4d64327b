#include "runtime/explain.h"

#include "backend/loops.h"
#include "cuda/jit/explain_kernels.h"

static bool is_accessed(gvi_place place, bool written) {
    return written ? place.written : place.read;
}

/* Whether an earlier operand of the passes from `first` on is the same memory, and read or written. */
static bool comes_earlier(const gvi_pass *first, const gvi_pass *pass, unsigned number, bool written) {
    for (; first <= pass; first++)
        for (unsigned i = 0; i < (first == pass ? number : first->operand_count); i++)
            if (gvi_same_memory(first->operands[i], pass->operands[number]) &&
                is_accessed(first->operands[i], written))
                return true;
    return false;
}

static void name_variable(gvi_text *text, const gvi_program *program, const gvi_bound *bound,
                          unsigned number) {
    const char *part = program->variables[number].imaginary ? "real" : NULL;
    for (unsigned i = 0; i < number; i++)
        if (program->variables[i].imaginary == number) part = "imag";
    if (part)
        gvi_append(text, "%s(%s)", part, bound[number].name);
    else
        gvi_append(text, "%s", bound[number].name);
}

static void list_places(gvi_text *text, const gvi_call *call, const gvi_pass *pass, const gvi_bound *bound,
                        bool written) {
    size_t count = 0;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_place place = pass->operands[i];
        if (place.role >= GVI_BAD_INDEX || !is_accessed(place, written) ||
            comes_earlier(pass, pass, i, written))
            continue;
        gvi_append(text, "%s", count++ ? ", " : written ? "  writes " : "  reads ");
        if (place.role <= GVI_RESULT)
            name_variable(text, call->program, bound, place.number);
        else
            gvi_append(text, "kept %s %u", place.role == GVI_CELL ? "value" : "vector", place.number + 1U);
    }
    if (count) gvi_append(text, "\n");
}

/* A call with no shapes serves any length, so this counts one of its elements. */
static double count_elements(const gvi_call *call, const gvi_pass *pass, unsigned number) {
    const gvi_domain *domain = gvi_domain_of(call, pass);
    if (!domain) return pass->operands[number].varies;
    const gvi_place place = pass->operands[number];
    if (place.layout == GVI_NONE) /* at computed offsets, so it may not all be reached */
        return (double)GVI_MIN(domain->length,
                               place.role == GVI_TEMPORARY ? call->temporary_lengths[place.number]
                               : place.role <= GVI_SINGLE  ? gvi_count_elements(&call->layouts[place.number])
                                                           : 1);
    double count = 1;
    for (int axis = 0; axis < domain->rank; axis++)
        if (domain->operands[number].layout.steps[axis] || !domain->shape[axis])
            count *= (double)domain->shape[axis];
    return count;
}

/* Memory that is read again, as by a stencil or a broadcast, comes from a cache, so it counts once. */
static double count_bytes(const gvi_call *call, const gvi_pass *first, const gvi_pass *end) {
    double bytes = 0;
    for (const gvi_pass *pass = first; pass < end; pass++) {
        for (unsigned i = 0; i < pass->operand_count; i++) {
            gvi_place place = pass->operands[i];
            bool reads = place.read && place.role < GVI_BAD_INDEX && !comes_earlier(first, pass, i, false) &&
                         !comes_earlier(first, pass, i, true),
                 writes = place.written && !(place.is_local && end > first + 1);
            bytes += (reads + writes) * count_elements(call, pass, i) * (double)gvi_size_of(place.dtype);
        }
    }
    return bytes;
}

/* NULL for one that only moves a value. */
static const char *name_of_instruction(const gvi_instruction *instruction) {
    static const char *const scans[] = {[GVI_SCAN_SUM] = "cumsum",
                                        [GVI_SCAN_COUNT] = "cumsum",
                                        [GVI_SCAN_PROD] = "cumprod",
                                        [GVI_SCAN_MIN] = "cummin",
                                        [GVI_SCAN_MAX] = "cummax"};
    static const char *const scatters[] = {[GVI_SCATTER_STORE] = "scatter",
                                           [GVI_SCATTER_ADD] = "scatter_add",
                                           [GVI_SCATTER_COUNT] = "count",
                                           [GVI_SCATTER_MAX] = "scatter_max",
                                           [GVI_SCATTER_ADD_WIDE] = "scatter_add_128",
                                           [GVI_SCATTER_INSERT] = "hash_insert"};
    switch (instruction->kind) {
    case GVI_APPLY: return gvi_ops[instruction->op].name;
    case GVI_REDUCE: return gvi_reductions[instruction->op].name;
    case GVI_GATHER: return instruction->op == GVI_GATHER_FIND ? "hash_find" : "gather";
    case GVI_CHECK_INDEX: return "check_index";
    case GVI_SCAN: return scans[instruction->op];
    case GVI_SCATTER: return scatters[instruction->op];
    default: return NULL;
    }
}

static bool uses_f64(const gvi_instruction *instruction) {
    if (instruction->kind == GVI_REDUCE)
        return instruction->type == GV_F64 || gvi_reductions[instruction->op].result == GV_F64;
    if (instruction->kind == GVI_SCAN)
        return instruction->type == GV_F64 ||
               (instruction->type == GV_F32 && instruction->op <= GVI_SCAN_PROD);
    bool goes_through_f64 = instruction->op == GVI_OP_to_f32_odd && gvi_size_of(instruction->type) == 8;
    return instruction->kind == GVI_APPLY &&
           (instruction->type == GV_F64 || instruction->result == GV_F64 || goes_through_f64);
}

/* Instructions on single values are not repeated for each element, so they are left out. */
static void list_f64_instructions(gvi_text *text, const gvi_pass *pass) {
    bool varies[GVI_MAX_LIVE_VALUES] = {false}; /* by slot */
    size_t count = 0;
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++) {
        bool differs = instruction->kind == GVI_LOAD || instruction->kind == GVI_INDEX ||
                       instruction->kind == GVI_COORDINATE || instruction->kind == GVI_CARRY ||
                       instruction->kind == GVI_LOOP;
        for (unsigned i = 0; i < instruction->arity; i++)
            differs |= varies[pass->code[instruction->args[i]].slot];
        if (instruction->result) varies[instruction->slot] = differs;
        if (differs && uses_f64(instruction))
            gvi_append(text, "%s%s", count++ ? ", " : "  uses f64 in ", name_of_instruction(instruction));
    }
    if (count) gvi_append(text, ", which consumer GPUs run at 1/32 or 1/64 of the rate of f32\n");
}

static void describe_kind(gvi_text *text, const gvi_call *call, const gvi_pass *pass) {
    const gvi_domain *domain = gvi_domain_of(call, pass);
    if (pass->kind == GVI_PASS_SINGLE || !domain) {
        gvi_append(text, "over %s\n", pass->kind == GVI_PASS_SINGLE ? "one value" : "all elements");
    } else if (gvi_has_rows(pass)) {
        bool has_last_axis =
            pass->row_axes & 1 << __builtin_ctz(gvi_axes_of(&call->program->layouts[pass->shape]));
        gvi_append(text, "%s %zu %s%s of %zu\n", pass->kind == GVI_PASS_SCAN ? "scanning" : "reducing",
                   domain->rows, has_last_axis || !pass->row_axes ? "row" : "column",
                   domain->rows == 1 ? "" : "s", domain->row_length);
    } else {
        gvi_append(text, "a %s over %zu elements\n", pass->kind == GVI_PASS_SCATTER ? "scatter" : "map",
                   domain->length);
    }
}

static void describe_rounds(gvi_text *text, uint64_t rounds, bool may_end_sooner) {
    if (rounds == INT64_MAX)
        gvi_append(text, "rounds that the device counts");
    else
        gvi_append(text, "%s%llu round%s", may_end_sooner ? "at most " : "", (unsigned long long)rounds,
                   rounds == 1 ? "" : "s");
}

static void list_elementwise_loops(gvi_text *text, const gvi_call *call, const gvi_pass *pass) {
    for (const gvi_instruction *loop = pass->code; loop < pass->code + pass->length; loop++) {
        if (loop->kind != GVI_LOOP) continue;
        const gvi_instruction *test = NULL;
        for (const gvi_instruction *each = loop; each < pass->code + loop->last_use; each++)
            if (each->kind == GVI_WHILE && pass->code + each->args[1] == loop) test = each;
        const gvi_graph *graph = call->program->graph;
        gvi_append(text, "  has an elementwise loop of ");
        describe_rounds(text, loop->arity ? INT64_MAX : call->scalars[pass->scalars[loop->source]].u64,
                        test != NULL);
        bool each_leaves = test && graph->nodes[pass->nodes[test - pass->code]].shape != GVI_NO_AXES;
        gvi_append(text, "%s\n", each_leaves ? ", which each element runs by itself" : "");
    }
}

static void list_array_loops(gvi_text *text, const gvi_call *call) {
    const gvi_program *program = call->program;
    for (const gvi_pass_loop *loop = program->loops; loop < program->loops + program->loop_count; loop++) {
        if (loop->first_pass == loop->end_pass) continue;
        if (loop->first_pass + 1 == loop->end_pass)
            gvi_append(text, "Pass %u is", loop->end_pass);
        else
            gvi_append(text, "Passes %u to %u are", loop->first_pass + 1U, loop->end_pass);
        gvi_append(text, " a loop over whole arrays, of ");
        describe_rounds(text, gvi_rounds_of(call, loop), loop->flag != GVI_NONE);
        gvi_describe_loop_kernel(text, call, loop);
        gvi_append(text, "\n");
    }
}

static const char *unit_of(const gvi_call *call) {
    return call->domains ? "bytes" : "bytes for each element";
}

static void describe_pass(gvi_text *text, const gvi_call *call, const gvi_pass *pass,
                          const gvi_bound *bound) {
    size_t count = 0;
    gvi_append(text, "Pass %td, ", pass - call->program->passes + 1);
    describe_kind(text, call, pass);
    list_places(text, call, pass, bound, false);
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++)
        if (name_of_instruction(instruction))
            gvi_append(text, "%s%s %s", count++ ? ", " : "  computes ", name_of_instruction(instruction),
                       gvi_name_of(instruction->type));
    if (count) gvi_append(text, "\n");
    list_elementwise_loops(text, call, pass);
    list_f64_instructions(text, pass);
    list_places(text, call, pass, bound, true);
    if (pass->kind != GVI_PASS_SINGLE)
        gvi_append(text, "  moves %.0f %s\n", count_bytes(call, pass, pass + 1), unit_of(call));
}

void gvi_describe_passes(gvi_text *text, const gvi_call *call, const gvi_bound *bound, bool with_cuda) {
    const gvi_program *program = call->program;
    double bytes = 0;
    for (const gvi_pass *first = program->passes, *end; first < program->passes + program->pass_count;
         first = end) {
        end = gvi_end_of_run(program, first);
        for (const gvi_pass *pass = first; pass < end; pass++) describe_pass(text, call, pass, bound);
        bytes += count_bytes(call, first, end);
        if (end > first + 1)
            gvi_append(text, "Passes %td to %td can take a row at a time, and then move %.0f bytes\n",
                       first - program->passes + 1, end - program->passes, count_bytes(call, first, end));
    }
    list_array_loops(text, call);
    gvi_append(text, "In all: %u pass%s, %.0f %s%s\n", program->pass_count,
               program->pass_count == 1 ? "" : "es", bytes, unit_of(call),
               program->loop_count ? ", with one round of each loop" : "");
    if (with_cuda) gvi_explain_kernels(text, call);
}
