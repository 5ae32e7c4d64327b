/* Chooses among the compiled sets of loops. */
#include <pthread.h>

#include "base/settings.h"
#include "cpu/loops.h"

static const gvi_loops *best = &gvi_loops_portable;

static void choose(void) {
    enum { PORTABLE, AVX2, AVX512, COUNT };
    static const char *const names[COUNT] = {"portable", "avx2", "avx512"};
    int allowed = gvi_read_choice("GV_CPU_ISA", names, COUNT, AVX512);
#ifdef __x86_64__
    __builtin_cpu_init();
    if (allowed < AVX2 || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return;
    best = &gvi_loops_avx2;
    if (allowed == AVX512 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        best = &gvi_loops_avx512;
#else
    (void)allowed;
#endif
}

const gvi_loops *gvi_best_loops(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return best;
}
