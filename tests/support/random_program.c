#include "random_program.h"

#include <stdio.h>

#include "inputs.h"
#include "numbers.h"

static gv_status population_variance(double *result, const gv_vec *x) {
    return gv_var(result, x, 0);
}

static gv_status index_of_maximum(double *result, const gv_vec *x) {
    size_t index = 0;
    gv_status status = gv_argmax(&index, x);
    *result = (double)index;
    return status;
}

static const struct {
    const char *name;
    gv_status (*function)(double *, const gv_vec *);
} reductions[] = {{"sum", gv_sum},
                  {"mean", gv_mean},
                  {"min", gv_min},
                  {"max", gv_max},
                  {"norm", gv_norm},
                  {"prod", gv_prod},
                  {"var", population_variance},
                  {"argmax", index_of_maximum}};

static gv_dtype any_dtype(void) {
    return random_below(3) ? (gv_dtype)(GV_BOOL + random_below(GV_F64)) : GV_F32;
}

static int add_instruction(random_program *program, program_instruction instruction, int arity) {
    for (int i = 0; i < arity; i++) {
        program->instructions[instruction.args[i]].is_read = true;
        if (instruction.kind == CONVERT || instruction.kind == APPLY)
            instruction.single =
                (i == 0 || instruction.single) && program->instructions[instruction.args[i]].single;
    }
    program->instructions[program->count] = instruction;
    return program->count++;
}

static int converted(random_program *program, int value, gv_dtype dtype) {
    return program->instructions[value].dtype == dtype
               ? value
               : add_instruction(program, (program_instruction){CONVERT, dtype, .args = {value}}, 1);
}

static int applied(random_program *program, const reference_op *op, gv_dtype dtype, const int args[3]) {
    program_instruction instruction = {APPLY, op->gives_bool ? GV_BOOL : dtype, .op = op};
    for (int i = 0; i < op->arity && i < 3; i++)
        instruction.args[i] = converted(program, args[i], argument_dtype(op, i, dtype));
    return add_instruction(program, instruction, op->arity);
}

static int constant(random_program *program, gv_dtype dtype) {
    return add_instruction(
        program,
        (program_instruction){CONSTANT, dtype, true, .which = (int)random_below(dtype == GV_BOOL ? 2 : 9)},
        0);
}

static int any_earlier(const random_program *program) {
    for (;;) {
        size_t reach = random_below(2) && program->count > 6 ? 6 : (size_t)program->count;
        int value = program->count - 1 - (int)random_below(reach);
        if (program->instructions[value].kind != STORE) return value;
    }
}

static int without_nans(random_program *program, int value, gv_dtype dtype) {
    int is_nan = applied(program, find_op("isnan"), dtype, (int[3]){value});
    return applied(program, find_op("where"), dtype, (int[3]){is_nan, constant(program, dtype), value});
}

static void add_op(random_program *program) {
    static const char *const arithmetic[] = {"add", "sub", "mul",
                                             "square"}; /* the interpreter treats these apart */
    int args[3] = {any_earlier(program), any_earlier(program), any_earlier(program)};
    const reference_op *op;
    gv_dtype dtype;
    do {
        op = random_below(4) ? &reference_ops[random_below(reference_op_count)]
                             : find_op(arithmetic[random_below(4)]);
        dtype = random_below(3) ? program->instructions[args[0]].dtype : any_dtype();
    } while (!op_accepts(op, dtype));
    if (random_below(5) == 0) args[random_below(3)] = constant(program, dtype);
    /* The sign of a computed NaN is unspecified, and these two would show it. */
    if (op->unary == gv_signbit || op->binary == gv_copysign)
        args[op->arity - 1] = without_nans(program, args[op->arity - 1], dtype);
    applied(program, op, dtype, args);
}

static int read_variable(random_program *program, int variable) {
    return add_instruction(program,
                           (program_instruction){READ, program->variables[variable].dtype,
                                                 program->variables[variable].length == 1, .which = variable},
                           0);
}

static void add_store(random_program *program, int variable, int value) {
    if (program->variables[variable].length == 1 && !program->instructions[value].single)
        value = add_instruction(program,
                                (program_instruction){REDUCE, GV_F64, true,
                                                      .which = (int)random_below(COUNT_OF(reductions)),
                                                      .args = {value}},
                                1);
    add_instruction(program,
                    (program_instruction){STORE, .is_read = true, .which = variable, .args = {value}}, 1);
}

random_program *new_random_program(int ops) {
    random_program *program = scratch(sizeof *program);
    program->n = 1 + random_below(random_below(4) ? 1500 : 12000);
    for (int i = 0; i < PROGRAM_VARIABLES; i++) {
        gv_dtype dtype = program->variables[i].dtype = i == 0 ? GV_I64 : any_dtype();
        size_t length = program->variables[i].length = i > 1 && random_below(4) == 0 ? 1 : program->n;
        program->variables[i].where = random_below(3)
                                          ? (placement){0, 1, ON_DEVICE}
                                          : (placement){random_below(9), random_below(2) ? 1 : -2, ON_DEVICE};
        void *values = program->variables[i].values = scratch(length * sizeof(uint64_t));
        fill_random(dtype, values, length);
        for (size_t at = 0; at < length && i % 2; at++) write_element(dtype, values, at, any_value(dtype));
        read_variable(program, i);
    }
    for (int i = 0; i < ops; i++) {
        size_t choice = random_below(12);
        int variable = 1 + (int)random_below(PROGRAM_VARIABLES - 1);
        if (choice == 0) add_store(program, variable, any_earlier(program));
        if (choice <= 1) read_variable(program, variable);
        if (choice == 2)
            add_instruction(program,
                            (program_instruction){REDUCE, GV_F64, true,
                                                  .which = (int)random_below(COUNT_OF(reductions)),
                                                  .args = {any_earlier(program)}},
                            1);
        if (choice > 2) add_op(program);
    }
    add_store(program, 1, any_earlier(program));
    int digest = 0; /* whatever nothing has read goes into variable 0 */
    for (int i = 1, count = program->count; i < count; i++)
        if (!program->instructions[i].is_read)
            digest = applied(program, find_op("add"), GV_I64, (int[3]){digest, i});
    add_store(program, 0, digest);
    return program;
}

