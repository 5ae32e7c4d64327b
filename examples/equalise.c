/* Histogram equalisation: spreads the grey levels of a dim image over the whole range. */
#include <gpuvec.h>
#include <stdio.h>

enum { HEIGHT = 480, WIDTH = 640, PIXELS = HEIGHT * WIDTH };

static unsigned char dim[PIXELS], got[PIXELS];

static int count_wrong(void) {
    long long up_to[256] = {0};
    int darkest = 0, wrong = 0;
    for (int i = 0; i < PIXELS; i++) up_to[dim[i]]++;
    while (up_to[darkest] == 0) darkest++;
    for (int level = 1; level < 256; level++) up_to[level] += up_to[level - 1];
    for (int i = 0; i < PIXELS; i++)
        wrong += got[i] != 255 * (up_to[dim[i]] - up_to[darkest]) / (PIXELS - up_to[darkest]);
    return wrong;
}

int main(void) {
    for (int i = 0; i < HEIGHT; i++)
        for (int j = 0; j < WIDTH; j++) dim[i * WIDTH + j] = (unsigned char)(40 + i * j / 8000 + (i ^ j) % 7);

    gv_vec *image;
    int least = -1, greatest = -1;
    gv_vec_create_shaped(&image, NULL, GV_U8, GV_SHAPE(HEIGHT, WIDTH));
    gv_upload(image, dim, PIXELS);
    GV_EVAL("up_to = cumsum(bincount(image, 256))\n"
            "darkest = min(up_to > 0 ? up_to : size(image))\n"
            "levels = u8(255 * (up_to - darkest) // (size(image) - darkest))\n"
            "image = levels[image]; least = min(image); greatest = max(image)",
            image, &least, &greatest);
    gv_download(got, image, PIXELS);
    gv_vec_free(image);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = count_wrong();
    printf("%d by %d pixels now have levels from %d to %d, %d wrong\n", WIDTH, HEIGHT, least, greatest,
           wrong);
    return wrong != 0 || least != 0 || greatest != 255;
}
