/* Joins the graphs of several calls into one program, which gives the bits that they give in turn. */
#ifndef GVI_IR_SPLICE_H
#define GVI_IR_SPLICE_H

#include "ir/program.h"

/* Each axis's length, from the last axis. Equal lengths have one number, and a length of 1 has 0. */
typedef struct {
    uint8_t lengths[GV_MAX_RANK];
} gvi_numbered_shape;

/* No variable that is written shares memory with another. */
typedef struct {
    uint8_t role, dtype;
    bool is_temporary; /* nothing but these calls can read it */
    bool is_real_part; /* the next is likely to be its imaginary one */
    gvi_numbered_shape shape;
} gvi_spliced_variable;

/* All that the joined program depends on. No program here has loops. */
typedef struct {
    bool repeats; /* so a temporary's last value may be read by the next run */
    unsigned call_count, variable_count, length_count;
    const gvi_program *const *programs;
    const gvi_spliced_variable *variables;
    /* For each call in turn: the number of each of its variables, and then a gvi_numbered_shape for each of
     * its layouts from GVI_FLAT on. */
    const uint8_t *numbers;
} gvi_splicing;

typedef struct {
    uint16_t call, position; /* of its host instruction */
} gvi_scalar_source;

/* The program's length is the one numbered 1. Its arguments are the lengths, by number, and then the calls'
 * scalars. */
typedef struct {
    atomic_uint references;
    gvi_program *program; /* NULL if joining would pass a limit, or save no pass */
    unsigned scalar_count;
    gvi_scalar_source scalars[];
} gvi_spliced;

gv_status gvi_splice(gvi_spliced **spliced, const gvi_splicing *calls);
void gvi_release_spliced(gvi_spliced *spliced);

#endif
