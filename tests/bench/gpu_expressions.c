/* The library's own kinds of kernel and entry points beside one another. */
#include <math.h>

#include "gpu.h"

typedef struct {
    const char *source;
    float (*expected)(float a, float b);
    gv_vec *a, *b, *c;
} operands;

static void evaluate(void *context) {
    const operands *on = context;
    gv_vec *a = on->a, *b = on->b, *c = on->c;
    GV_EVAL(on->source, a, b, c);
}

static void interpreted(void *context) {
    gv_set_jit(GV_JIT_NEVER);
    evaluate(context);
}

static void generated(void *context) {
    gv_set_jit(GV_JIT_ALWAYS);
    evaluate(context);
}

static void named(void *context) {
    const operands *on = context;
    gv_add(on->c, on->a, on->b);
}

static void reset(void *context) {
    gv_fill(((operands *)context)->c, (double)NAN);
}

static bool is_right(void *context) {
    const operands *on = context;
    float got[1024];
    gv_download(got, on->c, COUNT_OF(got));
    for (size_t i = 0; i < COUNT_OF(got); i++)
        if (got[i] != on->expected(host_inputs[0][i], host_inputs[1][i])) return false;
    return true;
}

static void race_source(const char *work, int log2, operands on, contender ours, contender other) {
    size_t n = (size_t)1 << log2;
    gv_vec_slice(&on.a, pristine[0], 0, n, 1);
    gv_vec_slice(&on.b, pristine[1], 0, n, 1);
    gv_vec_create(&on.c, NULL, GV_F32, n);
    race(&(event){work, log2, 12 * (double)n, &on, reset, is_right, wait_for_gpu},
         (const contender[]){ours, other}, 2);
    gv_set_jit(GV_JIT_AUTO);
    gv_vec_free(on.a);
    gv_vec_free(on.b);
    gv_vec_free(on.c);
}

/* Each formula is C, and as text it is the expression too. */
#define FORMULA(name, formula)                 \
    static float name##_of(float a, float b) { \
        return formula;                        \
    }                                          \
    static const operands name = {.source = "c = " #formula, .expected = name##_of};
FORMULA(one_op, a + b)
FORMULA(four_ops, (a + b) * (a - 2 * b))
FORMULA(eight_ops, ((a + b) * (a - 2 * b) + 3) * a - b * b)
FORMULA(twelve_ops, (((a + b) * (a - 2 * b) + 3) * a - b * b) * (a * 5 + b) - 7)

void race_expressions(void) {
    const contender interpreter = {"gpuvec", interpreted, INTERPRETER}, compiled = {"gpuvec", generated};
    if (starts_row("interpreter")) {
        race_source("4 ops", LARGEST_LOG2, four_ops, interpreter, compiled);
        race_source("8 ops", LARGEST_LOG2, eight_ops, interpreter, compiled);
        race_source("12 ops", LARGEST_LOG2, twelve_ops, interpreter, compiled);
    }
    if (starts_row("eval"))
        race_source("gv_eval of c = a + b", 10, one_op, (contender){"gpuvec", evaluate},
                    (contender){"gv_add", named});
}
