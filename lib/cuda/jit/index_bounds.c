#include "cuda/jit/index_bounds.h"

#include <math.h>

/* A bound is the most that a value's size can be. In f64 it cannot overflow. */
static double bound_of_coordinate(const gvi_domain *domain, unsigned operand) {
    const gvi_access *access = &domain->operands[operand];
    double bound = fabs((double)access->offset);
    for (int axis = 0; axis < domain->rank; axis++)
        bound += fabs((double)access->layout.steps[axis]) * (double)(domain->shape[axis] - 1);
    return bound;
}

/* A factor counts as at least 1, so that the other must fit too. */
static double bound_of_op(const gvi_pass *pass, const gvi_instruction *instruction, const double *by_slot) {
    const bool multiplies = instruction->op == GVI_OP_mul;
    double bound = multiplies;
    for (unsigned i = instruction->op == GVI_OP_where; i < instruction->arity; i++) {
        const double argument = by_slot[pass->code[instruction->args[i]].slot];
        bound = multiplies ? bound * GVI_MAX(argument, 1) : bound + argument;
    }
    return bound;
}

static bool fit_in_pass(const gvi_call *call, const gvi_pass *pass) {
    double by_slot[GVI_MAX_LIVE_VALUES];
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        double *bound = &by_slot[instruction->slot];
        if (instruction->kind == GVI_SCALAR)
            *bound = fabs((double)call->scalars[pass->scalars[instruction->source]].i64);
        else if (instruction->kind == GVI_COORDINATE)
            *bound = bound_of_coordinate(gvi_domain_of(call, pass), instruction->source);
        else if (instruction->kind == GVI_CHECK_INDEX) /* it is -1, or less than the length */
            *bound = by_slot[pass->code[instruction->args[1]].slot] + 1;
        else if (instruction->is_index_arithmetic &&
                 (*bound = bound_of_op(pass, instruction, by_slot)) > INT32_MAX)
            return false;
    }
    return true;
}

bool gvi_indices_fit_i32(const gvi_configuration *configuration) {
    const gvi_pass *first = configuration->first;
    for (const gvi_pass *pass = first; pass < first + configuration->variant.pass_count; pass++)
        if (pass->has_index_arithmetic && !fit_in_pass(configuration->call, pass)) return false;
    return true;
}
