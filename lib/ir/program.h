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
    GVI_PASS_MAP,    /* over every element; each of its reductions gives one value */
    GVI_PASS_ROWS,   /* the same, but each of its reductions, of which it has some, gives a value for each row
                      */
    /* These two have no reductions, and nothing in them reads memory that one of their scatters writes. */
    GVI_PASS_SCATTER, /* a map that has scatters */
    GVI_PASS_SCAN     /* it has one scan, along its one row axis. Any scatters are stores */
} gvi_pass_kind;

/* One loop over the elements: one kernel on a GPU. It numbers its own operands and scalars, so passes that
 * compute alike are alike. */
typedef struct {
    gvi_pass_kind kind;
    uint16_t shape; /* one of the program's layouts */
    /* A row is the elements that differ only along these. They have a bit each, from the last axis. */
    uint8_t row_axes;
    /* It has the rows of the pass before, so the two belong to one run of passes. Within a run no row touches
     * memory that another row writes, so each may go through all the passes by itself. Operands of a run that
     * are the same memory, and written, have one layout. Its first pass is a GVI_PASS_ROWS, the others are
     * that or have no reductions, and `row_axes` are the last axes. */
    bool continues_rows;
    /* It follows a run, reduces the other axes of the same shape, and shares no written memory with the run.
     * So a backend may read the elements once for both. */
    bool crosses_rows;
    bool uses_index; /* only in a GVI_PASS_MAP */
    bool has_index_arithmetic;
    bool has_loops; /* elementwise ones; it then has no reductions, scatters or rows */
    unsigned length, operand_count, scalar_count, reduction_count, slot_count;
    unsigned cost; /* for each element, in the op table's units, with one round of each loop */
    gvi_instruction *code;
    gvi_node_id *nodes; /* the graph's node behind each instruction, which shows what passes repeat */
    gvi_place *operands;
    uint16_t *scalars; /* the host instruction behind each */
    gvi_pass_reduction reductions[GVI_MAX_PASS_REDUCTIONS];
    _Atomic(struct gvi_translation *) translation;
} gvi_pass;

static inline bool gvi_has_rows(const gvi_pass *pass) {
    return pass->kind == GVI_PASS_ROWS || pass->kind == GVI_PASS_SCAN;
}

/* Whether the operand takes a reduction's result for each row. */
static inline bool gvi_is_row_target(const gvi_pass *pass, unsigned number) {
    return pass->kind == GVI_PASS_ROWS && pass->operands[number].written && !pass->operands[number].varies;
}

static inline gvi_combiner gvi_combiner_of(const gvi_pass *pass, unsigned reduction) {
    return gvi_reductions[pass->reductions[reduction].op].combiner;
}

/* The carried value that the next instruction sets to this one's, if nothing else wants that. Else NULL. */
static inline const gvi_instruction *gvi_only_carried_by(const gvi_pass *pass, unsigned position) {
    const gvi_instruction *next = &pass->code[position + 1];
    return pass->has_loops && next->kind == GVI_NEXT && next->args[1] == position &&
                   next[-1].last_use == position + 1
               ? &pass->code[next->args[0]]
               : NULL;
}

/* The start of what a backend has worked out about a pass and keeps with it. */
typedef struct gvi_translation {
    void (*destroy)(struct gvi_translation *);
} gvi_translation;

typedef struct {
    uint8_t dtype;
    bool is_carried; /* from one round of a loop to the next */
    uint16_t shape;  /* it is contiguous */
} gvi_temporary;

/* Passes that are repeated. Once the i32 in the temporary `flag` is 0, further rounds change nothing that
 * outlasts the loop, so a backend may look at it as seldom as it likes. */
typedef struct {
    uint16_t first_pass, end_pass;
    uint16_t end;    /* of the loops that are within it, which follow it */
    uint16_t rounds; /* a host instruction: how often at most */
    uint16_t total;  /* likewise: the rounds of the source's loop, of which each of these may do many */
    uint16_t flag;   /* or GVI_NONE */
} gvi_pass_loop;

typedef struct {
    atomic_uint references;
    uint64_t id;     /* unlike its address, no later program has it */
    bool has_shapes; /* as its graph has */
    bool checks_indices;
    bool has_complex; /* variables */
    bool has_loops;   /* of either kind */
    unsigned variable_count, host_code_length, pass_count, cell_count, temporary_count, loop_count;
    gvi_place variables[GVI_MAX_VARIABLES]; /* the layout of each is its shape */
    uint8_t ranks[GVI_MAX_VARIABLES];       /* of new vectors */
    gvi_symbolic_layout *layouts;           /* of host instructions */
    gvi_graph *graph;                       /* what it was made from, so that it can be scheduled again */
    gvi_host_instruction *host_code;
    gvi_pass *passes;
    gvi_temporary *temporaries;
    gvi_pass_loop *loops;
} gvi_program;

/* The end of the run of passes that `pass` is in. */
static inline const gvi_pass *gvi_end_of_run(const gvi_program *program, const gvi_pass *pass) {
    do pass++;
    while (pass < program->passes + program->pass_count && pass->continues_rows);
    return pass;
}

static inline void gvi_program_retain(gvi_program *program) {
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
}

void gvi_program_release(gvi_program *program);

/* Of a pass that no backend has seen. Even if this fails, the copy is to be freed with its program. */
gv_status gvi_copy_pass(gvi_pass *copy, const gvi_pass *pass);

/* Whether the same kernels serve both, where their passes are plain. */
bool gvi_compute_alike(const gvi_program *a, const gvi_program *b);

/* Roughly the bytes that it takes, with what backends keep for its passes. */
size_t gvi_weigh_program(const gvi_program *program);

#endif
