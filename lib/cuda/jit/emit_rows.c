#include "cuda/jit/emit_rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/jit/column_grid.h"
#include "cuda/jit/emit.h"
#include "cuda/jit/fused_run.h"
#include "cuda/jit/instructions.h"

#define EACH_ROW "GVI_UNROLL for (int row = 0; row < Part::rows; row++)"

typedef struct {
    gvi_text *text;
    const gvi_pass *first;
    const gvi_variant *variant;
    gvi_fused_run run;
    gvi_row_options options;
    unsigned pass;
    unsigned row_passes, row_reductions; /* all but those of a pass that crosses the rows */
} writer;

static bool is_new(const writer *work, const gvi_fused_value *value, gvi_kind kind) {
    return value->pass == work->pass && value->instruction.kind == kind;
}

static bool is_in_element_loop(const gvi_fused_value *value) {
    return value->variation == GVI_PER_ELEMENT || value->instruction.kind == GVI_REDUCE;
}

/* Registers are scarcer than time, so a later pass repeats a cheap op unless keeping its result frees some.
 */
static bool is_worth_keeping(const gvi_fused_run *run, const gvi_instruction *instruction) {
    if (instruction->kind != GVI_APPLY) return instruction->kind == GVI_GATHER;
    unsigned last = GVI_NONE, sources = 0;
    for (unsigned i = 0; i < instruction->arity; i++) {
        if (run->values[instruction->args[i]].variation != GVI_PER_ELEMENT) continue;
        sources += instruction->args[i] != last;
        last = instruction->args[i];
    }
    return sources > 1 || gvi_ops[instruction->op].cost > GVI_COST_CHEAP;
}

/* Marks what the pass's loop over elements needs, and what earlier passes must keep for it. */
static void find_needs(gvi_fused_run *run, unsigned pass) {
    for (unsigned i = 0; i < run->count; i++)
        run->values[i].is_needed = run->values[i].pass == pass && is_in_element_loop(&run->values[i]);
    for (gvi_fused_value *value = run->values + run->count; value-- > run->values;) {
        if (!value->is_needed) continue;
        bool is_taken_over = value->pass < pass && is_worth_keeping(run, &value->instruction);
        value->is_kept |= is_taken_over;
        for (unsigned i = 0; i < value->instruction.arity && !is_taken_over; i++) {
            gvi_fused_value *argument = &run->values[value->instruction.args[i]];
            argument->is_needed = argument->variation == GVI_PER_ELEMENT;
        }
    }
}

static gvi_snippet name_of(const writer *work, unsigned at) {
    gvi_snippet name;
    (void)snprintf(name.text, sizeof name.text, "v%u%s", at,
                   work->run.values[at].variation == GVI_PER_ROW ? "[row]" : "");
    return name;
}

static bool is_shared_by_rows(const writer *work, const gvi_fused_value *value) {
    unsigned outer_axes = (1U << work->variant->outer_rank) - 1;
    return (~work->variant->operands[value->instruction.source].constant_axes & outer_axes) == 0;
}

/* A block that goes through many rows loads each while it works on the one before, and what they share once.
 */
static bool loads_ahead(const writer *work, const gvi_fused_value *value) {
    return work->options.levels && value->instruction.kind == GVI_LOAD;
}

static bool loads_late(const writer *work, const gvi_fused_value *value) {
    return is_new(work, value, GVI_LOAD) && is_shared_by_rows(work, value) && !loads_ahead(work, value);
}

static void emit_expression(const writer *work, const gvi_fused_value *value) {
    const gvi_instruction *instruction = &value->instruction;
    gvi_snippet args[GVI_MAX_ARITY] = {0};
    for (unsigned i = 0; i < instruction->arity; i++) args[i] = name_of(work, instruction->args[i]);
    if (instruction->kind == GVI_REDUCE && value->pass == work->row_passes)
        gvi_append(work->text,
                   "totals.template add_term<%u>(column, gvi_lift_%s_%s(%s, %s, 0), part.first_row)",
                   instruction->source - work->row_reductions, gvi_reductions[instruction->op].name,
                   gvi_token_of(instruction->type), args[0].text, args[1].text);
    else if (loads_ahead(work, value) && value->variation == GVI_PER_ROW)
        gvi_append(work->text, "own%u", instruction->source);
    else if (instruction->kind == GVI_REDUCE)
        gvi_append(work->text, "reduction%u.add(part, row, column, %s, %s)", instruction->source,
                   args[0].text, args[1].text);
    else if (instruction->kind == GVI_LOAD && value->variation == GVI_PER_ROW)
        gvi_append(work->text, "part.load<Operand%u>(parameters.operands[%u], row)", instruction->source,
                   instruction->source);
    else if (loads_late(work, value))
        gvi_append(work->text, "in%u.load_and_get(row, column)", instruction->source);
    else
        gvi_emit_expression(work->text, instruction, args, "column");
    gvi_append(work->text, ";\n");
}

