// Welch's power spectrum of a tone in noise. cuFFT transforms the frames, on the library's stream and memory.
#include <cufft.h>
#include <gpuvec.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int frames = 512, n = 1024, tone_bin = 100, exit_skip = 77;

#define MUST(call) must(static_cast<int>(call), #call)
void must(int result, const char *call) {
    if (result == 0) return;
    std::fprintf(stderr, "%s gave %d. %s\n", call, result, gv_last_error());
    std::exit(1);
}

void transform_rows(gv_vec *z) {
    cufftHandle plan;
    auto *data = static_cast<cufftComplex *>(gv_vec_data(z));
    MUST(cufftPlan1d(&plan, n, CUFFT_C2C, frames));
    MUST(cufftSetStream(plan, static_cast<cudaStream_t>(gv_stream_native(gv_vec_stream(z)))));
    MUST(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    MUST(gv_sync(gv_vec_stream(z)));
    MUST(cufftDestroy(plan));
}

} // namespace

int main() {
    int gpus = 0;
    gv_device_count(&gpus);
    if (gpus == 0) return std::puts("SKIP: this example needs a GPU"), exit_skip;

    gv_stream *stream;
    gv_vec *z;
    const size_t shape[] = {frames, n};
    MUST(gv_stream_create(&stream, 0));
    MUST(gv_vec_create_shaped(&z, stream, GV_C64, 2, shape));
    // A tone of power 9 and noise of power 2, under a Hann window.
    MUST(GV_EVAL("t = f32(index(z, axis=1)) / n\n"
                 "z = 3 * complex(cospi(2 * tone_bin * t), sinpi(2 * tone_bin * t)) +\n"
                 "    complex(normalf(1), normalf(2))\n"
                 "z *= sinpi(t)**2",
                 z, n, tone_bin));
    transform_rows(z);

    int peak = -1;
    double tone = 0, noise = 0;
    // The window keeps 3/8 of the power, and spreads the tone over three bins.
    MUST(GV_EVAL(
        "power = mean(real(z)**2 + imag(z)**2, axis=0) / (n * n * 3 / 8)\n"
        "peak = argmax(power); tone = sum(power[tone_bin - 1 : tone_bin + 2]); noise = sum(power) - tone",
        z, n, tone_bin, &peak, &tone, &noise));
    gv_vec_free(z);
    gv_stream_free(stream);
    std::printf("a tone of power %.2f in bin %d, and noise of power %.2f\n", tone, peak, noise);
    return !(peak == tone_bin && std::fabs(tone - 9) < 0.1 && std::fabs(noise - 2) < 0.05);
}
