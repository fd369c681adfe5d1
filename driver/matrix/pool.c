#include "driver/matrix/pool.h"

#include <stdlib.h>

#ifdef BRISK_MARKS_BLOCKS
#include <sanitizer/asan_interface.h>
#endif

/* Sizes are whole cache lines, and beyond twice this many lines, this many classes span each doubling. More
   would waste less within a block, but share fewer blocks between shapes. */
enum { CLASS_BITS = 3, CLASSES_PER_DOUBLING = 1 << CLASS_BITS };

/* A request may take a block of up to this many times its own class's size. More would spare a shrinking loop
   more allocations, but let a small matrix hold more memory. */
enum { MOST_OVERSIZE = 4 };

static int class_of(ptrdiff_t bytes) {
    const uint64_t last_line = (uint64_t)larger(bytes - 1, 0) / CACHE_LINE;
    const int shift = 63 - __builtin_clzll(last_line | CLASSES_PER_DOUBLING) - CLASS_BITS;
    return shift * CLASSES_PER_DOUBLING + (int)(last_line >> shift);
}

static size_t bytes_of_class(int size_class) {
    const int shift = (int)larger(size_class / CLASSES_PER_DOUBLING - 1, 0);
    return ((size_t)(size_class - shift * CLASSES_PER_DOUBLING + 1) << shift) * CACHE_LINE;
}

/* Shows AddressSanitizer which bytes of a host block belong to a matrix. */
static void mark_in_use(const matrix_pool *pool, const record *r, ptrdiff_t bytes) {
#ifdef BRISK_MARKS_BLOCKS
    if (pool->source->methods == &brisk_host_backend) {
        __asan_poison_memory_region(r->matrix.data, bytes_of_class(r->size_class));
        __asan_unpoison_memory_region(r->matrix.data, (size_t)bytes);
    }
#endif
}

static void push(record **stack, record *r) {
    r->next = *stack;
    *stack = r;
}

static record *pop(record **stack) {
    record *r = *stack;
    if (r)
        *stack = r->next;
    return r;
}

static void join_lifetime(matrix_pool *pool, record *r, int lifetime) {
    r->link = &pool->living[lifetime];
    push(r->link, r);
    if (r->next)
        r->next->link = &r->next;
}

static void leave_lifetime(record *r) {
    *r->link = r->next;
    if (r->next)
        r->next->link = r->link;
}

/* Gives idle blocks back, the largest first, until no more than `goal` bytes are reserved. */
static void shrink(matrix_pool *pool, size_t goal) {
    for (int size_class = SIZE_CLASSES - 1; size_class >= 0; size_class--)
        for (record *r; pool->figures[BRISK_BYTES_RESERVED] > goal && (r = pop(&pool->idle[size_class]));) {
            pool->source->methods->release(pool->source, r->matrix.data);
            pool->figures[BRISK_BYTES_RESERVED] -= bytes_of_class(size_class);
            push(&pool->without_block, r);
        }
}

static void *allocate_block(matrix_pool *pool, size_t bytes) {
    backend *source = pool->source;
    void *block = source->methods->allocate(source, (ptrdiff_t)bytes);
    pool->figures[BRISK_ALLOCATIONS]++;
    if (block)
        return block;
    shrink(pool, 0);
    return source->methods->allocate(source, (ptrdiff_t)bytes);
}