static void declare_for_each_row(const writer *work, unsigned at) {
    gvi_append(work->text, "    gvi_%s v%u[Part::rows];\n    " EACH_ROW " v%u[row] = ",
               gvi_token_of(work->run.values[at].instruction.result), at, at);
}

static void declare_reduction(const writer *work, const gvi_instruction *instruction) {
    const char *name = gvi_reductions[instruction->op].name, *type = gvi_token_of(instruction->type);
    unsigned number = instruction->source;
    gvi_append(work->text,
               "    RowReduction<Part, %u, GVI_REDUCTION_%s, gvi_combiner(%u), %s, gvi_lift_%s_%s", number,
               name, gvi_reductions[instruction->op].combiner, type, name, type);
    if (instruction->op == GVI_REDUCTION_min || instruction->op == GVI_REDUCTION_max)
        gvi_append(work->text, ", gvi_%simum_%s", name, type);
    gvi_append(work->text, "> reduction%u;\n", number);
    if (work->options.loops)
        gvi_append(work->text, "    decltype(reduction%u)::Stack stack%u;\n", number, number);
}

/* All that the pass works out before it turns to the elements. */
static void emit_row_values(const writer *work) {
    for (unsigned at = 0; at < work->run.count; at++) {
        const gvi_fused_value *value = &work->run.values[at];
        if (value->pass != work->pass) continue;
        const char *type = gvi_token_of(value->instruction.result);
        if (value->is_kept) gvi_append(work->text, "    gvi_%s kept%u[Part::rows][Part::width];\n", type, at);
        if (value->instruction.kind == GVI_REDUCE && work->pass < work->row_passes)
            declare_reduction(work, &value->instruction);
        if (is_in_element_loop(value)) continue;
        if (value->variation == GVI_PER_ROW)
            declare_for_each_row(work, at);
        else
            gvi_append(work->text, "    const gvi_%s v%u = ", type, at);
        emit_expression(work, value);
    }
}

/* Then a narrow load may as well stay widened from the pass before, since that value takes over its
 * registers. */
static bool keeps_a_value(const writer *work) {
    for (const gvi_fused_value *value = work->run.values; value < work->run.values + work->run.count; value++)
        if (value->pass == work->pass && value->is_kept) return true;
    return false;
}

static void emit_loads(const writer *work) {
    for (const gvi_fused_value *value = work->run.values; value < work->run.values + work->run.count;
         value++) {
        unsigned number = value->instruction.source;
        bool stores = is_new(work, value, GVI_STORE),
             loads = value->is_needed && value->instruction.kind == GVI_LOAD;
        if (loads && value->pass < work->pass) {
            if (!keeps_a_value(work)) gvi_append(work->text, "    in%u.hide();\n", number);
        } else if ((loads && !loads_ahead(work, value)) || stores) {
            gvi_append(work->text, "    RowElements<Operand%u, Part, %s%u(part, parameters.operands[%u]);\n",
                       number, stores ? "true> out" : "false> in", number, number);
            if (loads && !loads_late(work, value)) gvi_append(work->text, "    in%u.load();\n", number);
        }
    }
}

static void emit_element(const writer *work, unsigned at) {
    const gvi_fused_value *value = &work->run.values[at];
    gvi_append(work->text, "            ");
    if (value->instruction.kind != GVI_STORE && value->instruction.kind != GVI_REDUCE)
        gvi_append(work->text, "const gvi_%s v%u = ", gvi_token_of(value->instruction.result), at);
    if (value->is_kept && value->pass < work->pass) {
        gvi_append(work->text, "kept%u[row][column];\n", at);
        return;
    }
    if (value->is_kept) gvi_append(work->text, "kept%u[row][column] = ", at);
    emit_expression(work, value);
}

static bool may_skip(const writer *work, unsigned operand) {
    return work->options.ends_run && work->run.operands[operand].is_local;
}

static void emit_elements(const writer *work) {
    emit_loads(work);
    gvi_append(work->text, "    " EACH_ROW " {\n"
                           "        GVI_UNROLL for (int column = 0; column < Part::width; column++) {\n");
    for (unsigned at = 0; at < work->run.count; at++)
        if (work->run.values[at].is_needed) emit_element(work, at);
    gvi_append(work->text, "        }\n    }\n");
    for (const gvi_fused_value *value = work->run.values; value < work->run.values + work->run.count;
         value++) {
        unsigned number = value->instruction.source;
        if (is_new(work, value, GVI_STORE) && (work->options.loops || !may_skip(work, number)))
            gvi_append(work->text, "    out%u.store();\n", number);
    }
}

