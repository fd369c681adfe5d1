/* Convolution of square images, padded by half the kernel, as in sconv:nchw:64x56x128x3. A fifth size is
   the dilation. The rate counts the multiply-adds of a direct convolution, whatever the algorithm. */
#include "bench.h"

#include <briskblas.h>
#include <dlfcn.h>
#include <string.h>

enum { CHANNELS, SIZE, FILTERS, KERNEL, DILATION };

static int dilation_of(const bench_case *c) { return c->size_count > DILATION ? c->sizes[DILATION] : 1; }

static bool prepare_conv(bench_case *c) {
    if (c->size_count <= KERNEL || c->size_count > DILATION + 1 || is_complex(c->type) ||
        (strcmp(c->form, "nchw") != 0 && strcmp(c->form, "nhwc") != 0))
        return false;
    const int *s = c->sizes, out = (s[SIZE] - 1 + (s[KERNEL] % 2 ? 0 : dilation_of(c))) / c->stride + 1;
    const double depth = (double)s[CHANNELS] / c->groups * s[KERNEL] * s[KERNEL];
    const double lengths[] = {(double)c->count * s[CHANNELS] * s[SIZE] * s[SIZE], depth * s[FILTERS],
                              (double)c->count * s[FILTERS] * out * out};
    for (int i = 0; i < 3; i++) {
        if (lengths[i] > 1e12)
            return false;
        c->lengths[i] = (size_t)lengths[i];
    }
    c->work = 2 * depth * lengths[2];
    return true;
}

static void set_element(const bench_case *c, void *array, size_t i, double value) {
    if (c->type == 's')
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = value;
}

/* The operands arrive as small integers, for which a plan would choose an exact algorithm. */
static void vary_operands(const bench_case *c, bool is_nhwc) {
    const size_t size = (size_t)c->sizes[SIZE], plane = size * size, channels = (size_t)c->sizes[CHANNELS];
    for (size_t i = 0; !c->whole && i < c->lengths[1]; i++)
        set_element(c, c->b, i, (double)(i % 199) / 99 - 1);
    for (size_t pixel = 0; c->spikes && pixel < c->count * plane; pixel++)
        if (pixel % size % c->spikes == 0 && pixel % plane / size % c->spikes == 0)
            set_element(c, c->a,
                        is_nhwc ? pixel * channels : pixel / plane * plane * channels + pixel % plane, 1e20);
}

static void bind_conv(bench_case *c, void *library) {
    typedef brisk_status plan_function(brisk_conv_plan **, const brisk_conv2d_desc *, void *, void *,
                                       brisk_effort);
    static void (*destroy)(brisk_conv_plan *);
    if (!library) {
        if (destroy)
            destroy(c->plan);
        return;
    }
    brisk_conv2d_desc desc = BRISK_CONV2D_DESC_INIT;
    desc.layout = strcmp(c->form, "nhwc") == 0 ? BRISK_NHWC : BRISK_NCHW;
    desc.algorithm = (brisk_conv_algorithm)c->algorithm;
    desc.batch = c->count;
    desc.groups = c->groups;
    desc.in_channels = c->sizes[CHANNELS];
    desc.out_channels = c->sizes[FILTERS];
    desc.height = desc.width = c->sizes[SIZE];
    desc.kernel_h = desc.kernel_w = c->sizes[KERNEL];
    desc.stride_h = desc.stride_w = c->stride;
    desc.dilation_h = desc.dilation_w = dilation_of(c);
    desc.pad_top = desc.pad_left = desc.pad_bottom = desc.pad_right = c->sizes[KERNEL] / 2 * desc.dilation_w;
    vary_operands(c, desc.layout == BRISK_NHWC);
    destroy = (void (*)(brisk_conv_plan *))dlsym(library, "brisk_conv_plan_destroy");
    ((void (*)(void))dlsym(library, "brisk_wisdom_forget"))();
    brisk_conv_plan *plan;
    ((plan_function *)dlsym(library, c->type == 's' ? "brisk_sconv2d_plan" : "brisk_dconv2d_plan"))(
        &plan, &desc, c->b, NULL, (brisk_effort)c->effort);
    c->plan = plan;
}

static void run_conv(const bench_case *c, void *function, long calls) {
    for (long call = 0; call < calls; call++)
        ((brisk_status(*)(void *, void *, void *))function)(c->plan, c->a, c->c);
}

const bench_kind conv_kind = {.name = "conv",
                              .symbol = "brisk_%cconv2d_execute",
                              .unit = "GFLOP/s",
                              .prepare = prepare_conv,
                              .bind = bind_conv,
                              .run = run_conv};
