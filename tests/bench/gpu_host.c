/* Copies, and calls on host arrays. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gpu.h"

typedef struct {
    size_t n;
    bool pinned;
    const char *source;                /* of the expression, for the race with the CPU backend */
    float *a, *b, *c;                  /* on the host */
    gv_vec *wrapped[2][3], *device[3]; /* wrapped for the GPU, then for the CPU */
} arrays;

static gv_stream *cpu;

static void our_upload(void *context) {
    const arrays *on = context;
    gv_upload(on->device[2], on->a, on->n);
}

static void our_download(void *context) {
    const arrays *on = context;
    gv_download(on->c, on->device[0], on->n);
}

static void cuda_copy(const arrays *on, void *to, const void *from, enum cudaMemcpyKind kind) {
    size_t bytes = on->n * sizeof(float);
    MUST(on->pinned ? cudaMemcpyAsync(to, from, bytes, kind, peer_stream)
                    : cudaMemcpy(to, from, bytes, kind));
}

static void cuda_upload(void *context) {
    const arrays *on = context;
    cuda_copy(on, gv_vec_data(on->device[2]), on->a, cudaMemcpyHostToDevice);
}

static void cuda_download(void *context) {
    const arrays *on = context;
    cuda_copy(on, on->c, gv_vec_data(on->device[0]), cudaMemcpyDeviceToHost);
}

static void our_add(void *context) {
    gv_vec **vectors = ((arrays *)context)->wrapped[0];
    gv_add(vectors[2], vectors[0], vectors[1]);
}

static void copy_kernel_copy(void *context) {
    const arrays *on = context;
    float *a = gv_vec_data(on->device[0]), *b = gv_vec_data(on->device[1]), *c = gv_vec_data(on->device[2]);
    cuda_copy(on, a, on->a, cudaMemcpyHostToDevice);
    cuda_copy(on, b, on->b, cudaMemcpyHostToDevice);
    MUST(cub_add(c, a, b, on->n, cudaStreamLegacy));
    cuda_copy(on, on->c, c, cudaMemcpyDeviceToHost);
}

static void kernel_in_place(void *context) {
    const arrays *on = context;
    MUST(textbook_add(on->c, on->a, on->b, on->n, peer_stream));
    MUST(cudaStreamSynchronize(peer_stream));
}

static void evaluate(const arrays *on, int backend) {
    gv_vec *a = on->wrapped[backend][0], *b = on->wrapped[backend][1], *c = on->wrapped[backend][2];
    GV_EVAL(on->source, a, b, c);
}

static void on_the_gpu(void *context) {
    evaluate(context, 0);
}

static void on_the_cpu(void *context) {
    evaluate(context, 1);
}

static void reset(void *context) {
    const arrays *on = context;
    memset(on->c, 0, on->n * sizeof(float));
    gv_fill(on->device[2], 0);
}

static bool has_downloaded(void *context) {
    const arrays *on = context;
    return memcmp(on->c, on->a, on->n * sizeof(float)) == 0;
}

static bool has_uploaded(void *context) {
    const arrays *on = context;
    MUST(cudaMemcpy(on->c, gv_vec_data(on->device[2]), on->n * sizeof(float), cudaMemcpyDeviceToHost));
    return has_downloaded(context);
}

static bool has_added(void *context) {
    const arrays *on = context;
    for (size_t i = 0; i < on->n; i++)
        if (!(fabsf(on->c[i] - (on->a[i] + on->b[i])) <= (on->source ? 1e-4F : 0))) return false;
    return true;
}

/* All lengths use the start of the same arrays. */
static void use_length(arrays *on, size_t n) {
    float *host[] = {on->a, on->b, on->c};
    on->n = n;
    for (int i = 0; i < 3; i++) {
        gv_vec_free(on->device[i]);
        gv_vec_from_host(&on->device[i], NULL, GV_F32, n, host[i]);
        for (int backend = 0; backend < 2; backend++) {
            gv_vec_free(on->wrapped[backend][i]);
            gv_vec_wrap(&on->wrapped[backend][i], backend ? cpu : NULL, GV_F32, n, host[i], GV_WRAP_HOST);
        }
    }
    exit_on_library_error();
}

