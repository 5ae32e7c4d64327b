/* Scenarios of devices, streams, named ops and copies. */
#include <string.h>

#include "../support/dlpack.h"
#include "fixture.h"

void devices_scenario(int device) {
    const gv_device_props *props = NULL;
    size_t bytes;
    int number;
    DO(gv_device_count(&number));
    DO(gv_device_info(device, &props));
    CHECK(has_failed || props->device == device);
    for (gv_memory_figure figure = GV_MEMORY_TOTAL; figure <= GV_MEMORY_STAGING; figure++)
        DO(gv_device_memory(device, figure, &bytes));
    DO(gv_pool_trim(device));
    DO(gv_stream_device(NULL, &number));
    DO(gv_sync(NULL));
}

void named_ops_scenario(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N), *half = create(stream, GV_F16, N);
    double variance = 0;
    size_t index = 0;
    DO(gv_arange(half, 0, 1));
    DO(gv_copy(y, half));
    DO(gv_add(slice(y, N - 1, N, -1), y, x));
    DO(gv_axpy(y, 3, x));
    DO(gv_var(&variance, x, 1));
    DO(gv_argmax(&index, y));
    CHECK(has_failed || (variance == N * (N + 1) / 12.0 && index == N - 1 && is_ramp(y, 2 * (N - 1), 1)));
    finish();
}

void sequences_scenario(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N);
    double least = -1, greatest = 0;
    DO(gv_uniform(y, 1));
    DO(gv_min(&least, y));
    DO(gv_normal(y, 1));
    DO(gv_max(&greatest, y));
    DO(gv_linspace(y, 0, 2 * (N - 1)));
    CHECK(has_failed || (least >= 0 && greatest > 1 && is_ramp(y, 0, 2)));
    finish();
}

void choices_scenario(int device) {
    if (!begin(device)) return;
    gv_vec *y = create(stream, GV_F32, N), *below = create(stream, GV_BOOL, N);
    double product = 0;
    int any = 0;
    DO(gv_clip(y, x, 1, N));
    DO(gv_less(below, x, y));
    DO(gv_where(y, below, x, y));
    DO(gv_any(&any, below));
    DO(gv_dot(&product, x, y));
    CHECK(has_failed || (any && product == (N - 1.0) * N * (2 * N - 1) / 6 && is_ramp(y, 0, 1)));
    finish();
}

void streams_scenario(int device) {
    if (!begin(device)) return;
    gv_stream *other;
    gv_timer *timer;
    double seconds;
    int idle;
    DO(gv_stream_create_with_priority(&other, device, -1));
    DO(gv_timer_create(&timer, stream));
    DO(gv_timer_start(timer));
    gv_vec *y = other ? create(other, GV_F32, N) : NULL;
    DO(gv_scale(y, x, 2));
    if (other) DO(gv_stream_wait(stream, other));
    DO(gv_timer_stop(timer));
    DO(gv_stream_query(stream, &idle));
    DO(gv_timer_seconds(timer, &seconds));
    gv_timer_free(timer);
    gv_stream_free(other);
    CHECK(has_failed || is_ramp(y, 0, 2));
    finish();
}

void copies_scenario(int device) {
    if (!begin(device)) return;
    enum { BYTES = (1 << 20) + 1 };
    static char from[BYTES], to[BYTES];
    float *pinned;
    gv_vec *large = create(stream, GV_U8, BYTES), *y = slice(create(stream, GV_F32, N), N - 1, N, -1);
    from[BYTES - 1]++;
    DO(gv_upload(large, from, BYTES));
    DO(gv_download(to, large, BYTES));
    DO(gv_pinned_alloc((void **)&pinned, stream, GV_F32, N));
    DO(gv_download_async(pinned, x, N));
    DO(gv_upload_async(y, pinned, N));
    DO(gv_pinned_free(pinned));
    CHECK(has_failed || (memcmp(from, to, BYTES) == 0 && is_ramp(y, 0, 1)));
    finish();
}

static int carry_on(size_t done, size_t total, void *user) {
    (void)user;
    return done > total;
}

void host_vectors_scenario(int device) {
    if (!begin(device)) return;
    static float data[N];
    gv_vec *y = wrap(data, N), *low = create(stream, GV_F32, 1), **source = slot();
    double sum = 0;
    DO(gv_vec_wrap_const(source, stream, GV_F32, N, ramp, GV_WRAP_HOST));
    DO(gv_stream_set_progress(stream, carry_on, NULL));
    DO(gv_add(y, *source, x));
    DO(gv_copy(slice(y, N - 1, N, -1), y));
    DO(GV_EVAL("old = y; y = old + 1; low = min(y); sum = sum(old * low)", y, low, &sum));
    CHECK(has_failed || (sum == N * (N - 1) && data[0] == 2 * N - 1));
    finish();
}

void across_devices_scenario(int device) {
    if (!begin(device)) return;
    gv_stream *cpu, *second = NULL;
    DO(gv_stream_create(&cpu, GV_DEVICE_CPU));
    DO(gv_stream_create(&second, device == GV_DEVICE_CPU ? device : 1));
    gv_vec *y = second ? create(second, GV_F64, N) : NULL, *z = cpu ? create(cpu, GV_F32, N) : NULL;
    DO(gv_copy(y, slice(x, N - 1, N, -1)));
    DO(gv_copy(z, y));
    gv_stream_free(cpu);
    gv_stream_free(second);
    CHECK(has_failed || is_ramp(z, N - 1, -1));
    finish();
}

void tensors_scenario(int device) {
    if (!begin(device)) return;
    gv_vec *y, *back = NULL, *z = create(stream, GV_F32, N);
    dl_managed *tensor;
    DO(gv_vec_create(&y, stream, GV_F32, N));
    DO(gv_copy(y, x));
    DO(gv_vec_to_dlpack(&tensor, y, 1));
    gv_vec_free(y);
    DO(gv_vec_from_dlpack(&back, stream, tensor));
    if (tensor && !back) tensor->deleter(tensor);
    DO(gv_add(z, back, x));
    gv_vec_free(back);
    DO(gv_sync(stream));
    CHECK(has_failed || is_ramp(z, 0, 2));
    finish();
}

/* Long enough for the workers. */
void threads_scenario(int device) {
    if (device != GV_DEVICE_CPU || !begin(device)) return;
    enum { LONG = 1 << 20 };
    gv_vec *y = create(stream, GV_I32, LONG);
    double sum = 0;
    DO(gv_arange(y, 0, 1));
    DO(gv_sum(&sum, y));
    CHECK(has_failed || sum == LONG * (LONG - 1.0) / 2);
    finish();
}
