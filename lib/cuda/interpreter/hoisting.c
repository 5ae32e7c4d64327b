#include "cuda/interpreter/hoisting.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/kernels/tuning.h"

enum { NEVER_HOISTED = 1 << GV_MAX_RANK, VALUES_ALIGNMENT = 256 };

/* What is known of one instruction of the whole pass. */
typedef struct {
    unsigned axes;        /* along which it varies, or NEVER_HOISTED */
    bool is_in[2];        /* each of the two passes */
    uint16_t operand;     /* that hands it from the first to the second, or GVI_NONE */
    uint16_t position[2]; /* in each */
} value;

static bool writes(const gvi_instruction *instruction) {
    return instruction->kind == GVI_STORE || instruction->kind == GVI_SCATTER;
}

static bool has_operand(const gvi_instruction *instruction) {
    return instruction->kind == GVI_LOAD || instruction->kind == GVI_LOAD_ONE ||
           instruction->kind == GVI_COORDINATE || instruction->kind == GVI_GATHER ||
           instruction->kind == GVI_CHECK_INDEX || writes(instruction);
}

static void find_axes(value *values, const gvi_program *program, const gvi_pass *pass) {
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        unsigned axes = 0;
        if (instruction->kind == GVI_LOAD || instruction->kind == GVI_COORDINATE)
            axes = gvi_axes_of(&program->layouts[pass->operands[instruction->source].layout]);
        else if (instruction->kind != GVI_LOAD_ONE && instruction->kind != GVI_SCALAR &&
                 instruction->kind != GVI_APPLY)
            axes = NEVER_HOISTED;
        for (unsigned i = 0; i < instruction->arity; i++) axes |= values[instruction->args[i]].axes;
        values[at] = (value){axes, .operand = GVI_NONE};
    }
}

/* Of the sets of axes that leave out some of the pass's, the one within which the most work lies.
 * NEVER_HOISTED if there is none. */
static unsigned choose_axes(const value *values, const gvi_pass *pass, unsigned all) {
    unsigned costs[NEVER_HOISTED] = {0}, best = NEVER_HOISTED, most = 0;
    for (unsigned at = 0; at < pass->length; at++)
        if (pass->code[at].kind == GVI_APPLY && values[at].axes < NEVER_HOISTED && (all & ~values[at].axes))
            costs[values[at].axes] += 1 + gvi_ops[pass->code[at].op].cost;
    for (unsigned axes = 0; axes < NEVER_HOISTED; axes++) {
        unsigned cost = 0;
        for (unsigned within = 0; within <= axes && costs[axes] > 0; within++)
            if (!(within & ~axes)) cost += costs[within];
        if (cost > most) most = cost, best = axes;
    }
    return best;
}

/* Gives the count of operands, with those of the hoisted values. */
static unsigned divide_code(value *values, const gvi_pass *pass, unsigned axes) {
    unsigned operand_count = pass->operand_count;
    for (unsigned at = pass->length; at-- > 0;) {
        const gvi_instruction *instruction = &pass->code[at];
        value *own = &values[at];
        own->is_in[1] |= writes(instruction) || instruction->kind == GVI_REDUCE;
        if (own->is_in[1] && instruction->kind == GVI_APPLY && !(own->axes & ~axes)) {
            own->operand = (uint16_t)operand_count++;
            own->is_in[0] = true;
        }
        for (unsigned i = 0; i < instruction->arity; i++) {
            values[instruction->args[i]].is_in[0] |= own->is_in[0];
            values[instruction->args[i]].is_in[1] |= own->is_in[1] && own->operand == GVI_NONE;
        }
    }
    return operand_count;
}

/* No value lives longer than it did in the whole pass, so each can keep its slot. */
static uint16_t append(gvi_pass *part, int half, const value *values, gvi_instruction instruction) {
    uint16_t at = instruction.last_use = (uint16_t)part->length++;
    for (unsigned i = 0; i < instruction.arity; i++) {
        instruction.args[i] = values[instruction.args[i]].position[half];
        part->code[instruction.args[i]].last_use = at;
    }
    if (has_operand(&instruction)) {
        gvi_place *place = &part->operands[instruction.source];
        *(writes(&instruction) ? &place->written : &place->read) = true;
        place->varies |= instruction.kind == GVI_LOAD || instruction.kind == GVI_STORE;
    }
    part->code[at] = instruction;
    return at;
}

static void write_part(gvi_pass *part, int half, value *values, const gvi_pass *pass) {
    for (unsigned i = 0; i < part->operand_count; i++) {
        gvi_place place = i < pass->operand_count ? pass->operands[i] : (gvi_place){.role = GVI_TEMPORARY};
        part->operands[i] = (gvi_place){place.role, place.dtype,
                                        .number = place.role == GVI_TEMPORARY ? (uint16_t)i : place.number};
    }
    for (unsigned at = 0; at < pass->length; at++) {
        if (!values[at].is_in[half]) continue;
        const gvi_instruction *own = &pass->code[at];
        uint16_t operand = values[at].operand;
        const gvi_instruction load = {GVI_LOAD, .type = own->result, .result = own->result, .slot = own->slot,
                                      .source = operand},
                              store = {GVI_STORE, .arity = 1, .type = own->result, .source = operand,
                                       .args = {(uint16_t)at}};
        values[at].position[half] =
            append(part, half, values, half == 1 && operand != GVI_NONE ? load : *own);
        if (operand == GVI_NONE) continue;
        part->operands[operand].dtype = own->result;
        if (half == 0) append(part, half, values, store);
    }
}