static const char *source_of(const random_program *program) {
    char *source = scratch(65536), *end = source;
    for (int i = 0; i < program->count; i++) {
        const program_instruction *instruction = &program->instructions[i];
        end += instruction->kind == STORE ? sprintf(end, "v%d = (", instruction->which)
                                          : sprintf(end, "t%d = %s(", i, gv_dtype_name(instruction->dtype));
        if (instruction->kind == READ || instruction->kind == CONSTANT)
            end += sprintf(end, instruction->kind == READ ? "v%d" : "%d", instruction->which);
        if (instruction->kind == CONVERT || instruction->kind == STORE)
            end += sprintf(end, "t%d", instruction->args[0]);
        if (instruction->kind == REDUCE)
            end += sprintf(end, "%s(t%d)", reductions[instruction->which].name, instruction->args[0]);
        if (instruction->kind == APPLY) {
            end += sprintf(
                end, "%.*s(",
                (int)(strlen(instruction->op->name) - (strstr(instruction->op->name, "_vec") ? 4 : 0)),
                instruction->op->name);
            for (int k = 0; k < instruction->op->arity; k++)
                end +=
                    sprintf(end, "t%d%s", instruction->args[k], k + 1 < instruction->op->arity ? ", " : ")");
        }
        end = stpcpy(end, ")\n");
    }
    return source;
}

static void make_variables(const random_program *program, guarded variables[PROGRAM_VARIABLES]) {
    for (int i = 0; i < PROGRAM_VARIABLES; i++)
        variables[i] = new_guarded(program->variables[i].dtype, program->variables[i].length,
                                   program->variables[i].where, program->variables[i].values);
}

static void run_as_one(const random_program *program, void *results[PROGRAM_VARIABLES], bool planned) {
    static const char *const names[PROGRAM_VARIABLES] = {"v0", "v1", "v2", "v3", "v4", "v5"};
    guarded variables[PROGRAM_VARIABLES];
    gv_arg args[PROGRAM_VARIABLES];
    make_variables(program, variables);
    for (int i = 0; i < PROGRAM_VARIABLES; i++) args[i] = gv_arg_vec(names[i], variables[i].view);
    gv_plan *plan = NULL;
    if (planned) OK(gv_record_begin(test_stream));
    OK(gv_eval(source_of(program), args, PROGRAM_VARIABLES));
    if (planned) OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan));
    gv_plan_free(plan);
    for (int i = 0; i < PROGRAM_VARIABLES; i++) results[i] = guarded_contents(&variables[i]);
}

void run_fused(const random_program *program, void *results[PROGRAM_VARIABLES]) {
    run_as_one(program, results, false);
}

void run_planned(const random_program *program, void *results[PROGRAM_VARIABLES]) {
    run_as_one(program, results, true);
}

void run_op_by_op(const random_program *program, void *results[PROGRAM_VARIABLES]) {
    guarded variables[PROGRAM_VARIABLES];
    gv_vec *values[MAX_PROGRAM_LENGTH] = {NULL};
    make_variables(program, variables);
    for (int i = 0; i < program->count; i++) {
        const program_instruction *instruction = &program->instructions[i];
        gv_vec *args[3] = {values[instruction->args[0]], values[instruction->args[1]],
                           values[instruction->args[2]]};
        double scalar = instruction->which;
        values[i] = instruction->kind == STORE
                        ? variables[instruction->which].view
                        : new_vector(instruction->dtype, instruction->single ? 1 : program->n);
        if (instruction->kind == REDUCE) OK(reductions[instruction->which].function(&scalar, args[0]));
        OK(instruction->kind == APPLY ? call_op(instruction->op, values[i], args)
           : instruction->kind == REDUCE || instruction->kind == CONSTANT
               ? gv_fill(values[i], scalar)
               : gv_copy(values[i],
                         instruction->kind == READ ? variables[instruction->which].view : args[0]));
    }
    for (int i = 0; i < PROGRAM_VARIABLES; i++) results[i] = guarded_contents(&variables[i]);
}

void expect_same_results(const random_program *program, void *const *got, void *const *want,
                         const char *what) {
    for (int i = 0; i < PROGRAM_VARIABLES; i++) {
        for (size_t at = 0; at < program->variables[i].length; at++) {
            long double a = read_element(program->variables[i].dtype, got[i], at),
                        b = read_element(program->variables[i].dtype, want[i], at);
            if (same_value(a, b)) continue;
            fputs(source_of(program), stderr);
            ck_abort_msg("%s: v%d[%zu] is %.21Lg, not %.21Lg, with n = %zu", what, i, at, a, b, program->n);
        }
    }
}
