/* The rows in which two builds race. A new one needs a call, its right answer, and a line of the table. */
#include <math.h>
#include <string.h>

#include "against.h"

/* Defines run_NAME and NAME_of. */
#define WORK(name, call, answer)                \
    static void run_##name(build *gv) {         \
        call;                                   \
    }                                           \
    static double name##_of(const inputs *in) { \
        return answer;                          \
    }

static void find_argmax(build *gv) {
    size_t index = 0;
    gv->argmax(&index, gv->x);
    gv->result = (double)index;
}

static void evaluate(build *gv) {
    gv->eval(gv->source, gv->args, gv->arg_count);
}

WORK(add, gv->add(gv->out, gv->x, gv->y), in->x + in->y)
WORK(scale, gv->scale(gv->out, gv->x, 0.75), 0.75 * in->x)
WORK(axpy, gv->axpy(gv->out, 0.75, gv->x), 0.75 * in->x + OUT_AT_FIRST)
WORK(exp, gv->exp(gv->out, gv->x), exp(in->x))
WORK(sum, gv->sum(&gv->result, gv->x), in->sum)
WORK(dot, gv->dot(&gv->result, gv->x, gv->y), in->dot)
WORK(norm, gv->norm(&gv->result, gv->x), sqrt(in->sum_of_squares))
WORK(argmax, find_argmax(gv), in->argmax)
WORK(mean, gv->mean(&gv->result, gv->x), in->sum / in->n)
WORK(var, gv->var(&gv->result, gv->x, 0), in->sum_of_squares / in->n - pow(mean_of(in), 2))
WORK(std, gv->std(&gv->result, gv->x, 0), sqrt(var_of(in)))
WORK(chain, evaluate(gv), (in->x + in->y) * (in->x + 2 * in->y) + 3 * in->x)
WORK(softmax, evaluate(gv), exp(in->x) / in->sum_of_exp)
WORK(plan, gv->plan_run(gv->plan), in->x + in->y / 16)

static const char chain[] = "out = (x + y) * (x + 2*y) + 3*x";
static const char softmax[] = "e = exp(x - max(x)); out = e / sum(e)";

static void bind(build *gv) {
    gv->args[0] = gv->arg_vec("out", gv->out);
    gv->args[1] = gv->arg_vec("x", gv->x);
    gv->args[2] = gv->arg_vec("y", gv->y);
    gv->arg_count = strchr(gv->source, 'y') ? 3 : 2;
}

static void interpret(build *gv) {
    bind(gv);
    gv->set_jit(GV_JIT_NEVER);
}

static void compile(build *gv) {
    bind(gv);
    gv->prepare(gv->source, gv->args, gv->arg_count);
}

static void record_nine_ops(build *gv) {
    gv->set_jit(GV_JIT_ALWAYS); /* or its kernel would change in the middle of the race */
    gv->record_begin(gv->stream);
    gv->add(gv->out, gv->x, gv->y);
    for (int i = 0; i < 4; i++) {
        gv->axpy(gv->out, 1, gv->x);
        gv->scale(gv->out, gv->out, 0.5);
    }
    gv->record_end(gv->stream, &gv->plan);
}

/* clang-format off */
#define LENGTHS {10, 20, 26}
#define DOES(name) run_##name, name##_of
#define INTERPRETED(source) DOES(source), interpret, source, GV_BODY_GENERATED
#define COMPILED(source) DOES(source), compile, source, GV_BODY_INTERPRETER

const row rows[] = {
    {"elementwise", "add",                 {GV_F32, GV_BF16}, LENGTHS, DOES(add)},
    {"elementwise", "scale",               {GV_F32, GV_BF16}, LENGTHS, DOES(scale)},
    {"elementwise", "axpy",                {GV_F32, GV_BF16}, LENGTHS, DOES(axpy)},
    {"elementwise", "exp",                 {GV_F32, GV_BF16}, LENGTHS, DOES(exp)},
    {"reductions",  "sum",                 {GV_F32, GV_F64},  LENGTHS, DOES(sum)},
    {"reductions",  "dot",                 {GV_F32, GV_F64},  LENGTHS, DOES(dot)},
    {"reductions",  "norm",                {GV_F32, GV_F64},  LENGTHS, DOES(norm)},
    {"reductions",  "argmax",              {GV_F32, GV_F64},  LENGTHS, DOES(argmax)},
    {"reductions",  "mean",                {GV_F32, GV_F64},  LENGTHS, DOES(mean)},
    {"reductions",  "var",                 {GV_F32, GV_F64},  LENGTHS, DOES(var)},
    {"reductions",  "std",                 {GV_F32, GV_F64},  LENGTHS, DOES(std)},
    {"expressions", "interpreted-chain",   {GV_F32},          LENGTHS, INTERPRETED(chain)},
    {"expressions", "interpreted-softmax", {GV_F32},          LENGTHS, INTERPRETED(softmax)},
    {"expressions", "compiled-chain",      {GV_F32},          LENGTHS, COMPILED(chain)},
    {"expressions", "compiled-softmax",    {GV_F32},          LENGTHS, COMPILED(softmax)},
    {"plans",       "ops",                 {GV_F32},          LENGTHS, DOES(plan), record_nine_ops},
    {"cpu",         "add",                 {GV_F32},          {4, 24}, DOES(add)},
    {"cpu",         "eval",                {GV_F32},          {4},     DOES(chain), bind, chain},
    {"cpu",         "sum",                 {GV_F32},          {4, 24}, DOES(sum)},
};
/* clang-format on */

const size_t row_count = COUNT_OF(rows);
