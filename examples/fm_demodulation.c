/* Recovers a tone from an FM signal, given as a radio receiver gives it: pairs of 16-bit I and Q samples. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { RATE = 240000, DECIMATION = 5, AUDIO = 48000, N = AUDIO * DECIMATION + 1 };
static const double pi = 3.14159265358979323846, tone = 1000, deviation = 75000, mistuning = 20000;

/* In radians, without the mistuning. */
static double phase_at(int i) {
    return deviation / tone * sin(2 * pi * tone * i / RATE);
}

int main(void) {
    static int16_t received[N][2];
    static float heard[AUDIO];
    for (int i = 0; i < N; i++) {
        const double phase = phase_at(i) + 2 * pi * mistuning * i / RATE;
        received[i][0] = (int16_t)lrint(20000 * cos(phase));
        received[i][1] = (int16_t)lrint(20000 * sin(phase));
    }

    gv_vec *iq, *audio = NULL;
    const double turn = 2 * pi * mistuning / RATE, gain = RATE / (2 * pi * deviation);
    gv_vec_create_shaped(&iq, NULL, GV_I16, GV_SHAPE(N, 2));
    gv_upload(iq, received, 2 * (size_t)N);
    GV_EVAL("z = complex(f32(iq[:, 0]), f32(iq[:, 1]))\n"
            "frequency = angle(z[1:] * conj(z[:-1]) * exp(-1j * turn))\n"
            "audio = f32(gain * mean(reshape(frequency, (-1, decimation)), axis=1))",
            iq, &audio, turn, gain, gv_arg_int("decimation", DECIMATION));
    gv_download(heard, audio, AUDIO);
    gv_vec_free(iq);
    gv_vec_free(audio);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < AUDIO; i++) {
        const double sent = gain * (phase_at((i + 1) * DECIMATION) - phase_at(i * DECIMATION)) / DECIMATION;
        wrong += !(fabs((double)heard[i] - sent) < 1e-4);
    }
    printf("%d samples of audio from %d of radio, %d wrong\n", AUDIO, N, wrong);
    return wrong != 0;
}
