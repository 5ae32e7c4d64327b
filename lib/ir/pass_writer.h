/* Writes the instructions of one pass at a time, as a schedule lays them out. */
#ifndef GVI_IR_PASS_WRITER_H
#define GVI_IR_PASS_WRITER_H

#include "ir/schedule.h"

/* What a pass is for: a node that goes to `place`, or a reduction whose cell that is. */
typedef struct {
    uint16_t phase;
    gvi_node_id node;
    bool reduces;
    gvi_place place;
} gvi_root;

/* Each node may bring a scalar for each argument, and a store. */
enum {
    GVI_MAX_ROOTS = GVI_MAX_INSTRUCTIONS + GVI_MAX_VARIABLES,
    GVI_MAX_PASS_LENGTH = (GVI_MAX_ARITY + 2) * GVI_MAX_ROOTS
};

typedef struct {
    const gvi_graph *graph;
    gvi_schedule schedule;
    gvi_place saved_at[GVI_MAX_INSTRUCTIONS];      /* where later passes find a node that was saved */
    uint16_t host_positions[GVI_MAX_INSTRUCTIONS]; /* the instruction of each node on the host */

    /* The rest is the writer's own. */
    unsigned phase;
    gvi_pass pass;
    struct {
        uint16_t collected_in, written_in; /* phase + 1 */
        uint16_t position;                 /* its instruction, or for a node on the host its scalar */
    } nodes[GVI_MAX_INSTRUCTIONS];
    gvi_node_id order[GVI_MAX_INSTRUCTIONS]; /* from here on, nothing need start as zeros */
    gvi_instruction code[GVI_MAX_PASS_LENGTH];
    gvi_place operands[2 * GVI_MAX_ROOTS];
    uint16_t scalars[GVI_MAX_INSTRUCTIONS];
} gvi_pass_writer;

/* `roots` are those of one phase, in the order of their nodes. On failure the caller still frees `pass`. */
gv_status gvi_write_pass(gvi_pass *pass, gvi_pass_writer *writer, const gvi_root *roots, unsigned count);

#endif