static void race_two(arrays *on, const char *work, int log2, int streams, bool (*is_right)(void *),
                     contender ours, contender peer) {
    const gv_device_props *host = NULL;
    gv_device_info(GV_DEVICE_CPU, &host);
    use_length(on, (size_t)1 << log2);
    race(&(event){work, log2, (double)(on->n * sizeof(float)) * streams, on, reset, is_right, wait_for_gpu,
                  .threads = peer.run == on_the_cpu ? host->cpu_threads : 0},
         (const contender[]){ours, peer}, 2);
}

static void race_copies(arrays *on, int log2) {
    const char *peer = on->pinned ? "cudaMemcpyAsync" : "cudaMemcpy";
    race_two(on, on->pinned ? "pinned upload" : "upload", log2, 1, has_uploaded,
             (contender){"gpuvec", our_upload}, (contender){peer, cuda_upload});
    race_two(on, on->pinned ? "pinned download" : "download", log2, 1, has_downloaded,
             (contender){"gpuvec", our_download}, (contender){peer, cuda_download});
}

static void race_pageable(void) {
    arrays on = {
        .a = host_inputs[0], .b = host_inputs[1], .c = calloc((size_t)1 << LARGEST_LOG2, sizeof(float))};
    MUST(!on.c);
    for (int log2 = 10; log2 <= LARGEST_LOG2; log2 += log2 < 20 ? 2 : 4) race_copies(&on, log2);
    race_two(&on, "pageable add", LARGEST_LOG2, 3, has_added, (contender){"gpuvec", our_add},
             (contender){"copy, kernel, copy", copy_kernel_copy});
    use_length(&on, 0);
    free(on.c);
}

static void race_pinned(void) {
    size_t n = (size_t)1 << LARGEST_LOG2;
    arrays on = {.pinned = true};
    gv_pinned_alloc((void **)&on.a, NULL, GV_F32, 3 * n);
    exit_on_library_error();
    on.b = memcpy(on.a + n, host_inputs[1], n * sizeof(float));
    on.c = on.b + n;
    memcpy(on.a, host_inputs[0], n * sizeof(float));
    race_copies(&on, LARGEST_LOG2);
    race_two(&on, "pinned add", LARGEST_LOG2, 3, has_added, (contender){"gpuvec", our_add},
             (contender){"kernel in place", kernel_in_place});
    use_length(&on, 0);
    gv_pinned_free(on.a);
}

void race_host(void) {
    gv_stream_create(&cpu, GV_DEVICE_CPU);
    if (starts_row("pageable")) race_pageable();
    if (starts_row("pinned")) race_pinned();
}

/* Each pair of log and exp gives its argument back, so every expression is a + b. */
void race_break_even(void) {
    if (!starts_row("functions")) return;
    enum { MAX_PAIRS = 32, MAX_LOG2 = 26 };
    static const char *const names[] = {"host, 0 functions",  "host, 4 functions",  "host, 8 functions",
                                        "host, 16 functions", "host, 32 functions", "host, 64 functions"};
    arrays on = {.a = host_inputs[0], .b = host_inputs[1], .c = calloc((size_t)1 << MAX_LOG2, sizeof(float))};
    MUST(!on.c);
    gv_stream_create(&cpu, GV_DEVICE_CPU);
    for (int number = 0, pairs = 0; pairs <= MAX_PAIRS; number++, pairs = pairs ? 2 * pairs : 2) {
        char source[32 + MAX_PAIRS * 32], *end = stpcpy(source, "t = a + b;");
        for (int i = 0; i < pairs; i++) end = stpcpy(end, "t = exp(log(t));");
        stpcpy(end, "c = t");
        on.source = source;
        for (int log2 = 14; log2 <= MAX_LOG2; log2 += 6)
            race_two(&on, names[number], log2, 3, has_added, (contender){"gpuvec", on_the_gpu},
                     (contender){"gpuvec on the CPU", on_the_cpu});
    }
    use_length(&on, 0);
    free(on.c);
}
