/* A program: what every call becomes. It is scheduled once, and does not change afterwards. */
#ifndef GVI_IR_PROGRAM_H
#define GVI_IR_PROGRAM_H

#include <stdatomic.h>

#include "ir/graph.h"

/* Arithmetic on scalars alone is done once, on the host, before the passes. */
typedef struct {
    gvi_instruction instruction;
    gvi_value constant;
} gvi_host_instruction;

typedef struct {
    uint8_t op, type, result;
    uint16_t divisor;    /* a scalar of the pass */
    uint16_t targets[2]; /* operands of the pass that receive the result, or GVI_NONE */
} gvi_pass_reduction;

typedef enum {
    GVI_PASS_SINGLE, /* over one element, whatever the call's length */
    GVI_PASS_MAP,    /* over every element */
    GVI_PASS_KINDS
} gvi_pass_kind;

/* One loop over the elements: one kernel on a GPU. It numbers its own operands and scalars, so passes that
 * compute alike are alike. */
typedef struct {
    gvi_pass_kind kind;
    bool uses_index;
    unsigned length, operand_count, scalar_count, reduction_count, slot_count;
    unsigned cost; /* for each element, in the op table's units */
    gvi_instruction *code;
    gvi_place *operands;
    uint16_t *scalars; /* the host instruction behind each */
    gvi_pass_reduction reductions[GVI_MAX_PASS_REDUCTIONS];
    _Atomic(struct gvi_translation *) translation;
} gvi_pass;

static inline gvi_combiner gvi_combiner_of(const gvi_pass *pass, unsigned reduction) {
    return gvi_reductions[pass->reductions[reduction].op].combiner;
}

/* The start of what a backend has worked out about a pass and keeps with it. */
typedef struct gvi_translation {
    void (*destroy)(struct gvi_translation *);
} gvi_translation;

typedef struct {
    atomic_uint references;
    unsigned variable_count, host_code_length, pass_count, cell_count, temporary_count;
    gvi_place variables[GVI_MAX_VARIABLES];
    gvi_graph *graph; /* what it was made from, so that it can be scheduled again */
    gvi_host_instruction *host_code;
    gvi_pass *passes;
    uint8_t *temporary_dtypes;
} gvi_program;

static inline void gvi_program_retain(gvi_program *program) {
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
}

void gvi_program_release(gvi_program *program);

#endif
