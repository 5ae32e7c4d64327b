/* Writes the instructions of one pass at a time, as a schedule lays them out. */
#ifndef GVI_IR_PASS_WRITER_H
#define GVI_IR_PASS_WRITER_H

#include "ir/schedule.h"

/* What a pass is for: a node that goes to `place`, or a reduction whose result that holds. */
typedef struct {
    uint16_t phase;
    gvi_layout_id shape; /* of its pass */
    gvi_node_id node;
    gvi_node_id writer; /* the store, or else the node itself */
    gvi_place place;
} gvi_root;

/* Each node may bring a scalar for each argument, and a store. */
enum { GVI_MAX_PASS_LENGTH = (GVI_MAX_ARITY + 2) * GVI_MAX_INSTRUCTIONS };

typedef struct {
    const gvi_graph *graph;
    gvi_schedule schedule;
    gvi_place saved_at[GVI_MAX_INSTRUCTIONS];      /* where later passes find what a node saved or wrote */
    uint16_t host_positions[GVI_MAX_INSTRUCTIONS]; /* the instruction of each node on the host */
    bool checks_indices;                           /* one of the passes so far does */

    /* The rest is the writer's own. */
    unsigned phase, pass_number; /* passes count from 1 */
    gvi_pass pass;
    struct {
        uint16_t collected_in, written_in; /* the number of a pass */
        uint16_t position;                 /* its instruction, or for a node on the host its scalar */
    } nodes[GVI_MAX_INSTRUCTIONS];
    gvi_node_id order[GVI_MAX_INSTRUCTIONS]; /* from here on, nothing need start as zeros */
    gvi_instruction code[GVI_MAX_PASS_LENGTH];
    gvi_node_id code_nodes[GVI_MAX_PASS_LENGTH];
    gvi_place operands[2 * GVI_MAX_INSTRUCTIONS];
    uint16_t scalars[GVI_MAX_INSTRUCTIONS];
} gvi_pass_writer;

/* `roots` are those of one phase and shape, in the order of their nodes. On failure the caller still frees
 * `pass`. */
gv_status gvi_write_pass(gvi_pass *pass, gvi_pass_writer *writer, const gvi_root *roots, unsigned count);

#endif
