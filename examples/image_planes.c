/* Turns interleaved RGB bytes into a plane of floats for each channel, normalised and then blurred. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { HEIGHT = 240, WIDTH = 320 };

static const float mu[3] = {0.485F, 0.456F, 0.406F}, sigma[3] = {0.229F, 0.224F, 0.225F};
static unsigned char rgb[HEIGHT][WIDTH][3];
static float got[3][HEIGHT - 2][WIDTH - 2]; /* the blur needs a pixel on each side */

static double blurred_by_hand(int channel, int row, int column) {
    static const double weights[] = {0.25, 0.5, 0.25};
    double total = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) total += weights[i] * weights[j] * rgb[row + i][column + j][channel];
    return (total / 255 - (double)mu[channel]) / (double)sigma[channel];
}

int main(void) {
    for (int i = 0; i < HEIGHT; i++)
        for (int j = 0; j < WIDTH; j++)
            for (int c = 0; c < 3; c++) rgb[i][j][c] = (unsigned char)((i * j + 40 * c) ^ (i + c * j));

    gv_vec *image, *means, *deviations, *blurred;
    gv_vec_create_shaped(&image, NULL, GV_U8, GV_SHAPE(HEIGHT, WIDTH, 3));
    gv_upload(image, rgb, sizeof rgb);
    gv_vec_from_host(&means, NULL, GV_F32, 3, mu);
    gv_vec_from_host(&deviations, NULL, GV_F32, 3, sigma);
    GV_EVAL("planes = transpose((f32(image) / 255 - means) / deviations, (2, 0, 1))\n"
            "across = planes[..., :-2] + 2*planes[..., 1:-1] + planes[..., 2:]\n"
            "blurred = (across[:, :-2] + 2*across[:, 1:-1] + across[:, 2:]) / 16",
            image, means, deviations, &blurred);
    gv_download(got, blurred, sizeof got / sizeof(float));
    gv_vec *all[] = {image, means, deviations, blurred};
    for (int i = 0; i < 4; i++) gv_vec_free(all[i]);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < HEIGHT - 2; i++)
            for (int j = 0; j < WIDTH - 2; j++)
                wrong += !(fabs((double)got[c][i][j] - blurred_by_hand(c, i, j)) < 1e-5);
    printf("3 blurred planes of %d by %d, %d wrong\n", WIDTH - 2, HEIGHT - 2, wrong);
    return wrong != 0;
}
