#include "cuda/jit/instructions.h"

#include <stdio.h>

#include "cuda/kernels/tuning.h"

static void emit_whether_chosen(gvi_text *text, const gvi_instruction *instruction, const gvi_snippet *args,
                                const char *column) {
    gvi_append(text, "part.exists(row, %s)", column);
    if (instruction->arity > 1) gvi_append(text, " && %s >= 0", args[1].text);
}

void gvi_emit_index_checker(gvi_text *text, const gvi_pass *first, unsigned pass_count) {
    unsigned number = 0;
    for (const gvi_pass *pass = first; pass < first + pass_count; pass++) {
        for (unsigned i = 0; i < pass->operand_count; i++, number++) {
            if (pass->operands[i].role != GVI_BAD_INDEX) continue;
            gvi_append(text, "    IndexChecker indices(parameters.operands[%u].data);\n", number);
            return;
        }
    }
}

void gvi_emit_expression(gvi_text *text, const gvi_instruction *instruction, const gvi_snippet *args,
                         const char *column) {
    unsigned source = instruction->source;
    const char *type = gvi_token_of(instruction->type);
    switch (instruction->kind) {
    case GVI_LOAD: gvi_append(text, "in%u.get(row, %s)", source, column); break;
    case GVI_LOAD_ONE: gvi_append(text, "load_one<%s>(parameters.operands[%u])", type, source); break;
    case GVI_SCALAR: gvi_append(text, "parameters.scalars[%u].%s", source, type); break;
    case GVI_INDEX: gvi_append(text, "part.logical_index(row, %s)", column); break;
    case GVI_COORDINATE:
        gvi_append(text, "part.coordinate<Operand%u>(parameters.operands[%u], row, %s)", source, source,
                   column);
        break;
    case GVI_GATHER:
        if (instruction->op == GVI_GATHER_FIND)
            gvi_append(text, "find(parameters.operands[%u], %s, %s, %s, ", source, args[0].text, args[2].text,
                       args[3].text);
        else
            gvi_append(text, "gather<%s>(parameters.operands[%u], %s, ", type, source, args[0].text);
        emit_whether_chosen(text, instruction, args, column);
        gvi_append(text, ")");
        break;
    case GVI_CHECK_INDEX:
        gvi_append(text, "indices.check(%s, %s, %s, %u, part.exists(row, %s))", args[0].text, args[1].text,
                   args[2].text, instruction->op, column);
        break;
    case GVI_SCAN: gvi_append(text, "scan.get(row, %s)", column); break;
    case GVI_SCATTER:
        gvi_append(text, "scattered%u.put(row, %s, %s, ", source, column, args[0].text);
        emit_whether_chosen(text, instruction, args, column);
        gvi_append(text, ", %s, %s)", instruction->arity > 2 ? args[2].text : "1",
                   instruction->arity > 3 ? args[3].text : "0");
        break;
    case GVI_ROUND: gvi_append(text, "%s", args[0].text); break;
    case GVI_NEXT: gvi_append(text, "%s = %s", args[0].text, args[1].text); break;
    case GVI_STORE: gvi_append(text, "out%u.put(row, %s, %s)", source, column, args[0].text); break;
    case GVI_REDUCE:
        for (unsigned i = 0; i < 2; i++)
            gvi_append(text, "%sterms%u[row][%s][%u] = %s", i ? ", " : "", source, column, i, args[i].text);
        break;
    default:
        if (instruction->is_index_arithmetic)
            gvi_append(text, "GVI_INDEX_OP(%s)(", gvi_ops[instruction->op].name);
        else
            gvi_append(text, "gvi_%s_%s(", gvi_ops[instruction->op].name, type);
        for (unsigned i = 0; i < instruction->arity; i++)
            gvi_append(text, "%s%s", i ? ", " : "", args[i].text);
        gvi_append(text, ")");
    }
}

/* Of the elements that are interleaved, the one at `column + offset` has the suffix _offset. */
static gvi_snippet value_name(unsigned at, unsigned offset) {
    gvi_snippet name;
    (void)snprintf(name.text, sizeof name.text, offset ? "v%u_%u" : "v%u", at, offset);
    return name;
}

static void emit_instruction(gvi_text *text, const gvi_pass *pass, const bool *varies, unsigned at,
                             unsigned offset, bool ends_at_scan) {
    const gvi_instruction *instruction = &pass->code[at];
    gvi_snippet column = {"column"}, args[GVI_MAX_ARITY] = {0};
    if (offset) (void)snprintf(column.text, sizeof column.text, "column + %u", offset);
    for (unsigned i = 0; i < instruction->arity; i++)
        args[i] =
            value_name(instruction->args[i], varies[pass->code[instruction->args[i]].slot] ? offset : 0);
    if (ends_at_scan && instruction->kind == GVI_SCAN) {
        gvi_append(text, "scan.put(row, %s, %s);\n", column.text, args[0].text);
        return;
    }
    if (instruction->result)
        gvi_append(text, "const gvi_%s %s = ", gvi_token_of(instruction->result),
                   value_name(at, offset).text);
    if (instruction->kind == GVI_LOAD_ONE)
        gvi_append(text, "one%u", instruction->source);
    else
        gvi_emit_expression(text, instruction, args, column.text);
    gvi_append(text, ";\n");
}