/* Calls a method of each of the pass's reductions. `last` is the argument after the part, or NULL for the
 * reduction's stack. */
static void call_reductions(const writer *work, const char *method, const char *last) {
    for (const gvi_fused_value *value = work->run.values; value < work->run.values + work->run.count;
         value++) {
        if (!is_new(work, value, GVI_REDUCE)) continue;
        gvi_append(work->text, "    reduction%u.%s(part", value->instruction.source, method);
        if (last)
            gvi_append(work->text, "%s);\n", last);
        else
            gvi_append(work->text, ", stack%u);\n", value->instruction.source);
    }
}

static void emit_loop(const writer *work) {
    gvi_append(work->text,
               "    GVI_ROLLED for (part.go_to(0); part.has_step(); part.go_to(part.step + 1)) {\n");
    if (work->options.can_split) {
        gvi_append(work->text, "    if (parameters.grid.merges) {\n");
        call_reductions(work, "add_splits", ", parameters.header.workspace");
        gvi_append(work->text, "    } else {\n");
    }
    emit_elements(work);
    if (work->options.can_split) gvi_append(work->text, "    }\n");
    call_reductions(work, "push", NULL);
    gvi_append(work->text, "    }\n");
    call_reductions(work, "collapse", NULL);
}

static void emit_results(const writer *work) {
    if (work->options.max_warps > 1 && work->first[work->pass].reduction_count > 0) {
        call_reductions(work, "publish", "");
        if (work->options.blocks == 1) gvi_append(work->text, "    __syncthreads();\n");
        call_reductions(work, "across_warps", "");
    }
    if (work->options.can_split) {
        gvi_append(work->text, "    if (parameters.grid.splits > 1 && !parameters.grid.merges) {\n");
        call_reductions(work, "leave_split", ", parameters.header.workspace");
        gvi_append(work->text, "    return;\n    }\n");
    }
    for (unsigned at = 0; at < work->run.count; at++) {
        const gvi_fused_value *value = &work->run.values[at];
        if (!is_new(work, value, GVI_REDUCE)) continue;
        declare_for_each_row(work, at);
        gvi_append(work->text, "reduction%u.result(part, row, parameters.scalars[%u].f64).%s;\n",
                   value->instruction.source, value->reduction.divisor,
                   gvi_token_of(value->reduction.result));
        for (int i = 0; i < 2; i++) {
            unsigned target = value->reduction.targets[i];
            if (target != GVI_NONE && !may_skip(work, target))
                gvi_append(work->text,
                           "    " EACH_ROW
                           " part.store<Operand%u>(parameters.operands[%u], row, v%u[row]);\n",
                           target, target, at);
        }
    }
}

static void emit_head(const writer *work) {
    const gvi_pass *first = work->first;
    const gvi_variant *variant = work->variant;
    const gvi_row_options *options = &work->options;
    gvi_emit_preamble(work->text, first, variant, options->levels ? "crossed_rows.cuh" : "row_reduce.cuh",
                      options->levels ? "gvi_crossed_grid" : "gvi_row_grid");
    gvi_append(work->text,
               "struct Shape {\n    static constexpr int rank = %u, outer_rank = %u, rows = %u, lanes = %u, "
               "groups = %u, depth = %u, pack = %u, limit = %u;\n"
               "    static constexpr int max_warps = %u, blocks = %u, slot_words = %u, reductions = %u;\n"
               "    static constexpr bool loops = %d, is_whole = %d, can_split = %d;\n};\n\nGVI_KERNEL(",
               variant->rank, variant->outer_rank, options->rows, options->lanes, options->groups,
               options->depth, options->pack, options->is_tile_and_half ? 3 * GVI_TILE / 2 : 1U << 30,
               options->max_warps, options->blocks, options->slot_words, work->row_reductions, options->loops,
               options->is_whole, options->can_split);
    if (options->blocks > 1) gvi_append(work->text, "__cluster_dims__(%u, 1, 1) ", options->blocks);
    gvi_append(work->text,
               "%s, Parameters, %u, %u) {\n    using namespace gv;\n    using Part = RowPart<Shape>;\n"
               "    Part part(parameters.header, parameters.grid%s, parameters.axes);\n",
               gvi_name_kernel((gvi_passes){first, .end = first + variant->pass_count}).text,
               gvi_row_threads(options->max_warps), options->min_blocks, options->levels ? ".rows" : "");
    if (options->blocks > 1)
        gvi_append(work->text, "    start_mbarriers(shared_words(), GVI_MAX_REDUCTIONS);\n");
    gvi_emit_index_checker(work->text, first, variant->pass_count);
    gvi_append(work->text, "    wait_for_previous_kernel();\n");
}

