/* A speech recogniser's acoustic model: a time-delay network with factored layers, in single precision. It
   scores audio in chunks of `size` frames, as a streaming decoder does. */
#include "serve.h"

#include <cblas.h>

enum { FRAMES = 128, WIDTH = 768, BOTTLENECK = 96, LAYERS = 6, LAYER_WEIGHTS = 2 * WIDTH * BOTTLENECK };

static float weights[LAYERS][2][LAYER_WEIGHTS], features[FRAMES + 2 * LAYERS][WIDTH];
static float hidden[FRAMES + 2 * LAYERS][WIDTH], narrow[FRAMES + 2 * LAYERS][BOTTLENECK],
    wide[FRAMES + 2 * LAYERS][WIDTH];

static void fill(float *values, size_t count, double scale) {
    static unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(scale * (erand48(seed) - 0.5));
}

/* Each output frame sees its own input frame and the next. */
static void splice(int frames, const float *in, int inputs, const float *matrix, float *out, int outputs) {
    for (int delay = 0; delay < 2; delay++)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, frames, outputs, inputs, 1, in + delay * inputs,
                    inputs, matrix + delay * inputs, 2 * inputs, (float)delay, out, outputs);
}

static void score_chunk(int first, int size, double *scores) {
    int frames = size + 2 * LAYERS;
    memcpy(hidden, features[first], frames * sizeof *hidden);
    for (int layer = 0; layer < LAYERS; layer++) {
        splice(--frames, *hidden, WIDTH, weights[layer][0], *narrow, BOTTLENECK);
        splice(--frames, *narrow, BOTTLENECK, weights[layer][1], *wide, WIDTH);
        for (int t = 0; t < frames; t++)
            for (int i = 0; i < WIDTH; i++)
                hidden[t][i] = 0.66F * hidden[t + 1][i] + (wide[t][i] + fabsf(wide[t][i])) / 2;
    }
    for (int t = 0; t < size; t++)
        scores[first + t] = hidden[t][t];
}

static outcome score(int size) {
    if (features[0][0] == 0) {
        fill(**weights, sizeof weights / sizeof(float), 0.1);
        fill(*features, sizeof features / sizeof(float), 1);
    }
    double scores[FRAMES] = {0};
    const double start = now();
    for (int first = 0; first + size <= FRAMES; first += size)
        score_chunk(first, size, scores);
    return finish(start, scores, FRAMES);
}

int main(void) {
    static const workload workloads[] = {{"acoustic", score}, {0}};
    return serve(workloads);
}
