/* usage: mandelbrot [IMAGE.pgm]
 * Each pixel runs its own loop, and leaves it when its point escapes. */
#include <gpuvec.h>
#include <stdint.h>
#include <stdio.h>

enum { HEIGHT = 512, WIDTH = 768, LIMIT = 255 };

static int rounds_on_host(float cr, float ci) {
    float a = 0, b = 0;
    int k = 0;
    for (; k < LIMIT && a * a + b * b <= 4; k++) {
        float next = a * a - b * b + cr;
        b = 2 * a * b + ci;
        a = next;
    }
    return k;
}

int main(int argc, char **argv) {
    static uint8_t image[HEIGHT][WIDTH];
    gv_vec *count;
    gv_vec_create_shaped(&count, NULL, GV_U8, GV_SHAPE(HEIGHT, WIDTH));
    GV_EVAL("cr, ci = f32(index(count, axis=1)) / 256 - 2, f32(index(count, axis=0)) / 256 - 1\n"
            "a, b, count = 0, 0, 0\n"
            "for k in range(limit) {\n"
            "    if (a*a + b*b > 4) break\n"
            "    a, b = a*a - b*b + cr, 2*a*b + ci\n"
            "    count += 1\n"
            "}",
            count, gv_arg_int("limit", LIMIT));
    gv_download(image, count, sizeof image);
    gv_vec_free(count);

    const char *why, *path = argc > 1 ? argv[1] : "mandelbrot.pgm";
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    FILE *file = fopen(path, "wb");
    if (!file || fprintf(file, "P5\n%d %d\n%d\n", WIDTH, HEIGHT, LIMIT) < 0 ||
        fwrite(image, sizeof image, 1, file) != 1 || fclose(file) != 0) {
        perror(path);
        return 1;
    }
    /* A C compiler may fuse a multiplication with an addition, which moves a few points on the edge. */
    int different = 0;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            different += image[row][column] != rounds_on_host((float)column / 256 - 2, (float)row / 256 - 1);
    printf("wrote %s; %d of its %d pixels differ from a loop in C\n", path, different, HEIGHT * WIDTH);
    return different > HEIGHT * WIDTH / 200;
}
