/* Sums over shards have the bits of sums over the whole vector. Run it with any number of ranks. */
#include <gpuvec_mpi.h>
#include <stdio.h>

static int count_wrong(gv_dtype dtype, size_t n) {
    const gv_mpi_shard shard = gv_mpi_make_shard(MPI_COMM_WORLD, n);
    gv_vec *a, *b, *own_a, *own_b;
    double whole[2] = {0}, sharded[2];
    gv_vec_create(&a, NULL, dtype, n);
    gv_vec_create(&b, NULL, dtype, n);
    GV_EVAL("a = exp(9 * normal(1, index(a))); b = normal(2, index(b))", a, b);
    gv_vec_slice(&own_a, a, shard.start, shard.count, 1);
    gv_vec_slice(&own_b, b, shard.start, shard.count, 1);
    gv_sum(&whole[0], a), gv_dot(&whole[1], a, b);
    gv_mpi_sum(&sharded[0], &shard, own_a), gv_mpi_dot(&sharded[1], &shard, own_a, own_b);
    gv_vec_free(a), gv_vec_free(b), gv_vec_free(own_a), gv_vec_free(own_b);
    if (whole[0] == sharded[0] && whole[1] == sharded[1] && gv_take_error(NULL) == GV_OK) return 0;
    fprintf(stderr, "%zu %s: %a and %a, not %a and %a. %s\n", n, gv_dtype_name(dtype), sharded[0], sharded[1],
            whole[0], whole[1], gv_last_error());
    return 1;
}

/* Only the first rank's vector has the wrong length. */
static int misses_a_failure(void) {
    const gv_mpi_shard shard = gv_mpi_make_shard(MPI_COMM_WORLD, 100000);
    gv_vec *x;
    double result;
    gv_vec_create(&x, NULL, GV_F32, shard.count + (shard.start == 0));
    gv_fill(x, 1);
    const gv_status status = gv_mpi_sum(&result, &shard, x);
    gv_vec_free(x);
    return status != (shard.start == 0 ? GV_ERR_LENGTH : GV_OK) || !isnan(result);
}

int main(int argc, char **argv) {
    static const size_t lengths[] = {0, 1, 511, 512, 513, 1025, 8192, 8193, 33333, 1000003};
    int wrong = 0;
    MPI_Init(&argc, &argv);
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        wrong += count_wrong(GV_F32, lengths[i]) + count_wrong(GV_F64, lengths[i]);
    wrong += misses_a_failure();
    MPI_Finalize();
    return wrong != 0;
}