static void emit_passes(writer *work) {
    for (unsigned pass = 1; pass < work->variant->pass_count; pass++) find_needs(&work->run, pass);
    for (; work->pass < work->variant->pass_count; work->pass++) {
        gvi_append(work->text, "\n");
        find_needs(&work->run, work->pass);
        emit_row_values(work);
        (work->options.loops ? emit_loop : emit_elements)(work);
        if (work->pass < work->row_passes) emit_results(work);
    }
}

typedef enum { DECLARE, LOAD, TAKE } ahead_step;

static void emit_value_ahead(gvi_text *text, const gvi_instruction *load, ahead_step step) {
    unsigned n = load->source;
    if (step == DECLARE) gvi_append(text, "    gvi_%s ahead%u = {};\n", gvi_token_of(load->result), n);
    if (step == LOAD)
        gvi_append(text, "        ahead%u = ahead.load<Operand%u>(parameters.operands[%u], 0);\n", n, n, n);
    if (step == TAKE) gvi_append(text, "    const auto own%u = ahead%u;\n", n, n);
}

static void emit_elements_ahead(gvi_text *text, unsigned n, bool is_shared, ahead_step step) {
    if (step == DECLARE)
        gvi_append(text, "    RowElements<Operand%u, Part, false> in%u(ahead, parameters.operands[%u]);\n", n,
                   n, n);
    if (step == DECLARE && is_shared) gvi_append(text, "    in%u.load();\n", n);
    if (step == DECLARE && !is_shared)
        gvi_append(text, "    decltype(in%u) ahead%u(ahead, parameters.operands[%u]);\n", n, n, n);
    if (step == LOAD && !is_shared) gvi_append(text, "        ahead%u.load();\n", n);
    if (step == TAKE && !is_shared) gvi_append(text, "    in%u.take(ahead%u);\n", n, n);
}

static void emit_ahead(const writer *work, ahead_step step) {
    for (const gvi_fused_value *value = work->run.values; value < work->run.values + work->run.count;
         value++) {
        if (!loads_ahead(work, value)) continue;
        if (value->variation == GVI_PER_ROW)
            emit_value_ahead(work->text, &value->instruction, step);
        else
            emit_elements_ahead(work->text, value->instruction.source, is_shared_by_rows(work, value), step);
    }
}

static void emit_crossed_passes(writer *work) {
    gvi_append(work->text,
               "    Part ahead = part;\n    ahead.go_to_row(0);\n    CrossedPart<Part, %u> "
               "crossed(parameters.header, parameters.grid);\n",
               work->options.levels);
    gvi_emit_column_totals(work->text, &work->first[work->row_passes]);
    emit_ahead(work, DECLARE);
    gvi_append(work->text,
               "    auto load_ahead = [&](gvi_u64 row) GVI_INLINE_LAMBDA {\n        ahead.go_to_row(row);\n");
    emit_ahead(work, LOAD);
    gvi_append(work->text,
               "    };\n    if (!crossed.grid.merges) load_ahead(crossed.first_row());\n"
               "    const bool has_results = reduce_columns(crossed, totals, parameters.header.workspace, "
               "[&](auto) GVI_INLINE_LAMBDA {\n    totals.clear();\n"
               "    crossed.for_each_row([&](gvi_u64 own_row, gvi_u64 next_row) GVI_INLINE_LAMBDA {\n"
               "    part.go_to_row(own_row);\n");
    emit_ahead(work, TAKE);
    gvi_append(work->text, "    load_ahead(next_row);\n");
    emit_passes(work);
    gvi_append(work->text, "    });\n    });\n    if (!has_results) return;\n");
    for (const gvi_fused_value *value = work->run.values; value < work->run.values + work->run.count; value++)
        if (value->instruction.kind == GVI_REDUCE && value->pass == work->row_passes)
            gvi_emit_column_results(work->text, &value->reduction,
                                    value->instruction.source - work->row_reductions, "crossed");
}

void gvi_emit_rows(gvi_text *text, const gvi_pass *first, const gvi_variant *variant) {
    writer work = {text, first, .variant = variant};
    memcpy(&work.options, variant->options, sizeof work.options);
    work.row_passes = work.options.levels ? variant->pass_count - 1U : variant->pass_count;
    for (unsigned pass = 0; pass < work.row_passes; pass++)
        work.row_reductions += first[pass].reduction_count;
    if (!gvi_fuse_run(&work.run, first, variant, !work.options.loops)) {
        text->failed = true;
        return;
    }
    emit_head(&work);
    if (work.options.levels)
        emit_crossed_passes(&work);
    else
        emit_passes(&work);
    gvi_append(text, "}\n");
    free(work.run.values);
}
