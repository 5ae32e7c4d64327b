/* Steps of SUNDIALS' CVODE on the 2-D heat equation, on a fusing stream and on an ordinary one. The linker
 * wraps the library's functions that the N_Vector calls, to count launches and waits. */
#include <cvode/cvode.h>
#include <math.h>
#include <nvector_gpuvec.h>
#include <stdio.h>
#include <stdlib.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include "race.h"

enum { STEPS = 20 };

static struct {
    bool is_on;
    size_t calls, launches, waits, fused_calls;
} counts;

/* The stream counts the launches of the calls that it has held. */
static gv_status count(gv_status status, bool waits, bool launches) {
    size_t fused_calls, unused;
    if (!counts.is_on) return status;
    gv_stream_fusion_counts(NULL, &fused_calls, &unused);
    if (launches && fused_calls == counts.fused_calls) counts.launches += gv_last_launches();
    counts.fused_calls = fused_calls;
    counts.calls++;
    counts.waits += waits;
    return status;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(gv_eval) __real_gv_eval, __wrap_gv_eval;
__typeof__(gv_axpy) __real_gv_axpy, __wrap_gv_axpy;
__typeof__(gv_download) __real_gv_download, __wrap_gv_download;

gv_status __wrap_gv_eval(const char *source, const gv_arg *args, size_t n) {
    return count(__real_gv_eval(source, args, n), args[n - 1].kind == GV_ARG_OUT, true);
}

gv_status __wrap_gv_axpy(gv_vec *y, double a, const gv_vec *x) {
    return count(__real_gv_axpy(y, a, x), false, true);
}

gv_status __wrap_gv_download(void *to, const gv_vec *from, size_t n) {
    return count(__real_gv_download(to, from, n), true, false);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct {
    N_Vector state;
    void *solver;
    double time;
} problem;

/* Time is in units of the squared spacing. */
static int rate_of_change(realtype time, N_Vector state, N_Vector rate, void *user) {
    gv_vec *u = N_VGetVector_GpuVec(state), *du = N_VGetVector_GpuVec(rate);
    (void)time, (void)user;
    return GV_EVAL("du = shift(u, 1, axis=0) + shift(u, -1, axis=0) + shift(u, 1, axis=1) + shift(u, -1, "
                   "axis=1) - 4*u",
                   u, du)
               ? -1
               : 0;
}

/* Two modes, each of which decays by itself. */
#define EXACT                                                                                                \
    "def mode(k) { h = k / (size(u, axis=0) + 1)\n"                                                          \
    "    return sinpi(h * (index(u, axis=0) + 1)) * sinpi(h * (index(u, axis=1) + 1)) * exp(-8 * sinpi(h / " \
    "2)**2 * t) }\n"                                                                                         \
    "exact = mode(1) + mode(size(u, axis=0) // 3)\n"

static void set_to_start(const problem *heat) {
    GV_EVAL(EXACT "u = exact", gv_arg_vec("u", N_VGetVector_GpuVec(heat->state)), gv_arg_float("t", 0));
}

static void solve(problem *heat, bool fuses) {
    gv_stream_set_fusion(NULL, fuses);
    set_to_start(heat);
    int failure = CVodeReInit(heat->solver, 0, heat->state);
    for (int step = 0; step < STEPS && !failure; step++)
        failure = CVode(heat->solver, 20, heat->state, &heat->time, CV_ONE_STEP);
    if (failure) fail("CVODE failed");
}

static void on_fusing_stream(void *context) {
    solve(context, true);
}

static void on_ordinary_stream(void *context) {
    solve(context, false);
}

static bool is_right(void *context) {
    const problem *heat = context;
    double error = 1;
    GV_EVAL(EXACT "error = max(abs(u - exact))", gv_arg_vec("u", N_VGetVector_GpuVec(heat->state)),
            gv_arg_float("t", heat->time), &error);
    return heat->time > 0 && error < 1e-5;
}

static void wait_for_stream(void) {
    gv_sync(NULL);
}

static void print_counts(problem *heat, bool fuses, size_t side) {
    size_t before, after;
    counts.calls = counts.launches = counts.waits = 0;
    gv_stream_fusion_counts(NULL, &counts.fused_calls, &before);
    counts.is_on = true;
    solve(heat, fuses);
    counts.is_on = false;
    wait_for_stream();
    gv_stream_fusion_counts(NULL, &counts.fused_calls, &after);
    fprintf(stderr, "CVODE on %zu x %zu, %s stream: %.1f calls, %.1f launches and %.1f waits a step\n", side,
            side, fuses ? "a fusing" : "an ordinary", (double)counts.calls / STEPS,
            (double)(counts.launches + after - before) / STEPS, (double)counts.waits / STEPS);
}

static void race_side(int side_log2, SUNContext context) {
    const size_t side = (size_t)1 << side_log2;
    problem heat = {N_VNew_GpuVec(NULL, GV_SHAPE(side, side), context),
                    .solver = CVodeCreate(CV_BDF, context)};
    exit_on_library_error();
    set_to_start(&heat);
    SUNLinearSolver gmres = SUNLinSol_SPGMR(heat.state, SUN_PREC_NONE, 0, context);
    if (CVodeInit(heat.solver, rate_of_change, 0, heat.state) || CVodeSStolerances(heat.solver, 1e-7, 1e-9) ||
        CVodeSetLinearSolver(heat.solver, gmres, NULL))
        fail("CVODE could not be set up");
    race(&(event){"20 steps of CVODE", 2 * side_log2, 0, &heat, NULL, is_right, wait_for_stream,
                  .dtype = "f64"},
         (const contender[]){{"gpuvec", on_fusing_stream}, {"An ordinary stream", on_ordinary_stream}}, 2);
    for (int fuses = 0; fuses < 2; fuses++) print_counts(&heat, fuses, side);
    SUNLinSolFree(gmres);
    CVodeFree(&heat.solver);
    N_VDestroy(heat.state);
}

int main(int argc, char **argv) {
    (void)argc;
    choose_rows(argv + 1);
    SUNContext context;
    setenv("GV_DEVICE", "gpu:0", 0);
    gv_set_jit(GV_JIT_ALWAYS); /* the steady state */
    SUNContext_Create(NULL, &context);
    if (is_chosen("small")) race_side(8, context);
    if (is_chosen("large")) race_side(12, context);
    SUNContext_Free(&context);
    return 0;
}
