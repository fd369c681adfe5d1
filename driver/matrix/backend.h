/* A back end is where matrices lie and are computed: the host, or a device. The driver settles types, shapes,
   broadcasting and layouts before it calls one, so that code exists only once. No array is empty, and no
   output overlaps an input unless a job allows it. A device may return before its work is done, except where
   a value reaches the host. */
#ifndef BRISK_BACKEND_H
#define BRISK_BACKEND_H

#include "driver/matrix/array.h"

typedef struct backend_methods backend_methods;

typedef struct backend {
    const backend_methods *methods;
    void *state;
    void *stream; /* a device's, once it is open */
    /* Lends a method memory from the pool until the operation ends. If it returns NULL, it has already
       recorded the failure in the context. */
    void *(*borrow)(struct backend *self, ptrdiff_t bytes);
    char reason[400]; /* why a method failed */
} backend;

typedef enum { WITHIN_BACKEND, FROM_HOST, TO_HOST } copy_direction;

typedef struct {
    array a, b, c;             /* c = a b, all of one inexact type */
    brisk_form a_form, b_form; /* never BRISK_CONJUGATED, and BRISK_ADJOINT only if complex */
} product_job;

/* The terms in each element of the product: BLAS's k. */
INLINE ptrdiff_t depth_of(const product_job *job) { return job->a_form ? job->a.rows : job->a.cols; }

/* Solves A X = B. LAPACK and cuSOLVER are column-major, so the two arrays that they get are transposes. */
typedef struct {
    array a;
    array factors;  /* A transposed, to be overwritten */
    array solution; /* B transposed, to become X transposed */
} solve_job;

struct backend_methods {
    int version; /* BACKEND_VERSION */
    /* Whether list_nonzero and sort take elements as they are, and sort may work in place. If not, they get a
       mask or integers, and int64 keys. */
    bool orders_any_type;
    brisk_status (*open)(backend *self, void *stream);
    void (*close)(backend *self); /* also after a failed open */
    brisk_status (*allocate)(backend *self, ptrdiff_t bytes, char **block);
    void (*release)(backend *self, void *memory);
    brisk_status (*wait)(backend *self);
    brisk_status (*fill)(backend *self, const array *a, const any_element *element);
    /* A copy to or from the host is always one run of bytes, and is complete on return. */
    brisk_status (*copy)(backend *self, const copy_job *job, copy_direction direction);
    brisk_status (*map)(backend *self, map_function function, bool in_single, const map_job *job);
    brisk_status (*maximum)(backend *self, const array *result, const array *a);
    /* The next three do what the host kernels in kernel/matrix.h do. `sort` sorts each row. */
    brisk_status (*gather)(backend *self, const gather_job *job, ptrdiff_t *good_count);
    brisk_status (*list_nonzero)(backend *self, const array *result, const array *a, ptrdiff_t *count);
    brisk_status (*sort)(backend *self, const array *result, const array *a);
    brisk_status (*transpose)(backend *self, const array *result, const array *a);
    brisk_status (*product)(backend *self, const product_job *job);
    /* `zero_pivot` gets LAPACK's info: 0, or the column from 1 at which A is singular. */
    brisk_status (*solve)(backend *self, const solve_job *job, ptrdiff_t *zero_pivot);
};

/* Rises with any change to the code of this file or of kernel/matrix.h, so that a stale module is refused. */
enum { BACKEND_VERSION = 4 };

extern const backend_methods brisk_host_backend;

/* Loads the CUDA module, which is never unloaded. If it cannot, it sets self->reason and returns NULL. */
const backend_methods *brisk_load_cuda_backend(backend *self);

#endif
