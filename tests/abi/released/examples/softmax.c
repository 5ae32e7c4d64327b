/* A softmax whose two reductions feed later statements without a trip to the host. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { N = 100000 };

int main(void) {
    static float logits[N], shares[N];
    for (int i = 0; i < N; i++) logits[i] = (float)(1000 + 5 * sin(i)); /* exp() alone would overflow */

    gv_vec *x;
    gv_vec_from_host(&x, NULL, GV_F32, N, logits);
    GV_EVAL("e = exp(x - max(x)); x = e / sum(e)", x);
    size_t launches = gv_last_launches();
    gv_download(shares, x, N);
    gv_vec_free(x);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    double total = 0;
    int wrong = 0;
    for (int i = 0; i < N; i++) total += exp((double)logits[i] - 1000);
    for (int i = 0; i < N; i++)
        wrong += !(fabs((double)shares[i] * total / exp((double)logits[i] - 1000) - 1) < 1e-6);
    printf("softmax of %d values in %zu passes, %d wrong\n", N, launches, wrong);
    return wrong != 0;
}
