/* Instructions, and the memory that they touch. A graph and the passes that are made from it share these. */
#ifndef GVI_IR_INSTRUCTION_H
#define GVI_IR_INSTRUCTION_H

#include "scalar/op.h"
#include "scalar/scan.h"
#include "scalar/scatter.h"

enum {
    GVI_MAX_INSTRUCTIONS = 4200,
    GVI_MAX_VARIABLES = 64,
    GVI_MAX_LIVE_VALUES = 128,
    GVI_MAX_PASS_REDUCTIONS = 16, /* further ones wait for the next pass */
    GVI_MAX_PASS_SCATTERS = 8,    /* likewise */
    GVI_MAX_LOOP_DEPTH = 8,
    GVI_MAX_ARRAY_LOOPS = 64,
    GVI_NONE = 0xffff
};

typedef enum {
    GVI_LOAD,       /* this element of operand `source`, widened */
    GVI_LOAD_ONE,   /* the only element of operand `source`, widened */
    GVI_SCALAR,     /* scalar `source` of the pass */
    GVI_INDEX,      /* this element's logical index, as i64 */
    GVI_COORDINATE, /* this element's offset in operand `source`, which has steps but no memory, as i64 */
    GVI_GATHER,     /* from operand `source`, as the gvi_gather_mode in `op` says */
    /* gvi_position_of(args[0], args[1], op). Where that is -1, the index and the tag args[2] are written to
       operand `source`. All are i64. */
    GVI_CHECK_INDEX,
    GVI_SCAN,    /* the gvi_scan_mode in `op`, of args[0] from the start of this element's row */
    GVI_SCATTER, /* into operand `source`, as the gvi_scatter_mode in `op` says */
    GVI_APPLY,   /* `op` of `args` */
    GVI_STORE,   /* args[0], narrowed, into operand `source` */
    GVI_REDUCE,  /* args[0] and args[1] into reduction `source` of the pass */
    /* An elementwise loop is its GVI_CARRY values, a GVI_LOOP, its body and a GVI_END_LOOP. Elements may go
       through it in groups of any size: the body leaves the carried values of a finished element alone. */
    GVI_CARRY, /* starts as args[0], and is the one kind of value that changes */
    /* Its rounds are one i64: args[0], or with no argument scalar `source`. Its slot counts them. The scalar
       args[1] says how many to expect, and `op` is set if they are sure to fit in an i32. */
    GVI_LOOP,
    GVI_ROUND,    /* of the loop args[0], as i64 from 0 */
    GVI_WHILE,    /* a group leaves the loop args[1] once the bool args[0] is false in all its elements */
    GVI_NEXT,     /* gives the carried args[0] the value args[1] */
    GVI_END_LOOP, /* of the loop args[0] */
    /* These three are only found in a graph. */
    GVI_COMPLEX, /* args[0] + i args[1]. Every complex value is one, and whatever uses it takes those parts */
    GVI_LOOP_RESULT, /* the carried args[0], after the GVI_END_LOOP args[1] */
    GVI_BARRIER,     /* counts as a write, where a loop over whole arrays starts or ends */
    /* The rest are only found among the host's instructions, beside GVI_APPLY. */
    GVI_CONSTANT,
    GVI_ARGUMENT,    /* the call's scalar argument `source` */
    GVI_CHECK_FIT,   /* args[0], if the dtype in `op` holds it; `source` is its offset in the text */
    GVI_LENGTH,      /* the call's length, as i64 */
    GVI_AXIS_LENGTH, /* of variable `source` along axis `op`, which counts from the last, as i64 */
    GVI_AXIS_STEP,   /* likewise */
    GVI_BUDGET,      /* item `source` of the call's gvi_budget */
    GVI_GUARD        /* the program only serves calls in which the bool args[0] is `source` */
} gvi_kind;

