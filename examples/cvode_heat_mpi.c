/* The heat equation on a square with SUNDIALS' CVODE. Each MPI rank has a band of rows, as an MPIPlusX
 * vector. usage: mpirun -n 4 cvode_heat_mpi [SIDE [unfused]] */
#include <cvode/cvode.h>
#include <nvector/nvector_mpiplusx.h>
#include <nvector_gpuvec.h>
#include <stdio.h>
#include <stdlib.h>
#include <sunlinsol/sunlinsol_spgmr.h>

enum { MAX_SIDE = 16384 };

typedef struct {
    MPI_Comm line;
    int side, first_row, rows;
    gv_vec *above, *below; /* the neighbours' rows, or zeros at a wall */
} band;

static gv_vec *elements_of(N_Vector vector) {
    return N_VGetVector_GpuVec(N_VGetLocalVector_MPIPlusX(vector));
}

static void pass_row(const band *own, gv_vec *u, int sent, gv_vec *received, int direction) {
    static double out[MAX_SIDE], in[MAX_SIDE];
    gv_vec *edge;
    int from, to;
    MPI_Cart_shift(own->line, 0, direction, &from, &to);
    gv_vec_select(&edge, u, 0, (size_t)sent);
    if (to != MPI_PROC_NULL) gv_download(out, edge, (size_t)own->side);
    MPI_Sendrecv(out, own->side, MPI_DOUBLE, to, 0, in, own->side, MPI_DOUBLE, from, 0, own->line,
                 MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL) gv_upload(received, in, (size_t)own->side);
    gv_vec_free(edge);
}

/* Time is in units of the squared spacing. */
static int rate_of_change(realtype time, N_Vector state, N_Vector rate, void *user) {
    const band *own = user;
    gv_vec *u = elements_of(state), *du = elements_of(rate), *above = own->above, *below = own->below;
    (void)time;
    pass_row(own, u, 0, below, -1);
    pass_row(own, u, own->rows - 1, above, 1);
    const gv_status status =
        GV_EVAL("i = index(u, axis=0); last = size(u, axis=0) - 1\n"
                "du = (i == 0 ? above : shift(u, 1, axis=0)) + (i == last ? below : shift(u, -1, axis=0)) +\n"
                "     shift(u, 1, axis=1) + shift(u, -1, axis=1) - 4*u",
                u, du, above, below);
    return status == GV_OK ? 0 : -1;
}

/* The exact solution is two modes, each of which decays by itself. This sets `u` to it, and gives the largest
 * change. */
static double set_to_solution(const band *own, gv_vec *u, double t) {
    const int side = own->side, first_row = own->first_row, fast = side / 3;
    double change = 1;
    GV_EVAL("def mode(k) { h = k / (side + 1); i = first_row + index(u, axis=0); j = index(u, axis=1)\n"
            "              return sinpi(h * (i + 1)) * sinpi(h * (j + 1)) * exp(-8 * sinpi(h / 2)**2 * t) }\n"
            "exact = mode(1) + mode(fast); change = max(abs(u - exact)); u = exact",
            u, side, first_row, fast, t, &change);
    return change;
}

static int integrate(band *own, N_Vector state, double end, SUNContext context) {
    void *solver = CVodeCreate(CV_BDF, context);
    SUNLinearSolver gmres = SUNLinSol_SPGMR(state, SUN_PREC_NONE, 0, context);
    size_t calls = 0, launches = 0;
    long steps = 0;
    double reached, began = MPI_Wtime();
    const int failed = CVodeInit(solver, rate_of_change, 0, state) || CVodeSetUserData(solver, own) ||
                       CVodeSStolerances(solver, 1e-7, 1e-9) || CVodeSetLinearSolver(solver, gmres, NULL) ||
                       CVode(solver, end, state, &reached, CV_NORMAL) || CVodeGetNumSteps(solver, &steps) ||
                       gv_sync(NULL);
    gv_stream_fusion_counts(NULL, &calls, &launches);
    if (own->first_row == 0)
        printf("%ld steps in %.3f s; the stream fused %zu calls into %zu launches\n", steps,
               MPI_Wtime() - began, calls, launches);
    SUNLinSolFree(gmres);
    CVodeFree(&solver);
    return failed;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const long side = argc > 1 ? strtol(argv[1], NULL, 10) : 64;
    const double end = 20;
    int rank, ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (side < ranks || side > MAX_SIDE) {
        fprintf(stderr, "the side must be from %d to %d\n", ranks, MAX_SIDE);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    band own = {.side = (int)side};
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, (int[]){0}, 0, &own.line);
    MPI_Comm_rank(own.line, &rank);
    own.first_row = own.side * rank / ranks;
    own.rows = own.side * (rank + 1) / ranks - own.first_row;

    SUNContext context;
    SUNContext_Create(&own.line, &context);
    N_Vector local = N_VNew_GpuVec(NULL, GV_SHAPE(own.rows, side), context);
    N_Vector state = local ? N_VMake_MPIPlusX(own.line, local, context) : NULL;
    gv_stream_set_fusion(NULL, argc < 3);
    GV_EVAL("above = zeros(side); below = above", side, gv_arg_new("above", &own.above),
            gv_arg_new("below", &own.below));
    double error = 1;
    if (state) {
        N_VConst(0, state);
        set_to_solution(&own, elements_of(state), 0);
        if (integrate(&own, state, end, context) == 0) error = set_to_solution(&own, elements_of(state), end);
    }
    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    printf("rank %d is within %.1e of the exact solution\n", rank, error);
    N_VDestroy(state), N_VDestroy(local);
    gv_vec_free(own.above), gv_vec_free(own.below);
    SUNContext_Free(&context);
    MPI_Finalize();
    return !(error < 1e-5);
}
