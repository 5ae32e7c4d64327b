/* The same solver across MPI ranks, each with a band of the grid and a GPU of its own. Run it with `mpirun -n
 * 4`. The solution has the same bits for any number of ranks, which each checks by solving alone too. */
#include <gpuvec_mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "poisson.h"

enum { MAX_ITERATIONS = 2000, POINTS = SIDE * SIDE };

/* Ranks on one machine take its GPUs in turn. With no GPU, or with GV_DEVICE set, the library chooses. */
static int own_device(void) {
    MPI_Comm machine;
    int local_rank, gpus = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    gv_device_count(&gpus);
    return gpus > 0 && !getenv("GV_DEVICE") ? local_rank % gpus : GV_DEVICE_AUTO;
}

static void stop_on_error(void) {
    const char *why;
    if (gv_take_error(&why) == GV_OK) return;
    fprintf(stderr, "%s\n", why);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static double dot(const gv_mpi_shard *shard, const gv_vec *a, const gv_vec *b) {
    double result;
    gv_mpi_dot(&result, shard, a, b);
    stop_on_error();
    return result;
}

/* Sends a row's worth from one place of the padded vector, `direction` ranks on, and receives one at another.
 */
static void pass_row(MPI_Comm comm, gv_vec *padded, size_t sent, size_t received, int direction) {
    double out[SIDE] = {0}, in[SIDE] = {0};
    gv_vec *edge, *ghost;
    int from, to;
    MPI_Cart_shift(comm, 0, direction, &from, &to);
    gv_vec_slice(&edge, padded, sent, SIDE, 1);
    gv_vec_slice(&ghost, padded, received, SIDE, 1);
    gv_download(out, edge, SIDE);
    MPI_Sendrecv(out, SIDE, MPI_DOUBLE, to, 0, in, SIDE, MPI_DOUBLE, from, 0, comm, MPI_STATUS_IGNORE);
    gv_upload(ghost, in, SIDE);
    gv_vec_free(edge);
    gv_vec_free(ghost);
}

static int iterate(const band *b, const gv_mpi_shard *shard) {
    gv_vec *x = b->x, *r = b->r, *p = b->p, *q = b->q;
    int iterations = 0;
    for (double rr = dot(shard, r, r), unused; rr > 1e-24 && iterations < MAX_ITERATIONS; iterations++) {
        pass_row(shard->comm, b->padded, SIDE, SIDE + shard->count, -1);
        pass_row(shard->comm, b->padded, shard->count, 0, 1);
        apply_stencil(b, gv_arg_out("pq", GV_F64, &unused));
        const double alpha = rr / dot(shard, p, q);
        gv_axpy(r, -alpha, q);
        const double next = dot(shard, r, r), beta = next / rr;
        GV_EVAL("x += alpha * p; p = r + beta * p", x, alpha, p, r, beta); /* no message needed */
        rr = next;
    }
    return iterations;
}

static gv_mpi_shard solve(band *own, int *iterations, gv_stream *stream, MPI_Comm ranks) {
    MPI_Comm line;
    int count;
    MPI_Comm_size(ranks, &count);
    MPI_Cart_create(ranks, 1, &count, (int[]){0}, 0, &line);
    const gv_mpi_shard shard = gv_mpi_make_shard(line, POINTS);
    if (shard.count < SIDE) {
        fprintf(stderr, "the grid is too small for %d ranks\n", count);
        MPI_Abort(ranks, 2);
    }
    make_band(own, stream, shard.start, shard.count);
    *iterations = iterate(own, &shard);
    MPI_Comm_free(&line);
    return shard;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    gv_stream *stream;
    band own, whole;
    int iterations, alone;
    size_t different = 1;
    gv_stream_create(&stream, own_device());
    const gv_mpi_shard shard = solve(&own, &iterations, stream, MPI_COMM_WORLD);
    solve(&whole, &alone, stream, MPI_COMM_SELF);
    gv_vec *part = own.x, *x = whole.x;
    GV_EVAL("different = sum(part != x[start : start + size(part)])", part, x,
            gv_arg_int("start", (int64_t)shard.start), &different);
    const double error = greatest_error(&own);
    stop_on_error();
    printf("from point %zu: %d iterations, error %.1e, %zu points unlike one rank's\n", shard.start,
           iterations, error, different);
    free_band(&own);
    free_band(&whole);
    gv_stream_free(stream);
    MPI_Finalize();
    return !(error < 1e-9 && different == 0 && iterations == alone);
}