static brisk_status add_block(matrix_pool *pool, int size_class, record **added) {
    const size_t bytes = bytes_of_class(size_class);
    size_t *figures = pool->figures;
    if (bytes > pool->cap - figures[BRISK_BYTES_IN_USE])
        return BRISK_POOL_EXHAUSTED;
    if (bytes > pool->cap - figures[BRISK_BYTES_RESERVED])
        shrink(pool, pool->cap - bytes);
    record *r = pool->without_block ? pop(&pool->without_block) : calloc(1, sizeof *r);
    if (!r)
        return BRISK_NO_MEMORY;
    *r = (record){.context = pool->context, .serial = r->serial + 1, .size_class = size_class};
    r->matrix.data = allocate_block(pool, bytes);
    if (!r->matrix.data) {
        push(&pool->without_block, r);
        return BRISK_NO_MEMORY;
    }
    figures[BRISK_BYTES_RESERVED] += bytes;
    if (figures[BRISK_BYTES_RESERVED] > figures[BRISK_PEAK_BYTES])
        figures[BRISK_PEAK_BYTES] = figures[BRISK_BYTES_RESERVED];
    *added = r;
    return BRISK_OK;
}

/* Shapes may depend on the data. While a step repeats the operations of the one before, a request that has
   shrunk takes the class that it had then, sooner than a new block. It keeps that class while its size stays,
   so that a repeated step makes the same choices. Under a cap, the spare bytes could fail a later request. */
static int class_for_request(matrix_pool *pool, int own_class, const char *operation) {
    const request *earlier = &pool->previous_step[pool->requests];
    pool->has_strayed |= pool->requests == REMEMBERED_REQUESTS || earlier->operation != operation;
    if (pool->has_strayed || pool->cap != SIZE_MAX)
        return own_class;
    const int earlier_class = earlier->taken->size_class;
    const bool is_held = earlier->taken->serial == earlier->serial;
    if (earlier_class <= own_class || is_held || !pool->idle[earlier_class] ||
        bytes_of_class(earlier_class) > MOST_OVERSIZE * bytes_of_class(own_class))
        return own_class;
    return !pool->idle[own_class] || earlier->own_class == own_class ? earlier_class : own_class;
}

brisk_status brisk_pool_take(matrix_pool *pool, ptrdiff_t bytes, const char *operation, record **taken) {
    if (bytes > LARGEST_BLOCK_BYTES)
        return pool->cap < (size_t)bytes ? BRISK_POOL_EXHAUSTED : BRISK_NO_MEMORY;
    const int own_class = class_of(bytes), size_class = class_for_request(pool, own_class, operation);
    record *r = pop(&pool->idle[size_class]);
    const brisk_status status = r ? BRISK_OK : add_block(pool, size_class, &r);
    if (status != BRISK_OK)
        return status;
    *taken = r;
    r->serial++;
    join_lifetime(pool, r, OPERATION_LIFETIME);
    mark_in_use(pool, r, bytes);
    pool->figures[BRISK_BYTES_IN_USE] += bytes_of_class(size_class);
    if (pool->requests < REMEMBERED_REQUESTS)
        pool->previous_step[pool->requests++] = (request){operation, own_class, r, r->serial};
    return BRISK_OK;
}

void brisk_pool_move(matrix_pool *pool, record *r, int lifetime) {
    leave_lifetime(r);
    join_lifetime(pool, r, lifetime);
}

void brisk_pool_return(matrix_pool *pool, record *r) {
    leave_lifetime(r);
    r->serial++;
    mark_in_use(pool, r, 0);
    push(&pool->idle[r->size_class], r);
    pool->figures[BRISK_BYTES_IN_USE] -= bytes_of_class(r->size_class);
}

void brisk_pool_end_lifetime(matrix_pool *pool, int lifetime) {
    while (pool->living[lifetime])
        brisk_pool_return(pool, pool->living[lifetime]);
    if (lifetime == BRISK_STEP) {
        pool->requests = 0;
        pool->has_strayed = false;
    }
}

void brisk_pool_trim(matrix_pool *pool) { shrink(pool, 0); }

void brisk_pool_destroy(matrix_pool *pool) {
    for (int lifetime = 0; lifetime < LIFETIME_COUNT; lifetime++)
        brisk_pool_end_lifetime(pool, lifetime);
    shrink(pool, 0);
    while (pool->without_block)
        free(pop(&pool->without_block));
}
