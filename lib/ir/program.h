/* A program: what every call becomes. It is scheduled once, and does not change afterwards. */
#ifndef GVI_IR_PROGRAM_H
#define GVI_IR_PROGRAM_H

#include <stdatomic.h>

#include "scalar/op.h"

enum {
    GVI_MAX_INSTRUCTIONS = 4096,
    GVI_MAX_VARIABLES = 64,
    GVI_MAX_LIVE_VALUES = 128,
    GVI_MAX_PASS_REDUCTIONS = 16, /* further ones wait for the next pass */
    GVI_NONE = 0xffff
};

typedef enum {
    GVI_LOAD,     /* this element of operand `source`, widened */
    GVI_LOAD_ONE, /* the only element of operand `source`, widened */
    GVI_SCALAR,   /* scalar `source` of the pass */
    GVI_INDEX,    /* this element's logical index, as i64 */
    GVI_APPLY,    /* `op` of `args` */
    GVI_STORE,    /* args[0], narrowed, into operand `source` */
    GVI_REDUCE,   /* args[0] and args[1] into reduction `source` of the pass */
    /* The rest are only found among the host's instructions, beside GVI_APPLY. */
    GVI_CONSTANT,
    GVI_ARGUMENT,  /* the call's scalar argument `source` */
    GVI_CHECK_FIT, /* args[0], if the dtype in `op` holds it; `source` is its offset in the text */
    GVI_LENGTH     /* the call's length, as i64 */
} gvi_kind;

typedef struct {
    uint8_t kind, op, arity;
    uint8_t type;        /* the dtype in memory for loads and stores, else the arguments' compute type */
    uint8_t result;      /* the compute type of the value that it gives */
    uint8_t slot;        /* no value that is live at the same time has this one, its own arguments included */
    bool outlives_store; /* a load whose value is still wanted after its operand is overwritten */
    bool unused;         /* in place of padding, so that instructions compare as bytes */
    uint16_t source;
    uint16_t last_use;
    uint16_t args[GVI_MAX_ARITY]; /* earlier instructions */
} gvi_instruction;

/* Arithmetic on scalars alone is done once, on the host, before the passes. */
typedef struct {
    gvi_instruction instruction;
    gvi_value constant;
} gvi_host_instruction;

typedef enum {
    GVI_VECTOR,   /* a variable: a vector of the call's length */
    GVI_SINGLE,   /* a variable: a vector of length 1 */
    GVI_RESULT,   /* a variable: a value for the host */
    GVI_CELL,     /* one value that a pass leaves for a later one */
    GVI_TEMPORARY /* a vector that a pass leaves for a later one */
} gvi_role;

/* Memory that a pass touches. Variables, cells and temporaries are each numbered from 0. */
typedef struct {
    uint8_t role, dtype;
    bool read, written;
    uint16_t number;
} gvi_place;

static inline bool gvi_is_vector(gvi_place place) {
    return place.role == GVI_VECTOR || place.role == GVI_TEMPORARY;
}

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
    gvi_host_instruction *host_code;
    gvi_pass *passes;
    uint8_t *temporary_dtypes;
} gvi_program;

static inline void gvi_program_retain(gvi_program *program) {
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
}

void gvi_program_release(gvi_program *program);

#endif
