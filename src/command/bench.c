/* gpuvec bench: the bandwidth of c = a + b by size. */
#include <gpuvec.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

enum { SMALLEST_LOG2 = 10, LARGEST_LOG2 = 40, ROUNDS = 5, PATTERN_LENGTH = 1 << 16 };

typedef struct {
    gv_dtype dtype;
    int max_log2; /* 0 until chosen */
} options;

/* Zeros would flatter the hardware, so the vectors repeat a random pattern. */
static double pattern_at(size_t index, unsigned vector) {
    uint64_t mixed = (index % PATTERN_LENGTH * 2 + vector + 1) * 0x9e3779b97f4a7c15U;
    return (double)((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9U >> 41) * 0x1p-23;
}

static void fill_with_pattern(gv_vec *vec, unsigned vector) {
    static union {
        float f32[PATTERN_LENGTH];
        double f64[PATTERN_LENGTH];
    } host;
    size_t n = gv_vec_length(vec), done = n < PATTERN_LENGTH ? n : PATTERN_LENGTH;
    for (size_t i = 0; i < done; i++) {
        if (gv_vec_dtype(vec) == GV_F32)
            host.f32[i] = (float)pattern_at(i, vector);
        else
            host.f64[i] = pattern_at(i, vector);
    }
    gv_upload(vec, &host, done);
    for (gv_vec *from, *to; done < n; done *= 2) {
        gv_vec_slice(&from, vec, 0, done, 1);
        gv_vec_slice(&to, vec, done, done, 1);
        gv_copy(to, from);
        gv_vec_free(from);
        gv_vec_free(to);
    }
}

static bool last_sum_is_right(gv_vec *c) {
    size_t last = gv_vec_length(c) - 1;
    union {
        float f32;
        double f64;
    } got = {0};
    gv_vec *end;
    gv_vec_slice(&end, c, last, 1, 1);
    gv_download(&got, end, 1);
    gv_vec_free(end);
    return (gv_vec_dtype(c) == GV_F32 ? (double)got.f32 : got.f64) ==
           pattern_at(last, 0) + pattern_at(last, 1);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(gv_timer *timer, gv_vec *c, const gv_vec *a, const gv_vec *b) {
    size_t calls = 3 + ((size_t)1 << 27) / (gv_vec_length(c) + ((size_t)1 << 17));
    double rounds[ROUNDS] = {0};
    gv_add(c, a, b);
    for (int round = 0; round < ROUNDS; round++) {
        gv_timer_start(timer);
        for (size_t i = 0; i < calls; i++) gv_add(c, a, b);
        gv_timer_stop(timer);
        gv_timer_seconds(timer, &rounds[round]);
    }
    qsort(rounds, ROUNDS, sizeof rounds[0], ascending);
    return rounds[ROUNDS / 2] / (double)calls;
}

static int bench_size(gv_timer *timer, gv_dtype dtype, int log2, double peak) {
    size_t n = (size_t)1 << log2;
    gv_vec *a, *b, *c;
    gv_vec_create(&a, NULL, dtype, n);
    gv_vec_create(&b, NULL, dtype, n);
    gv_vec_create(&c, NULL, dtype, n);
    fill_with_pattern(a, 0);
    fill_with_pattern(b, 1);
    double seconds = median_seconds(timer, c, a, b), speed = 3 * (double)(n * gv_dtype_size(dtype)) / seconds;
    bool right = c && last_sum_is_right(c);
    gv_vec_free(a);
    gv_vec_free(b);
    gv_vec_free(c);
    if (*gv_last_error()) return fail_library();
    if (!right) return fputs("gpuvec: the sum is wrong\n", stderr), EXIT_FAILURE;
    printf("    2^%-2d %12.2f %9.1f", log2, seconds * 1e6, speed / 1e9);
    if (peak > 0) printf(" %8.1f%%", 100 * speed / peak);
    putchar('\n');
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int read_options(options *chosen, int count, char **arguments) {
    for (int i = 0; i < count; i += 2) {
        const char *value = i + 1 < count ? arguments[i + 1] : "";
        if (strcmp(arguments[i], "--dtype") == 0) {
            if (strcmp(value, "f32") != 0 && strcmp(value, "f64") != 0)
                return fail_usage("--dtype takes f32 or f64, not '%s'", value);
            chosen->dtype = strcmp(value, "f32") == 0 ? GV_F32 : GV_F64;
        } else if (strcmp(arguments[i], "--max") == 0) {
            char *rest;
            long log2 = strtol(value, &rest, 10);
            if (*rest || log2 < SMALLEST_LOG2 || log2 > LARGEST_LOG2)
                return fail_usage("--max takes an exponent from %d to %d, not '%s'", SMALLEST_LOG2,
                                  LARGEST_LOG2, value);
            chosen->max_log2 = (int)log2;
        } else {
            return fail_usage("bench has no option '%s'", arguments[i]);
        }
    }
    return EXIT_SUCCESS;
}

int run_bench(int count, char **arguments) {
    options chosen = {.dtype = GV_F32};
    int status = read_options(&chosen, count, arguments);
    if (status != EXIT_SUCCESS) return status;
    const gv_device_props *device;
    size_t free_bytes;
    gv_timer *timer;
    if (gv_device_info(GV_DEVICE_AUTO, &device) ||
        gv_device_memory(GV_DEVICE_AUTO, GV_MEMORY_FREE, &free_bytes) || gv_timer_create(&timer, NULL))
        return fail_library();
    int fits = LARGEST_LOG2, usual = device->device == GV_DEVICE_CPU ? 26 : 28;
    while (fits > SMALLEST_LOG2 && 4 * gv_dtype_size(chosen.dtype) << fits > free_bytes) fits--;
    if (chosen.max_log2 > fits) { /* the host might promise the memory, and then kill the process */
        fprintf(stderr,
                "gpuvec: --max %d needs more than the %zu MiB that are free; the most that fits is %d\n",
                chosen.max_log2, free_bytes >> 20, fits);
        gv_timer_free(timer);
        return EXIT_FAILURE;
    }
    if (chosen.max_log2 == 0) chosen.max_log2 = usual < fits ? usual : fits;
    printf("c = a + b in %s on %s\n", gv_dtype_name(chosen.dtype), device->name);
    printf("elements microseconds      GB/s%s\n", device->peak_bytes_per_second > 0 ? "   of peak" : "");
    for (int log2 = SMALLEST_LOG2; log2 <= chosen.max_log2 && status == EXIT_SUCCESS;
         log2 += log2 + 1 == chosen.max_log2 ? 1 : 2)
        status = bench_size(timer, chosen.dtype, log2, device->peak_bytes_per_second);
    gv_timer_free(timer);
    if (status == EXIT_SUCCESS)
        puts("The calls reuse their vectors, so sizes that fit in cache can beat the memory's speed.");
    return status;
}
