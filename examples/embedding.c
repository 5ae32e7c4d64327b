/* A bigram model: each token's row of a table holds the logits of the next token. This takes the cross
 * entropy of a text and its gradient, and checks both against loops in C. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { VOCABULARY = 200, TOKENS = 1000, ENTRIES = VOCABULARY * VOCABULARY };

static int text[TOKENS + 1];
static float weights[VOCABULARY][VOCABULARY], gradient[VOCABULARY][VOCABULARY];
static double gradient_by_hand[VOCABULARY][VOCABULARY];

static double forward_and_backward(void) {
    gv_vec *tokens, *table, *logits, *dlogits, *dtable;
    gv_vec_from_host(&tokens, NULL, GV_I32, TOKENS + 1, text);
    gv_vec_create_shaped(&table, NULL, GV_F32, GV_SHAPE(VOCABULARY, VOCABULARY));
    gv_upload(table, weights, ENTRIES);

    double loss = 0;
    GV_EVAL("logits = table[tokens[:-1]]", table, tokens, &logits);
    GV_EVAL("target = tokens[1:]; n = size(target)\n"
            "logp = log_softmax(logits, axis=1)\n"
            "loss = -mean(logp[arange(n), target])\n"
            "dlogits = (exp(logp) - (index(logits, axis=1) == target[:, None])) / n",
            logits, tokens, &loss, &dlogits);
    /* Most tokens come several times. Their rows are all added, with the same bits on every run. */
    GV_EVAL("dtable = segment_sum(dlogits, tokens[:-1], size(table, axis=0))", table, tokens, dlogits,
            &dtable);

    gv_download(gradient, dtable, ENTRIES);
    gv_vec *all[] = {tokens, table, logits, dlogits, dtable};
    for (size_t i = 0; i < sizeof all / sizeof(gv_vec *); i++) gv_vec_free(all[i]);
    return loss;
}

static double by_hand(void) {
    double loss = 0;
    for (int i = 0; i < TOKENS; i++) {
        const float *logits = weights[text[i]];
        double total = 0;
        for (int j = 0; j < VOCABULARY; j++) total += exp((double)logits[j]);
        loss += (log(total) - (double)logits[text[i + 1]]) / TOKENS;
        for (int j = 0; j < VOCABULARY; j++)
            gradient_by_hand[text[i]][j] += (exp((double)logits[j]) / total - (j == text[i + 1])) / TOKENS;
    }
    return loss;
}

int main(void) {
    for (int i = 0; i <= TOKENS; i++) text[i] = (i * i + i / 7) % VOCABULARY;
    for (int i = 0; i < VOCABULARY; i++)
        for (int j = 0; j < VOCABULARY; j++) weights[i][j] = (float)(2 * sin(i + 0.37 * j * j));

    double loss = forward_and_backward();
    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = !(fabs(loss - by_hand()) < 1e-5);
    for (int i = 0; i < VOCABULARY; i++)
        for (int j = 0; j < VOCABULARY; j++)
            wrong += !(fabs((double)gradient[i][j] - gradient_by_hand[i][j]) < 1e-8);
    printf("a cross entropy of %.4f over %d tokens, and its gradient, %d wrong\n", loss, TOKENS, wrong);
    return wrong != 0;
}
