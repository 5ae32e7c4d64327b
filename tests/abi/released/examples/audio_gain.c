/* Raises a 16-bit tone by 12 dB, clips it 1 dB below full scale, and measures its RMS level. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { RATE = 48000, N = 10 * RATE };
static const double gain = 4, ceiling = 29204;

static double rms_of(const gv_vec *samples) {
    double norm = 0;
    gv_norm(&norm, samples); /* it squares in f64, so 16-bit samples cannot overflow */
    return norm / sqrt(N);
}

int main(void) {
    static int16_t input[N], output[N];
    for (int i = 0; i < N; i++) input[i] = (int16_t)lrint(10000 * sin(2 * 3.14159265358979 * 440 * i / RATE));

    gv_vec *samples, *level;
    gv_vec_from_host(&samples, NULL, GV_I16, N, input);
    gv_vec_create(&level, NULL, GV_F32, N);
    double before = rms_of(samples);
    gv_copy(level, samples); /* integers would wrap, so the gain is applied in f32 */
    gv_scale(level, level, gain);
    gv_clip(level, level, -ceiling, ceiling);
    gv_round(level, level);
    gv_copy(samples, level);
    double after = rms_of(samples);
    gv_download(output, samples, N);
    gv_vec_free(samples);
    gv_vec_free(level);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    double squares = 0;
    for (int i = 0; i < N; i++) {
        wrong += output[i] != fmin(fmax(gain * input[i], -ceiling), ceiling);
        squares += output[i] * output[i];
    }
    printf("RMS %.1f before and %.1f after; %d samples wrong\n", before, after, wrong);
    return wrong == 0 && fabs(before - 7071) < 1 && fabs(after - sqrt(squares / N)) < 1e-6 ? 0 : 1;
}
