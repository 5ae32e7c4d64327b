/* Sums across MPI ranks with the bits that gv_sum and gv_dot give for the whole vector, for any number of
 * ranks. It needs no library of its own. MPI's own errors go to the communicator's handler. */
#ifndef GPUVEC_MPI_H
#define GPUVEC_MPI_H

#include <gpuvec.h>
#include <math.h>
#include <mpi.h>

enum { GV_MPI_MAX_BLOCKS_ = 4096 };

/* One rank's part of a vector. It is made of whole blocks, each of which is a subtree of the sum. */
typedef struct {
    MPI_Comm comm;
    size_t start, count; /* in elements; a short vector leaves some ranks none */
    size_t block_length, blocks;
} gv_mpi_shard;

/* Cuts `n` elements into nearly equal parts, in rank order. It sends no message. */
static inline gv_mpi_shard gv_mpi_make_shard(MPI_Comm comm, size_t n) {
    gv_mpi_shard shard = {comm, 0, 0, 512, 0};
    int rank = 0, ranks = 1;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    const size_t max_blocks =
        ranks < GV_MPI_MAX_BLOCKS_ / 16 ? 16 * (size_t)ranks : (size_t)GV_MPI_MAX_BLOCKS_;
    while ((shard.blocks = n / shard.block_length + (n % shard.block_length != 0)) > max_blocks)
        shard.block_length *= 2;
    const size_t end = shard.blocks * ((size_t)rank + 1) / (size_t)ranks * shard.block_length;
    shard.start = shard.blocks * (size_t)rank / (size_t)ranks * shard.block_length;
    shard.count = (end < n ? end : n) - shard.start;
    return shard;
}

/* Sums each whole block, and then the remaining elements into the last of `sums`. The first reshape fails
 * unless the vector has shard->count elements. */
static inline gv_status gv_mpi_sum_blocks_(double *sums, const gv_mpi_shard *shard, const gv_vec *a,
                                           const gv_vec *b, int is_dot) {
#define GV_BLOCKS_OF_                                                     \
    "def blocks(x) { count = shard_count; cut = count // block * block\n" \
    "t = f64(reshape(x, shard_count))\n"                                  \
    "return reshape(t[:cut], (count // block, block)), t[cut:] }\n"       \
    "whole, rest = blocks(a); sums = zeros(shard_count // block + 1)\n"
    gv_vec *made;
    const gv_arg args[] = {gv_arg_new("sums", &made), gv_arg_int("shard_count", (int64_t)shard->count),
                           gv_arg_int("block", (int64_t)shard->block_length), gv_arg_const_vec("a", a),
                           gv_arg_const_vec("b", b)};
    gv_status status =
        is_dot ? gv_eval(GV_BLOCKS_OF_
                         "w, r = blocks(b); sums[:-1] = dot(whole, w, axis=1); sums[-1] = dot(rest, r)",
                         args, 5)
               : gv_eval(GV_BLOCKS_OF_ "sums[:-1] = sum(whole, axis=1); sums[-1] = sum(rest)", args, 4);
#undef GV_BLOCKS_OF_
    if (status == GV_OK) status = gv_download(sums, made, gv_vec_length(made));
    gv_vec_free(made);
    return status;
}

static inline gv_status gv_mpi_reduce_(double *result, const gv_mpi_shard *shard, const gv_vec *a,
                                       const gv_vec *b, int is_dot) {
    double sums[GV_MPI_MAX_BLOCKS_ + 1];
    for (size_t i = 0; i <= shard->blocks; i++) sums[i] = 0;
    const gv_status status =
        gv_mpi_sum_blocks_(sums + shard->start / shard->block_length, shard, a, b, is_dot);
    if (status != GV_OK) sums[0] = (double)NAN;
    /* Each sum meets only zeros here, so MPI's order does not matter. */
    MPI_Allreduce(MPI_IN_PLACE, sums, (int)shard->blocks + 1, MPI_DOUBLE, MPI_SUM, shard->comm);
    for (size_t gap = 1; gap < shard->blocks; gap *= 2)
        for (size_t i = 0; i + gap < shard->blocks; i += 2 * gap) sums[i] += sums[i + gap];
    *result = sums[0];
    return status;
}

/* Every rank calls these, with its own shard->count elements of vectors of floats, and gets the result. If a
 * rank fails, it returns the cause, and every rank's result is NaN. Unlike in gv_sum, a partial sum of f64
 * can overflow. */
static inline gv_status gv_mpi_sum(double *result, const gv_mpi_shard *shard, const gv_vec *x) {
    return gv_mpi_reduce_(result, shard, x, NULL, 0);
}

static inline gv_status gv_mpi_dot(double *result, const gv_mpi_shard *shard, const gv_vec *a,
                                   const gv_vec *b) {
    return gv_mpi_reduce_(result, shard, a, b, 1);
}

#endif
