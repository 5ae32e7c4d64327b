/* usage: fusion [--list | ROW...]. Named ops on a fusing stream and in a plan, beside an ordinary stream and
 * one expression. A build with DEVICE as 0 uses the GPU. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "race.h"

#ifndef DEVICE
#define DEVICE GV_DEVICE_CPU
#endif

enum { CHECKED = 1024, LONGEST_SOURCE = 2048 };

typedef struct {
    size_t n;
    int rounds;
    gv_vec *in[3], *out;
    void (*calls)(void *context);
    char source[LONGEST_SOURCE]; /* the same work */
    gv_plan *plan;
    float want[CHECKED]; /* from the ordinary stream */
    uint64_t sequence;
} work;

static gv_stream *stream;
static int threads;

/* It ends each contender's turn. */
static void wait_for_stream(void) {
    gv_stream_set_fusion(stream, 0);
    gv_sync(stream);
}

static void on_fusing_stream(void *context) {
    gv_stream_set_fusion(stream, 1);
    ((work *)context)->calls(context);
    gv_flush(stream);
}

static void on_ordinary_stream(void *context) {
    ((work *)context)->calls(context);
}

static void as_plan(void *context) {
    work *own = context;
    if (!own->plan) {
        gv_record_begin(stream);
        own->calls(own);
        gv_record_end(stream, &own->plan);
    }
    gv_plan_run(own->plan);
}

static void reset(void *context) {
    work *own = context;
    gv_uniform(own->out, 9);
}

static bool is_right(void *context) {
    work *own = context;
    float got[CHECKED];
    gv_download(got, own->out, CHECKED);
    for (int i = 0; i < CHECKED; i++)
        if (!(fabsf(got[i] - own->want[i]) <= 1e-4F * fmaxf(1, fabsf(own->want[i])))) return false;
    return true;
}

static void race_work(work *own, const char *name, int log2, const contender *contenders, size_t count) {
    own->n = (size_t)1 << log2;
    gv_vec_create(&own->out, stream, GV_F32, own->n);
    for (unsigned i = 0; i < COUNT_OF(own->in); i++) {
        gv_vec_create(&own->in[i], stream, GV_F32, own->n);
        GV_EVAL("x = 0.5 + uniformf(i)", gv_arg_vec("x", own->in[i]), i);
    }
    reset(own);
    own->calls(own);
    gv_download(own->want, own->out, CHECKED);
    exit_on_library_error();
    race(&(event){name, log2, 0, own, reset, is_right, wait_for_stream, .threads = threads}, contenders,
         count);
    gv_plan_free(own->plan);
    gv_vec_free(own->out);
    for (size_t i = 0; i < COUNT_OF(own->in); i++) gv_vec_free(own->in[i]);
}

/* ---- Rounds of gv_add and gv_scale ---- */

static void add_and_scale(void *context) {
    const work *own = context;
    for (int i = 0; i < own->rounds; i++) {
        gv_add(own->out, own->out, own->in[0]);
        gv_scale(own->out, own->out, 0.5);
    }
}

static void chain_by_hand(void *context) {
    const work *own = context;
    GV_EVAL(own->source, gv_arg_vec("y", own->out), gv_arg_vec("x", own->in[0]));
}

static void race_chain(const char *name, int rounds, int log2) {
    work own = {.rounds = rounds, .calls = add_and_scale};
    char *end = own.source;
    for (int i = 0; i < rounds; i++) end = stpcpy(end, "y = (y + x) * 0.5;");
    const contender contenders[] = {{"gpuvec", on_fusing_stream},
                                    {"An ordinary stream", on_ordinary_stream},
                                    {"One expression", chain_by_hand},
                                    {"gpuvec", as_plan, REPLAY}};
    race_work(&own, name, log2, contenders, COUNT_OF(contenders));
}

/* ---- A call's price by Black and Scholes, with a new vector for each step ---- */

static gv_vec *temporaries[24];
static size_t temporary_count;

