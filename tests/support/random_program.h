/* Random well-typed programs, which can be run as one expression or one op at a time as named ops. */
#ifndef TESTS_RANDOM_PROGRAM_H
#define TESTS_RANDOM_PROGRAM_H

#include "guarded.h"
#include "reference.h"

enum { PROGRAM_VARIABLES = 6, MAX_PROGRAM_LENGTH = 1024 };

typedef struct {
    enum { READ, CONSTANT, CONVERT, APPLY, REDUCE, STORE } kind;
    gv_dtype dtype;
    bool single, is_read;
    int which; /* the variable, the constant or the reduction */
    const reference_op *op;
    int args[3];
} program_instruction;

typedef struct {
    size_t n;
    struct {
        gv_dtype dtype;
        size_t length;
        placement where;
        void *values;
    } variables[PROGRAM_VARIABLES];
    int count;
    program_instruction instructions[MAX_PROGRAM_LENGTH];
} random_program;

random_program *new_random_program(int ops);

/* Each runs on test_stream, and leaves each variable's final elements in `results`. */
void run_fused(const random_program *program, void *results[PROGRAM_VARIABLES]);
void run_planned(const random_program *program, void *results[PROGRAM_VARIABLES]);
void run_op_by_op(const random_program *program, void *results[PROGRAM_VARIABLES]);

void expect_same_results(const random_program *program, void *const *got, void *const *want,
                         const char *what);

#endif
