/* The works with indices as plain loops. Each takes its inputs, its outputs and a length, and gives 0. */
#include <stdint.h>
#include <string.h>

int plain_gather(const float *restrict table, const int32_t *restrict k, float *restrict y, int n) {
    for (int i = 0; i < n; i++) y[i] = table[k[i]];
    return 0;
}

int plain_scatter_add(const int32_t *restrict k, const float *restrict v, float *restrict h, int n) {
    for (int i = 0; i < n; i++) h[k[i]] += v[i];
    return 0;
}

int plain_histogram(const uint8_t *restrict x, int64_t *restrict h, int n) {
    memset(h, 0, 256 * sizeof *h);
    for (int i = 0; i < n; i++) h[x[i]]++;
    return 0;
}

int plain_cumsum(const float *restrict x, float *restrict y, int n) {
    float total = 0;
    for (int i = 0; i < n; i++) y[i] = total += x[i];
    return 0;
}

int plain_compress(const float *restrict x, float *restrict y, int64_t *count, int n) {
    int kept = 0;
    for (int i = 0; i < n; i++)
        if (x[i] > 0) y[kept++] = x[i];
    *count = kept;
    return 0;
}

/* It may overwrite the element after those that it keeps. */
int branchless_compress(const float *restrict x, float *restrict y, int64_t *count, int n) {
    int kept = 0;
    for (int i = 0; i < n; i++) {
        y[kept] = x[i];
        kept += x[i] > 0;
    }
    *count = kept;
    return 0;
}