/* What one launch may do, so that no loop holds the device for long. Zeros set no limit. */
enum {
    GVI_SHARE_OF_A_LAUNCH, /* that one element takes, for each unit of cost */
    GVI_MIN_AT_ONCE,       /* elements; fewer take as long */
    GVI_MAX_AT_ONCE,       /* elements; more take several launches */
    GVI_BUDGET_ITEMS
};
typedef gvi_f64 gvi_budget[GVI_BUDGET_ITEMS];

/* A gather or scatter goes to the element at the offset args[0], unless the mask args[1] is negative. Then
 * the offset means nothing, and a gather gives 0. Both are i64, and a gather of arity 1 has no mask. */
typedef enum {
    GVI_GATHER_LOAD, /* that element, widened */
    GVI_GATHER_FIND  /* the offset at which GVI_SCATTER_INSERT, with these arguments, has left its key */
} gvi_gather_mode;

/* It has no padding, so instructions compare as bytes. */
typedef struct {
    uint8_t kind, op, arity;
    uint8_t type;        /* the dtype in memory for loads and stores, else the arguments' compute type */
    uint8_t result;      /* the compute type of the value that it gives */
    uint8_t slot;        /* no value that is live at the same time has this one, its own arguments included */
    bool outlives_store; /* a load whose value is still wanted after its operand is overwritten */
    bool is_index_arithmetic; /* in a pass, an i64 op on coordinates, checked indices and scalars alone */
    uint16_t source;
    uint16_t last_use;
    uint16_t args[GVI_MAX_ARITY]; /* earlier instructions */
} gvi_instruction;

/* For each element, in the op table's units. */
static inline unsigned gvi_cost_of(const gvi_instruction *instruction) {
    return instruction->kind == GVI_APPLY ? gvi_ops[instruction->op].cost : instruction->kind != GVI_SCALAR;
}

typedef enum {
    GVI_VECTOR,    /* a variable: a vector of any length but 1 */
    GVI_SINGLE,    /* a variable: a vector of length 1 */
    GVI_RESULT,    /* a variable: a value for the host */
    GVI_CELL,      /* one value that a pass leaves for a later one */
    GVI_TEMPORARY, /* a vector that a pass leaves for a later one */
    GVI_BAD_INDEX, /* the call's gvi_bad_index */
    GVI_NOWHERE    /* the operand of a GVI_COORDINATE */
} gvi_role;

/* Memory that a pass touches. Variables, cells and temporaries are each numbered from 0. */
typedef struct {
    uint8_t role, dtype;
    bool read, written;
    uint16_t number;
    /* In a pass. One variable or temporary is an operand for each layout that it is reached through. */
    uint16_t layout; /* of the program, or GVI_NONE for a gather, scatter or check */
    bool varies;     /* it is loaded or stored element by element */
    bool is_local;   /* a temporary that the pass writes, and that only its own run of passes reads */
    /* A complex vector is two variables. Its real part has the number of the other here, and all else has 0.
     */
    uint8_t imaginary;
} gvi_place;

static inline bool gvi_same_memory(gvi_place a, gvi_place b) {
    return a.role == b.role && a.number == b.number && a.role < GVI_BAD_INDEX;
}

/* Lengths, and perhaps steps and an offset, that the host works out for each call. Each is a value of the
 * host, and axes count from the last. An axis of length 1 has GVI_NONE for both. With an offset of GVI_NONE
 * it is only a shape, and stands for the whole of a variable or temporary as that lies in memory. */
typedef struct {
    uint16_t lengths[GV_MAX_RANK], steps[GV_MAX_RANK], offset;
} gvi_symbolic_layout;

/* Every graph and program starts with these two. The second has one axis, of the call's length. */
enum { GVI_NO_AXES, GVI_FLAT };

/* A bit for each axis whose length is not 1. */
static inline unsigned gvi_axes_of(const gvi_symbolic_layout *layout) {
    unsigned axes = 0;
    for (unsigned axis = 0; axis < GV_MAX_RANK; axis++)
        axes |= (unsigned)(layout->lengths[axis] != GVI_NONE) << axis;
    return axes;
}

#endif
