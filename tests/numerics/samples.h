/* Checksums of every op on every dtype, over seeded samples. It needs no Check, so that it runs under QEMU
 * too. */
#ifndef TESTS_NUMERICS_SAMPLES_H
#define TESTS_NUMERICS_SAMPLES_H

#include <gpuvec.h>
#include <stdbool.h>

enum { MAX_SAMPLED_OPS = 128 };

typedef struct {
    const char *op;
    uint64_t checksum;
    unsigned kernel_kinds; /* as gv_last_bodies gives them */
} sampled_op;

/* `together` puts many ops in each expression, so that no direct kernel serves. Gives their count, or 0 if a
 * call has failed. */
size_t sample_ops(sampled_op found[MAX_SAMPLED_OPS], gv_stream *stream, gv_dtype dtype, bool together);

#endif
