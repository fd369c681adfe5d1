/* A context's memory: blocks in classes of size, each either idle or in a lifetime.

   A request takes an idle block of its own class, so a step that repeats an earlier one finds all that it
   needs, whichever of its matrices are held. Idle blocks are given back when the pool is over its bound,
   which follows the recent peak of living bytes. The records are on the host, and outlive their blocks, so
   that a stale handle can always be recognised. */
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

/* The last class holds this. */
#define LARGEST_BLOCK_BYTES ((ptrdiff_t)1 << 52)

typedef struct brisk_matrix_record {
    brisk_context *context;
    uint64_t serial; /* rises by one when it is taken, and when it is returned */
    array matrix;
    int size_class;
    size_t block_bytes, asked_bytes;
    int64_t returned_in;                      /* which step */
    struct brisk_matrix_record *next, **link; /* `link` points to it in the list of its lifetime or class */
    TAILQ_ENTRY(brisk_matrix_record) in_age_order;
} record;

typedef struct {
    const char *operation;
    int own_class;
    const record *taken;
    uint64_t serial;
} request;

typedef struct {
    brisk_context *context;
    backend *source;
    size_t cap, figures[BRISK_ALLOCATIONS + 1];
    record *living[LIFETIME_COUNT], *idle[SIZE_CLASSES];
    TAILQ_HEAD(, brisk_matrix_record) idle_by_age; /* the oldest first */
    record *without_block;
    size_t living_bytes, living_peaks[2]; /* as asked for; in this period of steps, and in the last */
    int64_t step, requests, previous_requests;
    request *previous_step;
    int64_t remembered;               /* the requests that it has room for */
    bool has_strayed;                 /* from the previous step's operations */
    bool has_changed;                 /* those, or their sizes */
    int64_t changed_step, tight_step; /* the last that did so; the last that lost a block to the bound */
} matrix_pool;

/* Of a pool that is all zeros. */
void brisk_pool_start(matrix_pool *pool, brisk_context *context, backend *source, size_t cap);

/* A record in OPERATION_LIFETIME, whose matrix.data is its block. The failures are BRISK_POOL_EXHAUSTED,
   BRISK_NO_MEMORY, and those of the back end. */
brisk_status brisk_pool_take(matrix_pool *pool, ptrdiff_t bytes, const char *operation, record **taken);

void brisk_pool_move(matrix_pool *pool, record *r, int lifetime);
void brisk_pool_return(matrix_pool *pool, record *r);
void brisk_pool_end_lifetime(matrix_pool *pool, int lifetime);
void brisk_pool_trim(matrix_pool *pool);
void brisk_pool_destroy(matrix_pool *pool);

#endif