static gv_status make_parts(gvi_hoisting **hoisting, value *values, const gvi_pass *pass,
                            unsigned operand_count) {
    size_t bytes =
        sizeof(gvi_hoisting) + (2 * (size_t)pass->length + operand_count) * sizeof(gvi_instruction);
    gvi_hoisting *made = *hoisting = malloc(bytes);
    if (!made) return gvi_out_of_host_memory(bytes, "a program");
    gvi_instruction *code = made->code;
    for (int half = 0; half < 2; code += made->passes[half++].length) {
        made->passes[half] = (gvi_pass){half == 0 ? GVI_PASS_MAP : pass->kind,
                                        .uses_index = half == 1 && pass->uses_index,
                                        .operand_count = operand_count,
                                        .scalar_count = pass->scalar_count,
                                        .reduction_count = half == 0 ? 0 : pass->reduction_count,
                                        .slot_count = pass->slot_count,
                                        .code = code,
                                        .operands = made->operands[half],
                                        .scalars = pass->scalars};
        write_part(&made->passes[half], half, values, pass);
    }
    memcpy(made->passes[1].reductions, pass->reductions, sizeof pass->reductions);
    return GV_OK;
}

gv_status gvi_hoist(gvi_hoisting **hoisting, const gvi_program *program, const gvi_pass *pass) {
    *hoisting = NULL;
    value *values = calloc(pass->length, sizeof *values);
    if (!values) return gvi_out_of_host_memory(pass->length * sizeof *values, "a program");
    find_axes(values, program, pass);
    unsigned axes = choose_axes(values, pass, gvi_axes_of(&program->layouts[pass->shape]));
    unsigned operand_count = axes == NEVER_HOISTED ? 0 : divide_code(values, pass, axes);
    gv_status status = operand_count > pass->operand_count && operand_count <= GVI_MAX_HOISTING_OPERANDS
                           ? make_parts(hoisting, values, pass, operand_count)
                           : GV_OK;
    free(values);
    return status;
}

/* The hoisted values lie contiguously, along those axes that any of their inputs moves along. */
static gvi_layout layout_of_values(const gvi_pass *first, const gvi_pass *pass, const gvi_domain *domain) {
    size_t shape[GV_MAX_RANK];
    for (int axis = 0; axis < domain->rank; axis++) {
        shape[axis] = 1;
        for (unsigned i = 0; i < pass->operand_count; i++)
            if (first->operands[i].read && domain->operands[i].layout.steps[axis] != 0)
                shape[axis] = domain->shape[axis];
    }
    return gvi_contiguous(domain->rank, shape);
}

bool gvi_make_hoisted_call(gvi_hoisted_call *made, gvi_hoisting *hoisting, const gvi_call *call,
                           const gvi_pass *pass, char *memory) {
    const gvi_domain *domain = gvi_domain_of(call, pass);
    if (call->on_host || domain->length < GVI_HOISTING_LENGTH) return false;
    const gvi_pass *first = hoisting->passes;
    const gvi_layout values = layout_of_values(first, pass, domain);
    size_t count = gvi_count_elements(&values);
    if (count > domain->length / GVI_HOISTING_REPEATS) return false;

    *made = (gvi_hoisted_call){*call, .program = {.pass_count = 2, .passes = hoisting->passes},
                               .domains = {*domain, *domain}};
    made->call.program = &made->program;
    made->call.domains = made->domains;
    made->call.temporaries = made->temporaries;
    made->domains[0].operands = made->domains[1].operands = made->accesses;
    made->domains[0].length = count;
    memcpy(made->domains[0].shape, values.shape, sizeof values.shape);
    memcpy(made->accesses, domain->operands, pass->operand_count * sizeof(gvi_access));
    for (unsigned i = 0; i < pass->operand_count && memory; i++)
        if (pass->operands[i].role == GVI_TEMPORARY)
            made->temporaries[i] = call->temporaries[pass->operands[i].number];
    for (unsigned i = pass->operand_count; i < first->operand_count; i++) {
        gvi_layout *layout = &made->accesses[i].layout;
        *layout = values;
        gvi_broadcast_to(layout, &domain->operands->layout);
        made->temporaries[i] = memory ? memory + made->bytes : NULL;
        made->bytes +=
            (count * gvi_size_of(first->operands[i].dtype) / VALUES_ALIGNMENT + 1) * VALUES_ALIGNMENT;
    }
    return true;
}
