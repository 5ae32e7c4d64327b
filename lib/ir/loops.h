/* The source's loops, as nodes of a graph. No backend has a break for one element, or must stop at once: the
 * graph keeps a mask of the elements that are still in the loop, and carries the others' values unchanged. */
#ifndef GVI_IR_LOOPS_H
#define GVI_IR_LOOPS_H

#include "ir/carried.h"

enum { GVI_MAX_CARRIED = 96 };

typedef enum {
    GVI_IN_ONE_PASS, /* an elementwise loop */
    GVI_IN_LAUNCHES, /* a long one, whose pass is repeated for some of its rounds at a time */
    GVI_IN_PASSES    /* each round is passes of its own */
} gvi_loop_form;

/* The loop's shape is that of its mask. Each carried value's shape includes it. */
typedef struct gvi_loop {
    struct gvi_loop *outer; /* or NULL */
    gvi_loop_form form;
    gvi_layout_id shape;
    gvi_node_id rounds;    /* an i64 that is not negative */
    gvi_node_id at_a_time; /* rounds, for GVI_IN_LAUNCHES */
    bool has_break;
    unsigned count;
    gvi_carried carried[GVI_MAX_CARRIED + 3];

    /* gvi_open_loop sets the rest. */
    gvi_node_id round;      /* from 0 */
    gvi_node_id inner_cost; /* of its inner loops in one round, as an f64 of the host */
    gvi_node_id head;
    gvi_array_loop *passes;
    gvi_nesting outside, between; /* the second is within the passes, and outside their own loop */
    bool has_mask;
    bool holds_values; /* some elements may go through the rest of the round after they have left */
} gvi_loop;

/* How many of start, start + step, ... come before stop. The step may be 0 only if it is on the device. */
gvi_node_id gvi_count_rounds(gvi_graph *graph, gvi_node_id start, gvi_node_id stop, gvi_node_id step);

/* These three read and write the variables among the carried values. The caller sets and takes the others. */
void gvi_open_loop(gvi_graph *graph, gvi_loop *loop);
void gvi_break_if(gvi_graph *graph, gvi_loop *loop, gvi_node_id condition);
void gvi_close_loop(gvi_graph *graph, gvi_loop *loop);

/* Before a write to a part of a carried array, which this may give a new value. Gives a mask, or GVI_NONE. If
 * the write is done only where that holds, gvi_note_masked_write saves the loop a copy of the array. */
gvi_node_id gvi_mask_for_write(gvi_graph *graph, const gvi_loop *loop, gvi_carried *carried);
void gvi_note_masked_write(gvi_graph *graph, gvi_carried *carried);

/* For an elementwise loop whose body is complete: the form that keeps its launches short, behind guards. It
 * sets `at_a_time`. */
gvi_loop_form gvi_form_within_budget(gvi_graph *graph, gvi_loop *loop, const gvi_budget budget);

#endif
