/* c = (a + b) / 2 on the default device, checked against the host. */
#include <gpuvec.h>
#include <stdio.h>

enum { N = 1000000 };

int main(void) {
    static float xs[N], ys[N], zs[N];
    for (int i = 0; i < N; i++) {
        xs[i] = (float)i;
        ys[i] = (float)(3 * i);
    }

    const gv_device_props *device;
    gv_vec *a, *b, *c;
    gv_device_info(GV_DEVICE_AUTO, &device);
    gv_vec_from_host(&a, NULL, GV_F32, N, xs);
    gv_vec_from_host(&b, NULL, GV_F32, N, ys);
    gv_vec_create(&c, NULL, GV_F32, N);
    gv_add(c, a, b);
    gv_scale(c, c, 0.5);
    gv_download(zs, c, N);
    gv_vec_free(a);
    gv_vec_free(b);
    gv_vec_free(c);

    const char *why; /* one check covers all the calls above */
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < N; i++) wrong += zs[i] != (float)(2 * i);
    printf("%s (%s): averaged %d pairs, %d wrong\n", device->name,
           device->device == GV_DEVICE_CPU ? "CPU" : "GPU", N, wrong);
    return wrong != 0;
}