static gv_vec *temporary(const gv_vec *like) {
    gv_vec_create(&temporaries[temporary_count], stream, GV_F32, gv_vec_length(like));
    return temporaries[temporary_count++];
}

static gv_vec *unary(gv_status (*op)(gv_vec *, const gv_vec *), const gv_vec *x) {
    gv_vec *out = temporary(x);
    op(out, x);
    return out;
}

static gv_vec *binary(gv_status (*op)(gv_vec *, const gv_vec *, const gv_vec *), const gv_vec *a,
                      const gv_vec *b) {
    gv_vec *out = temporary(a);
    op(out, a, b);
    return out;
}

static gv_vec *scaled(const gv_vec *x, double factor) {
    gv_vec *out = temporary(x);
    gv_scale(out, x, factor);
    return out;
}

static void price_by_calls(void *context) {
    const work *own = context;
    const gv_vec *s = own->in[0], *k = own->in[1], *t = own->in[2], *spread = scaled(unary(gv_sqrt, t), 0.3),
                 *ratio = unary(gv_log, binary(gv_div, s, k)),
                 *d = binary(gv_div, binary(gv_add, ratio, scaled(t, 0.065)), spread),
                 *gain = binary(gv_mul, s, unary(gv_normcdf, d)),
                 *strike = binary(gv_mul, k, unary(gv_exp, scaled(t, -0.02)));
    gv_sub(own->out, gain, binary(gv_mul, strike, unary(gv_normcdf, binary(gv_sub, d, spread))));
    while (temporary_count > 0) gv_vec_free(temporaries[--temporary_count]);
}

static void price_by_hand(void *context) {
    const work *own = context;
    gv_vec *s = own->in[0], *k = own->in[1], *t = own->in[2], *price = own->out;
    GV_EVAL("spread = sqrt(t) * 0.3; d = (log(s / k) + t * 0.065) / spread\n"
            "price = s * normcdf(d) - k * exp(t * -0.02) * normcdf(d - spread)",
            s, k, t, price);
}

/* ---- Forty calls, in another order each time ---- */

static void unrepeated_calls(void *context) {
    work *own = context;
    own->sequence = own->sequence * 6364136223846793005U + 1442695040888963407U;
    for (int i = 24; i < 64; i++)
        (own->sequence >> i & 1 ? gv_maximum : gv_minimum)(own->out, own->out, own->in[0]);
}

int main(int argc, char **argv) {
    (void)argc;
    choose_rows(argv + 1);
    const int device = DEVICE;
    const bool is_gpu = device != GV_DEVICE_CPU, chain = is_chosen("chain"), scholes = is_chosen("scholes"),
               unrepeated = is_chosen("unrepeated");
    if (!chain && !scholes && !unrepeated) return 0;
    const gv_device_props *props;
    if (gv_device_info(device, &props) || gv_stream_create(&stream, device)) fail(gv_last_error());
    threads = is_gpu ? 0 : props->cpu_threads;
    for (int log2 = 10; unrepeated && log2 <= 22; log2 += 6)
        race_work(
            &(work){.calls = unrepeated_calls}, "40 ops that never repeat", log2,
            (const contender[]){{"gpuvec", on_fusing_stream}, {"An ordinary stream", on_ordinary_stream}}, 2);
    gv_set_jit(GV_JIT_ALWAYS); /* the steady state */
    for (int log2 = 10; chain && is_gpu && log2 <= 28; log2 += 9) race_chain("100 ops", 50, log2);
    if (chain && !is_gpu) race_chain("10 ops", 5, 24);
    if (scholes)
        race_work(&(work){.calls = price_by_calls}, "Black-Scholes in 16 ops", is_gpu ? 26 : 22,
                  (const contender[]){{"gpuvec", on_fusing_stream},
                                      {"An ordinary stream", on_ordinary_stream},
                                      {"One expression", price_by_hand}},
                  3);
    return 0;
}
