/* The f32 math functions on one CPU thread, beside glibc's libmvec, and on inputs of which half are special.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "race.h"

/* X(name, inputs, least input, greatest input) */
/* clang-format off */
#define FUNCTIONS(X) \
    X(exp, 1, -20, 20) X(exp2, 1, -20, 20) X(expm1, 1, -5, 5) X(log, 1, 0.01, 100) X(log2, 1, 0.01, 100) \
    X(log10, 1, 0.01, 100) X(log1p, 1, -0.9, 10) X(sin, 1, -10, 10) X(cos, 1, -10, 10) X(tan, 1, -10, 10) \
    X(asin, 1, -1, 1) X(acos, 1, -1, 1) X(atan, 1, -10, 10) X(sinh, 1, -5, 5) X(cosh, 1, -5, 5) X(tanh, 1, -5, 5) \
    X(asinh, 1, -10, 10) X(acosh, 1, 1, 10) X(atanh, 1, -0.99, 0.99) X(cbrt, 1, -100, 100) X(erf, 1, -3, 3) \
    X(erfc, 1, -3, 3) X(pow, 2, 0.1, 5) X(atan2, 2, -10, 10) X(hypot, 2, -10, 10)
/* clang-format on */
#define ARGUMENTS_1(a, b) a
#define ARGUMENTS_2(a, b) a, b

enum { LOG2 = 12, N = 1 << LOG2 };

static gv_vec *ordinary[2], *special[2], *out;
static float wanted[N];

/* glibc declares its vector functions only under -ffast-math, which would flush subnormals for the library
 * too. */
#define CONTENDERS(name, inputs, ...)                                                                  \
    __attribute__((simd("notinbranch"))) float name##f(ARGUMENTS_##inputs(float, float)); /* NOLINT */ \
    static void name##_ours(gv_vec *const *in) {                                                       \
        gv_##name(out, ARGUMENTS_##inputs(in[0], in[1]));                                              \
    }                                                                                                  \
    static void name##_peer(float *restrict y, const float *a, const float *b) {                       \
        (void)b;                                                                                       \
        for (int i = 0; i < N; i++) y[i] = name##f(ARGUMENTS_##inputs(a[i], b[i]));                    \
    }
FUNCTIONS(CONTENDERS)

typedef struct {
    const char *name;
    void (*ours)(gv_vec *const *);
    void (*peer)(float *restrict, const float *, const float *);
    double least, greatest;
} function;

#define ROW(name, inputs, least, greatest) {#name, name##_ours, name##_peer, least, greatest},
static function functions[] = {FUNCTIONS(ROW)};
static gv_vec *const *last_inputs;

static void ours(void *context) {
    ((const function *)context)->ours(last_inputs = ordinary);
}

static void ours_on_special(void *context) {
    ((const function *)context)->ours(last_inputs = special);
}

static void with_libmvec(void *context) {
    last_inputs = ordinary;
    ((const function *)context)->peer(gv_vec_data(out), gv_vec_data(ordinary[0]), gv_vec_data(ordinary[1]));
}

static void reset(void *context) {
    (void)context;
    gv_fill(out, 12345);
}

static bool is_right(void *context) {
    const float *got = gv_vec_data(out);
    ((const function *)context)->peer(wanted, gv_vec_data(last_inputs[0]), gv_vec_data(last_inputs[1]));
    for (int i = 0; i < N; i++)
        if (got[i] != wanted[i] && !(isnan(got[i]) && isnan(wanted[i])) &&
            !(fabsf(got[i] - wanted[i]) <= 1e-6F * fabsf(wanted[i]) + 1e-44F))
            return false;
    return true;
}

static void no_wait(void) {}

int main(int argc, char **argv) {
    (void)argc;
    choose_rows(argv + 1);
    setenv("GV_DEVICE", "cpu", 1);
    setenv("GV_CPU_THREADS", "1", 1);
    gv_vec_create(&out, NULL, GV_F32, N);
    for (function *each = functions; each < functions + COUNT_OF(functions); each++) {
        if (!is_chosen(each->name)) continue;
        const double least = each->least, greatest = each->greatest;
        for (int seed = 0; seed < 2; seed++)
            GV_EVAL("x = lerp(least, greatest, uniformf(seed)); k = i32(8 * uniformf(seed + 2))\n"
                    "s = k == 0 ? inf : k == 1 ? nan : k == 2 ? 0 : k == 3 ? 1e-40 : x",
                    gv_arg_range(NULL, N), least, greatest, seed, gv_arg_new("x", &ordinary[seed]),
                    gv_arg_new("s", &special[seed]));
        exit_on_library_error();
        race(&(event){each->name, LOG2, 0, each, reset, is_right, no_wait, .threads = 1},
             (const contender[]){
                 {"gpuvec", ours}, {"libmvec", with_libmvec}, {"gpuvec", ours_on_special, SPECIAL}},
             3);
        for (int i = 0; i < 2; i++) gv_vec_free(ordinary[i]), gv_vec_free(special[i]);
    }
    gv_vec_free(out);
    return 0;
}
