/* Runs an image through the convolution layers of VGG-16, with made-up weights, and prints each layer's
   algorithm and time. The one argument, if given, is the size of the image. */
#include <briskblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const struct { int layers, filters; } blocks[] = {{2, 64}, {2, 128}, {3, 256}, {3, 512}, {3, 512}};

static _Noreturn void stop(const char *why) {
    fprintf(stderr, "vgg16: %s\n", why);
    exit(1);
}

/* Evenly spread from -scale to scale. */
static float *made_up(size_t count, float scale) {
    static unsigned state;
    float *values = calloc(count, sizeof *values);
    if (!values)
        stop("out of memory");
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = scale * ((float)(state >> 8) / (1 << 23) - 1);
    }
    return values;
}

static double milliseconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return 1e3 * (double)t.tv_sec + 1e-6 * (double)t.tv_nsec;
}

/* Returns the best time of a few executions. */
static double run_layer(const char *name, int channels, int size, int filters, const float *in, float *out) {
    brisk_conv2d_desc desc = BRISK_CONV2D_DESC_INIT;
    desc.layout = BRISK_NHWC;
    desc.activation = BRISK_RELU;
    desc.in_channels = channels;
    desc.out_channels = filters;
    desc.height = desc.width = size;
    desc.kernel_h = desc.kernel_w = 3;
    desc.pad_top = desc.pad_left = desc.pad_bottom = desc.pad_right = 1;

    float *weights = made_up((size_t)filters * channels * 9, 0.05F), *bias = made_up((size_t)filters, 0.1F);
    brisk_conv_plan *plan;
    if (brisk_sconv2d_plan(&plan, &desc, weights, bias, BRISK_ESTIMATE) != BRISK_OK)
        stop(brisk_last_error());
    free(weights); /* the plan has its own copy */
    free(bias);

    double best = 0;
    for (int run = 0; run < 3; run++) {
        const double start = milliseconds();
        if (brisk_sconv2d_execute(plan, in, out) != BRISK_OK)
            stop(brisk_last_error());
        const double time = milliseconds() - start;
        best = run == 0 || time < best ? time : best;
    }
    printf("%-8s %4d %8d %7d  %-14s %8.2f %8.0f\n", name, size, channels, filters,
           brisk_conv_algorithm_string(brisk_conv_plan_algorithm(plan)), best,
           18e-6 * channels * filters * size * size / best);
    brisk_conv_plan_destroy(plan);
    return best;
}

/* Keeps the largest of each 2 x 2 pixels, in place. */
static void pool(float *image, size_t size, size_t channels) {
    for (size_t i = 0, half = size / 2; i < half * half * channels; i++) {
        const size_t row = i / channels / half * 2, col = i / channels % half * 2;
        const float *corner = image + (row * size + col) * channels + i % channels;
        float largest = corner[0];
        for (size_t j = 1; j < 4; j++) {
            const float x = corner[(j / 2 * size + j % 2) * channels];
            largest = x > largest ? x : largest;
        }
        image[i] = largest;
    }
}

int main(int argc, char **argv) {
    char *end = "";
    long size = argc > 1 ? strtol(argv[1], &end, 10) : 224;
    if (argc > 2 || *end || size < 16 || size > 4096)
        stop("usage: vgg16 [SIZE], with a size from 16 to 4096");
    const size_t most = (size_t)(size * size * 64);
    float *images[2] = {made_up(most, 1), made_up(most, 1)};
    double total = 0;
    printf("layer    size channels filters  algorithm            ms  GFLOP/s\n");
    for (int block = 0, channels = 3, turn = 0; block < 5; block++, size /= 2) {
        for (int layer = 0; layer < blocks[block].layers; layer++, turn = !turn) {
            char name[32];
            snprintf(name, sizeof name, "conv%d_%d", block + 1, layer + 1);
            total += run_layer(name, channels, (int)size, blocks[block].filters, images[turn], images[!turn]);
            channels = blocks[block].filters;
        }
        pool(images[turn], (size_t)size, (size_t)channels);
    }
    printf("%.1f ms in all, on the %s kernels\n", total, brisk_isa());
    free(images[0]);
    free(images[1]);
    return 0;
}
