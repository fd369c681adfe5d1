/* A context's memory. Sizes are rounded up to classes. A block is either living, in the list of its lifetime,
   or idle, in the list of its class. A step is one turn of the program's loop, which the program itself ends.

   A request takes an idle block of its own class, so a step that repeats an earlier one finds all that it
   needs, whichever of its matrices are held. Idle blocks are freed when the pool is over its bound, which is
   a few times the recent peak of living bytes.

   The two aims can conflict, since a block is never split: one step may free many matrices of one size, then
   many of another, and so on. Repeating that step allocates again at first, and the pool then keeps all that
   it needs. If such steps differ from each other, the bound wins.

   Each block has a record, which is on the host and lasts as long as the pool. A program's handle is a record
   and a serial number, so one that has outlived its matrix can always be recognised. */
#ifndef BRISK_MATRIX_POOL_H
#define BRISK_MATRIX_POOL_H

#include "driver/matrix/backend.h"

#include <sys/queue.h>

enum {
    /* After the public lifetimes: the temporaries of the running operation. */
    OPERATION_LIFETIME = BRISK_UNTIL_FREED + 1,
    LIFETIME_COUNT,
    SIZE_CLASSES = 400,
};

/* The most that the last class holds. */
#define LARGEST_BLOCK_BYTES ((ptrdiff_t)1 << 52)

typedef struct brisk_matrix_record {
    brisk_context *context;
    uint64_t serial; /* rises by one when it is taken, and when it is returned */
    array matrix;
    int size_class;
    size_t block_bytes, asked_bytes; /* the size of its class; what its matrix needs, in whole cache lines */
    int64_t returned_in;             /* the step in which it last became idle */
    struct brisk_matrix_record *next, **link; /* in its list; `link` is the pointer that leads here */
    TAILQ_ENTRY(brisk_matrix_record) in_age_order;
} record;

/* One call of brisk_pool_take, remembered so that the next step can be compared with this one. */
typedef struct {
    const char *operation;
    int own_class; /* of the size that it asked for; it may have got a larger block */
    const record *taken;
    uint64_t serial; /* that the record had then */
} request;

typedef struct {
    brisk_context *context;
    backend *source;
    size_t cap;                            /* the program's own limit on the bytes, or SIZE_MAX */
    size_t figures[BRISK_ALLOCATIONS + 1]; /* the statistics that the program can ask for */
    record *living[LIFETIME_COUNT], *idle[SIZE_CLASSES];
    TAILQ_HEAD(, brisk_matrix_record) idle_by_age; /* the oldest first */
    record *without_block;                         /* records whose blocks were freed, for reuse */
    size_t living_bytes;                           /* the sum of asked_bytes */
    size_t living_peaks[2]; /* its peak in this period of steps, and in the previous one */
    int64_t step;
    int64_t requests, previous_requests; /* so far in this step; in all of the previous one */
    request *previous_step;              /* its requests, which those of this step overwrite one by one */
    int64_t remembered;                  /* the requests that previous_step has room for */
    bool has_strayed;                    /* this step's operations differ from the previous step's */
    bool has_changed;                    /* its operations differ, or their sizes do */
    int64_t changed_step;                /* the last step that has_changed */
    int64_t tight_step; /* the last in which the bound freed a block that the step itself had used */
} matrix_pool;

/* The pool must be all zeros. A cap of 0 means none. */
void brisk_pool_start(matrix_pool *pool, brisk_context *context, backend *source, size_t cap);

/* Gives a record in OPERATION_LIFETIME, whose matrix.data is its block. The failures are
   BRISK_POOL_EXHAUSTED, BRISK_NO_MEMORY, and those of the back end. */
brisk_status brisk_pool_take(matrix_pool *pool, ptrdiff_t bytes, const char *operation, record **taken);

void brisk_pool_move(matrix_pool *pool, record *r, int lifetime);
/* Makes a living block idle. */
void brisk_pool_return(matrix_pool *pool, record *r);
/* Makes all blocks of a lifetime idle. For BRISK_STEP, it also starts the next step. */
void brisk_pool_end_lifetime(matrix_pool *pool, int lifetime);
/* Frees all idle blocks. */
void brisk_pool_trim(matrix_pool *pool);
void brisk_pool_destroy(matrix_pool *pool);

#endif