/* Writes either the instructions that differ between elements, each for `interleaved` of them, or the rest.
 */
static void emit_some(gvi_text *text, const gvi_pass *pass, bool varying, unsigned interleaved,
                      bool ends_at_scan) {
    bool varies[GVI_MAX_LIVE_VALUES]; /* by slot */
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        if (ends_at_scan && !instruction->result) continue;
        bool differs = instruction->kind != GVI_APPLY && instruction->kind != GVI_SCALAR &&
                       instruction->kind != GVI_LOAD_ONE;
        for (unsigned i = 0; i < instruction->arity; i++)
            differs |= varies[pass->code[instruction->args[i]].slot];
        if (instruction->result) varies[instruction->slot] = differs;
        for (unsigned offset = 0; offset < interleaved && differs == varying; offset++) {
            gvi_append(text, "%*s", varying ? 16 : 8, "");
            emit_instruction(text, pass, varies, at, offset, ends_at_scan);
        }
        if (ends_at_scan && instruction->kind == GVI_SCAN) break;
    }
}

/* How many elements take each instruction together. Division and many transcendental ops branch, and ptxas
 * loads their constants anew after each branch, so neighbours should share them. That multiplies the live
 * values.
 */
static unsigned interleaved_for(const gvi_pass *pass, unsigned width) {
    if (pass->cost < GVI_COST_TRANSCENDENTAL || pass->slot_count > GVI_INTERLEAVED_VALUES) return 1;
    return width < GVI_INTERLEAVED ? width : GVI_INTERLEAVED;
}

static void emit_loop(gvi_text *text, const gvi_pass *pass, unsigned width, bool ends_at_scan) {
    unsigned interleaved = interleaved_for(pass, width);
    emit_some(text, pass, false, 1, ends_at_scan);
    gvi_append(
        text,
        "        GVI_UNROLL\n        for (int row = 0; row < Part::rows; row++) {\n"
        "            GVI_UNROLL\n            for (int column = 0; column < Part::width; column += %u) {\n",
        interleaved);
    emit_some(text, pass, true, interleaved, ends_at_scan);
    gvi_append(text, "            }\n        }\n");
}

static void emit_for(gvi_text *text, const gvi_pass *pass, const gvi_instruction *loop, const char *round) {
    unsigned cost = 0;
    for (const gvi_instruction *each = loop + 1; each < pass->code + loop->last_use; each++)
        cost += each->kind == GVI_LOOP ? GVI_SHORT_ROUND_COST : gvi_cost_of(each);
    gvi_append(text, "for_each_round<gvi_%s, %d>(", loop->op ? "i32" : "i64",
               cost < GVI_SHORT_ROUND_COST ? GVI_UNROLLED_ROUNDS : 1);
    if (loop->arity)
        gvi_append(text, "%s", value_name(loop->args[0], 0).text);
    else
        gvi_append(text, "parameters.scalars[%u].i64", loop->source);
    gvi_append(text, ", [&]([[maybe_unused]] gvi_i64 %s) GVI_INLINE_LAMBDA {\n", round);
}

/* A thread has one element. One that does not exist may hold anything, and so might never leave. */
static void emit_with_loops(gvi_text *text, const gvi_pass *pass) {
    const bool varies[GVI_MAX_LIVE_VALUES] = {false};
    int indent = 8;
    gvi_append(
        text, "        constexpr int row = 0, column = 0;\n        if (!part.exists(row, column)) return;\n");
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        const gvi_snippet own = value_name(at, 0);
        const gvi_snippet first = value_name(instruction->args[0], 0);
        if (instruction->kind == GVI_END_LOOP) indent -= 4;
        gvi_append(text, "%*s", indent, "");
        switch (instruction->kind) {
        case GVI_CARRY:
            gvi_append(text, "[[maybe_unused]] gvi_%s %s = %s;\n", gvi_token_of(instruction->result),
                       own.text, first.text);
            break;
        case GVI_LOOP:
            emit_for(text, pass, instruction, own.text);
            indent += 4;
            break;
        case GVI_WHILE: /* the compiler cannot tell that a carried bool is never more than 1 */
            gvi_append(text, "if (!%s) return false;\n", first.text);
            if (pass->code[instruction->args[0]].kind == GVI_CARRY)
                gvi_append(text, "%*s%s = 1;\n", indent, "", first.text);
            break;
        case GVI_END_LOOP: gvi_append(text, "    return true;\n%*s});\n", indent, ""); break;
        default: emit_instruction(text, pass, varies, at, 0, false);
        }
    }
}

/* What comes before a scan is written again after it, and the compiler keeps or repeats what it needs of
 * that. */
void gvi_emit_instructions(gvi_text *text, const gvi_pass *pass, unsigned width) {
    if (pass->kind == GVI_PASS_SCAN) {
        gvi_append(text, "        {\n");
        emit_loop(text, pass, width, true);
        gvi_append(text, "        }\n        if (!scan.run(part)) return;\n");
    }
    if (pass->has_loops)
        emit_with_loops(text, pass);
    else
        emit_loop(text, pass, width, false);
}
