/* The same solver across MPI ranks, each with a band of rows and a GPU of its own. Run it with `mpirun -n 4`.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "poisson.h"

enum { MAX_ITERATIONS = 2000 };

static int rank, ranks;

/* Ranks on one machine take its GPUs in turn. With no GPU, or with GV_DEVICE set, the library chooses. */
static int own_device(void) {
    MPI_Comm machine;
    int local_rank, gpus = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    gv_device_count(&gpus);
    return gpus > 0 && !getenv("GV_DEVICE") ? local_rank % gpus : GV_DEVICE_AUTO;
}

static void stop_on_error(void) {
    const char *why;
    if (gv_take_error(&why) == GV_OK) return;
    fprintf(stderr, "rank %d: %s\n", rank, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* MPI_Allreduce may add in any order. In rank order, every rank and every run gets the same bits. */
static double sum_over_ranks(double own) {
    double shares[SIDE], sum = 0;
    stop_on_error();
    MPI_Allgather(&own, 1, MPI_DOUBLE, shares, 1, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int i = 0; i < ranks; i++) sum += shares[i];
    return sum;
}

/* Rows are counted in the padded vector, so 0 is the upper ghost. */
static void pass_row(gv_vec *padded, size_t sent, int to, size_t received, int from) {
    double out[SIDE] = {0}, in[SIDE] = {0};
    gv_vec *edge, *ghost;
    gv_vec_slice(&edge, padded, sent * SIDE, SIDE, 1);
    gv_vec_slice(&ghost, padded, received * SIDE, SIDE, 1);
    gv_download(out, edge, SIDE);
    MPI_Sendrecv(out, SIDE, MPI_DOUBLE, to, 0, in, SIDE, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    gv_upload(ghost, in, SIDE);
    gv_vec_free(edge);
    gv_vec_free(ghost);
}

static int solve(const band *b, size_t rows) {
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
        iterations = 0;
    gv_vec *x = b->x, *r = b->r, *p = b->p, *q = b->q;
    double share = 0;
    gv_dot(&share, r, r);
    for (double rr = sum_over_ranks(share); rr > 1e-24 && iterations < MAX_ITERATIONS; iterations++) {
        pass_row(b->padded, 1, above, rows + 1, below);
        pass_row(b->padded, rows, below, 0, above);
        apply_stencil(b, gv_arg_out("pq", GV_F64, &share));
        double alpha = rr / sum_over_ranks(share);
        GV_EVAL("r -= alpha * q; share = sum(r * r)", r, alpha, q, &share);
        double next = sum_over_ranks(share), beta = next / rr;
        GV_EVAL("x += alpha * p; p = r + beta * p", x, alpha, p, r, beta); /* no message needed */
        rr = next;
    }
    return iterations;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > SIDE) {
        fprintf(stderr, "the grid has only %d rows for %d ranks\n", SIDE, ranks);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    int first_row = SIDE * rank / ranks, rows = SIDE * (rank + 1) / ranks - first_row;
    gv_stream *stream;
    band own;
    gv_stream_create(&stream, own_device());
    make_band(&own, stream, first_row, rows);
    int iterations = solve(&own, (size_t)rows);
    double error = sum_over_ranks(greatest_error(&own));
    if (rank == 0) printf("%d ranks, %d iterations, error at most %.1e\n", ranks, iterations, error);
    free_band(&own);
    gv_stream_free(stream);
    MPI_Finalize();
    return !(error < 1e-9);
}
