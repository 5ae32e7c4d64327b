/* Packs f32 weights into 8-bit floats with a scale for each block of 128, and unpacks them again. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { BLOCKS = 4096, BLOCK = 128, N = BLOCKS * BLOCK };

static float before[BLOCKS][BLOCK], after[BLOCKS][BLOCK];

/* With 3 bits of fraction a value is off by at most a sixteenth, or if it is tiny by half the least step. */
static int count_wrong(int block) {
    double largest = 0;
    int wrong = 0;
    for (int i = 0; i < BLOCK; i++)
        if (fabs((double)before[block][i]) > largest) largest = fabs((double)before[block][i]);
    for (int i = 0; i < BLOCK; i++) {
        const double weight = (double)before[block][i];
        wrong +=
            !(fabs((double)after[block][i] - weight) <= fmax(fabs(weight) / 16, largest / 448 * 0x1.01p-10));
    }
    return wrong;
}

int main(void) {
    gv_vec *weights, *packed = NULL, *scales = NULL;
    gv_vec_create_shaped(&weights, NULL, GV_F32, GV_SHAPE(BLOCKS, BLOCK));
    GV_EVAL("weights = ldexp(normalf(1), index(weights, axis=0) % 60 - 30); weights[7] = 0", weights);
    gv_download(before, weights, N);

    /* 448 is the greatest f8e4m3. A block of zeros needs a scale too. */
    GV_EVAL("scales = maximum(max(abs(weights), axis=1, keepdims=true), 1e-30) / 448\n"
            "packed = f8e4m3(weights / scales)",
            weights, &packed, &scales);
    gv_fill(weights, 0);
    GV_EVAL("weights = packed * scales", weights, packed, scales);
    gv_download(after, weights, N);
    const size_t bytes =
        gv_vec_length(packed) * gv_dtype_size(gv_vec_dtype(packed)) + gv_vec_length(scales) * sizeof(float);
    gv_vec_free(weights);
    gv_vec_free(packed);
    gv_vec_free(scales);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    for (int block = 0; block < BLOCKS; block++) wrong += count_wrong(block);
    printf("%d weights in %zu bytes, %d wrong\n", N, bytes, wrong);
    return wrong != 0 || bytes != N + BLOCKS * sizeof(float);
}
