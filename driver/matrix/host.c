/* The host back end. The build defines BRISK_EACH_ISA as ISA(name) for each instruction set. */
#include "driver/matrix/host_algebra.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* From here on, a block's last huge page is a small share of it. */
    HUGE_BLOCK_BYTES = 2 * HUGE_PAGE_BYTES,
};

typedef struct {
    const char *name;
    const matrix_kernels *in_single, *in_double;
} isa_kernels;

#define ISA(name) extern const matrix_kernels brisk_##name##_c_matrix, brisk_##name##_z_matrix;
BRISK_EACH_ISA
#undef ISA

#define ISA(name) {#name, &brisk_##name##_c_matrix, &brisk_##name##_z_matrix},
static const isa_kernels every_isa[] = {BRISK_EACH_ISA};

static const matrix_kernels *kernels_for(const backend *self, bool in_single) {
    const isa_kernels *isa = self->state;
    return in_single ? isa->in_single : isa->in_double;
}

/* The last set is the portable one, which also serves beside a newer libbriskblas. */
static brisk_status open_host(backend *self, void *stream) {
    const isa_kernels *isa = every_isa;
    while (isa < every_isa + COUNT_OF(every_isa) - 1 && strcmp(isa->name, brisk_isa()) != 0)
        isa++;
    self->state = (void *)isa;
    return BRISK_OK;
}

static void close_host(backend *self) { self->state = NULL; }

static brisk_status allocate(backend *self, ptrdiff_t bytes, char **allocated) {
    const ptrdiff_t alignment = bytes < HUGE_BLOCK_BYTES ? CACHE_LINE : HUGE_PAGE_BYTES;
    void *block = aligned_alloc((size_t)alignment, (size_t)round_up(bytes, alignment));
    if (block && alignment == HUGE_PAGE_BYTES)
        madvise(block, (size_t)(bytes - bytes % alignment), MADV_HUGEPAGE);
    *allocated = block;
    return block ? BRISK_OK : BRISK_NO_MEMORY;
}

static void release(backend *self, void *memory) { free(memory); }

static brisk_status wait_for_nothing(backend *self) { return BRISK_OK; }

static brisk_status fill(backend *self, const array *a, const any_element *element) {
    brisk_fill_elements(a->data, size_of(a), element_bytes(a->type), element);
    return BRISK_OK;
}

static brisk_status copy(backend *self, const copy_job *job, copy_direction direction) {
    brisk_copy_lines(job);
    return BRISK_OK;
}

static brisk_status map(backend *self, map_function function, bool in_single, const map_job *job) {
    kernels_for(self, in_single)->map[function](job);
    return BRISK_OK;
}

static brisk_status maximum(backend *self, const array *result, const array *a) {
    kernels_for(self, is_single(a->type))->maximum(result->data, a->data, size_of(a), a->type == BRISK_INT64);
    return BRISK_OK;
}

static brisk_status gather(backend *self, const gather_job *job, ptrdiff_t *good_count) {
    *good_count = brisk_gather_lines(job);
    return BRISK_OK;
}

static brisk_status list_nonzero(backend *self, const array *result, const array *a, ptrdiff_t *count) {
    const element_kind kind = a->type == BRISK_INT64 ? OF_INTEGERS
                              : is_complex(a->type)  ? OF_COMPLEX_NUMBERS
                                                     : OF_REALS;
    *count =
        kernels_for(self, is_single(a->type))->nonzero((int64_t *)result->data, a->data, size_of(a), kind);
    return BRISK_OK;
}

static brisk_status sort(backend *self, const array *result, const array *a) {
    kernels_for(self, is_single(a->type))
        ->sort(result->data, a->data, a->rows, a->cols, a->type == BRISK_INT64);
    return BRISK_OK;
}

const backend_methods brisk_host_backend = {
    .version = BACKEND_VERSION,
    .orders_any_type = true,
    .open = open_host,
    .close = close_host,
    .allocate = allocate,
    .release = release,
    .wait = wait_for_nothing,
    .fill = fill,
    .copy = copy,
    .map = map,
    .maximum = maximum,
    .gather = gather,
    .list_nonzero = list_nonzero,
    .sort = sort,
    .transpose = brisk_host_transpose,
    .product = brisk_host_product,
    .solve = brisk_host_solve,
};
