#include "driver/matrix/pool.h"

#include <stdlib.h>
#include <string.h>

#ifdef BRISK_MARKS_BLOCKS
#include <sanitizer/asan_interface.h>
#endif

/* Sizes are whole cache lines, and beyond twice this many lines, this many classes span each doubling. More
   would waste less within a block, but share fewer blocks between shapes. */
enum { CLASS_BITS = 3, CLASSES_PER_DOUBLING = 1 << CLASS_BITS };

/* A request may take a block of up to this many times its own class's size. More would spare a shrinking loop
   more allocations, but let a small matrix hold more memory. */
enum { MOST_OVERSIZE = 4 };

enum {
    /* The bound, in peaks of living bytes. Less would leave a loop of varying sizes too little to reuse. */
    MOST_PEAKS = 3,
    /* A peak counts for the rest of its period and for the next. Longer ones would suit a loop with a rare
       large step, but keep the memory of a finished task for longer. */
    PERIOD_STEPS = 32,
    /* At the bound, a block of up to this many times the size serves sooner than a new one. Living matrices
       alone must stay below the bound. */
    OVERSIZE_AT_BOUND = 2,
};

/* Of a step's requests, this many are remembered for the next. More would cost a program that never ends a
   step more memory. A longer step counts as changed. */
enum { FIRST_REMEMBERED = 1 << 10, MOST_REMEMBERED = 1 << 18 };

static int class_of(ptrdiff_t bytes) {
    const uint64_t last_line = (uint64_t)larger(bytes - 1, 0) / CACHE_LINE;
    if (last_line < 2 * CLASSES_PER_DOUBLING)
        return (int)last_line;
    const int shift = 63 - __builtin_clzll(last_line) - CLASS_BITS;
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
        __asan_poison_memory_region(r->matrix.data, r->block_bytes);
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

static void join_list(record **list, record *r) {
    record *next = *list;
    r->link = list;
    r->next = next;
    *list = r;
    if (next)
        next->link = &r->next;
}

static void leave_list(const record *r) {
    record *next = r->next, **link = r->link;
    *link = next;
    if (next)
        next->link = link;
}

static void end_idleness(matrix_pool *pool, record *r) {
    leave_list(r);
    TAILQ_REMOVE(&pool->idle_by_age, r, in_age_order);
}

static void give_back(matrix_pool *pool, record *r) {
    end_idleness(pool, r);
    pool->source->methods->release(pool->source, r->matrix.data);
    pool->figures[BRISK_BYTES_RESERVED] -= r->block_bytes;
    push(&pool->without_block, r);
}

/* Gives idle blocks back until no more than `goal` bytes are reserved: those of that class and downwards,
   and then the others upwards. */
static void shrink(matrix_pool *pool, size_t goal, int first_class) {
    for (int i = 0; i < SIZE_CLASSES && pool->figures[BRISK_BYTES_RESERVED] > goal; i++) {
        record **idle = &pool->idle[i <= first_class ? first_class - i : i];
        while (pool->figures[BRISK_BYTES_RESERVED] > goal && *idle)
            give_back(pool, *idle);
    }
}

void brisk_pool_trim(matrix_pool *pool) { shrink(pool, 0, 0); }

/* What may be reserved beside a new block, once `asked` more bytes are living. */
static size_t room_beside(const matrix_pool *pool, size_t block, size_t asked) {
    const ptrdiff_t peak = larger((ptrdiff_t)pool->living_peaks[0], (ptrdiff_t)pool->living_peaks[1]);
    return MOST_PEAKS * (size_t)larger(peak, (ptrdiff_t)(pool->living_bytes + asked)) - block;
}

/* The oldest blocks go first. Of those that this step has used, the ones go next that another block can stand
   in for, such as a new one of `size_class`. But a step that repeats the last keeps what it needs. */
static void keep_bound(matrix_pool *pool, size_t room, int size_class) {
    const size_t *reserved = &pool->figures[BRISK_BYTES_RESERVED];
    const int64_t first_needed = pool->has_changed ? pool->step : pool->step - 1;
    for (record *r;
         *reserved > room && (r = TAILQ_FIRST(&pool->idle_by_age)) && r->returned_in < first_needed;)
        give_back(pool, r);
    if (*reserved > room && pool->has_changed) {
        pool->tight_step = pool->step;
        shrink(pool, room, size_class);
    }
}

static brisk_status allocate_block(matrix_pool *pool, size_t bytes, char **block) {
    backend *source = pool->source;
    const brisk_status status = source->methods->allocate(source, (ptrdiff_t)bytes, block);
    pool->figures[BRISK_ALLOCATIONS]++;
    if (status != BRISK_NO_MEMORY)
        return status;
    brisk_pool_trim(pool);
    return source->methods->allocate(source, (ptrdiff_t)bytes, block);
}

static NOINLINE brisk_status add_block(matrix_pool *pool, int size_class, size_t asked, record **added) {
    const size_t bytes = bytes_of_class(size_class);
    size_t *figures = pool->figures;
    if (bytes > pool->cap - figures[BRISK_BYTES_IN_USE])
        return BRISK_POOL_EXHAUSTED;
    keep_bound(pool, room_beside(pool, bytes, asked), size_class);
    shrink(pool, pool->cap - bytes, SIZE_CLASSES - 1);
    record *r = pool->without_block ? pop(&pool->without_block) : calloc(1, sizeof *r);
    if (!r)
        return BRISK_NO_MEMORY;
    *r = (record){
        .context = pool->context, .serial = r->serial + 1, .size_class = size_class, .block_bytes = bytes};
    const brisk_status status = allocate_block(pool, bytes, &r->matrix.data);
    if (status != BRISK_OK) {
        push(&pool->without_block, r);
        return status;
    }
    figures[BRISK_BYTES_RESERVED] += bytes;
    if (figures[BRISK_BYTES_RESERVED] > figures[BRISK_PEAK_BYTES])
        figures[BRISK_PEAK_BYTES] = figures[BRISK_BYTES_RESERVED];
    *added = r;
    return BRISK_OK;
}

/* The request that the previous step made at this point, if its operations were the same so far. */
static const request *compare_with_previous_step(matrix_pool *pool, int own_class, const char *operation) {
    const request *earlier = pool->requests < pool->remembered ? &pool->previous_step[pool->requests] : NULL;
    pool->has_strayed |= !earlier || earlier->operation != operation;
    pool->has_changed |=
        pool->has_strayed || pool->requests >= pool->previous_requests || earlier->own_class != own_class;
    return pool->has_strayed ? NULL : earlier;
}

static void remember(matrix_pool *pool, request made) {
    if (pool->requests == pool->remembered && pool->remembered < MOST_REMEMBERED) {
        const int64_t added = pool->remembered ? pool->remembered : FIRST_REMEMBERED;
        request *grown = realloc(pool->previous_step, (size_t)(pool->remembered + added) * sizeof *grown);
        if (grown) {
            memset(grown + pool->remembered, 0, (size_t)added * sizeof *grown);
            pool->previous_step = grown;
            pool->remembered += added;
        }
    }
    if (pool->requests < pool->remembered)
        pool->previous_step[pool->requests] = made;
    pool->requests++;
}

static bool is_still_living(const request *earlier) { return earlier->taken->serial == earlier->serial; }

/* Shapes may depend on the data. A temporary that has shrunk takes the class that it had in the previous
   step, sooner than a new block. It keeps that class while its size stays, so that a repeated step makes the
   same choices, unless the pool is over its bound. */
static bool takes_earlier_class(const matrix_pool *pool, int own_class, const request *earlier) {
    const int earlier_class = earlier->taken->size_class;
    return earlier_class > own_class && !is_still_living(earlier) && pool->idle[earlier_class] &&
           bytes_of_class(earlier_class) <= MOST_OVERSIZE * bytes_of_class(own_class) &&
           (!pool->idle[own_class] || earlier->own_class == own_class) &&
           pool->figures[BRISK_BYTES_RESERVED] <= room_beside(pool, 0, 0);
}

/* For a class without an idle block; NULL if a new one is better. A temporary whose block the bound has taken
   may use one of any size. */
static NOINLINE record *larger_block_for(const matrix_pool *pool, int own_class, size_t asked,
                                         const request *earlier) {
    const size_t bytes = bytes_of_class(own_class);
    size_t most =
        pool->figures[BRISK_BYTES_RESERVED] > room_beside(pool, bytes, asked) ? OVERSIZE_AT_BOUND * bytes : 0;
    if (earlier && !pool->has_changed && pool->tight_step == pool->changed_step && !is_still_living(earlier))
        most = SIZE_MAX;
    for (int size_class = own_class; size_class < SIZE_CLASSES && bytes_of_class(size_class) <= most;
         size_class++)
        if (pool->idle[size_class])
            return pool->idle[size_class];
    return NULL;
}

/* Under a cap, spare bytes could fail a later request. */
static record *idle_block_for(const matrix_pool *pool, int own_class, size_t asked, const request *earlier) {
    if (earlier && pool->cap == SIZE_MAX && takes_earlier_class(pool, own_class, earlier))
        return pool->idle[earlier->taken->size_class];
    if (pool->idle[own_class] || pool->cap != SIZE_MAX)
        return pool->idle[own_class];
    return larger_block_for(pool, own_class, asked, earlier);
}

void brisk_pool_start(matrix_pool *pool, brisk_context *context, backend *source, size_t cap) {
    pool->context = context;
    pool->source = source;
    pool->cap = cap ? cap : SIZE_MAX;
    pool->tight_step = -1;
    TAILQ_INIT(&pool->idle_by_age);
}

brisk_status brisk_pool_take(matrix_pool *pool, ptrdiff_t bytes, const char *operation, record **taken) {
    if (bytes > LARGEST_BLOCK_BYTES)
        return pool->cap < (size_t)bytes ? BRISK_POOL_EXHAUSTED : BRISK_NO_MEMORY;
    const int own_class = class_of(bytes);
    const size_t asked = (size_t)round_up(larger(bytes, 1), CACHE_LINE);
    record *r =
        idle_block_for(pool, own_class, asked, compare_with_previous_step(pool, own_class, operation));
    if (r)
        end_idleness(pool, r);
    const brisk_status status = r ? BRISK_OK : add_block(pool, own_class, asked, &r);
    if (status != BRISK_OK)
        return status;
    *taken = r;
    r->serial++;
    r->asked_bytes = asked;
    join_list(&pool->living[OPERATION_LIFETIME], r);
    mark_in_use(pool, r, bytes);
    pool->figures[BRISK_BYTES_IN_USE] += r->block_bytes;
    pool->living_bytes += asked;
    if (pool->living_bytes > pool->living_peaks[0])
        pool->living_peaks[0] = pool->living_bytes;
    remember(pool, (request){operation, own_class, r, r->serial});
    return BRISK_OK;
}

void brisk_pool_move(matrix_pool *pool, record *r, int lifetime) {
    leave_list(r);
    join_list(&pool->living[lifetime], r);
}

static inline void make_idle(matrix_pool *pool, record *r) {
    r->serial++;
    r->returned_in = pool->step;
    mark_in_use(pool, r, 0);
    pool->figures[BRISK_BYTES_IN_USE] -= r->block_bytes;
    pool->living_bytes -= r->asked_bytes;
    join_list(&pool->idle[r->size_class], r);
    TAILQ_INSERT_TAIL(&pool->idle_by_age, r, in_age_order);
}

void brisk_pool_return(matrix_pool *pool, record *r) {
    leave_list(r);
    make_idle(pool, r);
}

static void return_all(matrix_pool *pool, int lifetime) {
    for (record *r; (r = pop(&pool->living[lifetime]));)
        make_idle(pool, r);
}

static void end_step(matrix_pool *pool) {
    if ((pool->step + 1) % PERIOD_STEPS == 0) {
        pool->living_peaks[1] = pool->living_peaks[0];
        pool->living_peaks[0] = pool->living_bytes;
    }
    keep_bound(pool, room_beside(pool, 0, 0), 0);
    if (pool->has_changed)
        pool->changed_step = pool->step;
    pool->step++;
    pool->previous_requests = pool->requests;
    pool->requests = 0;
    pool->has_strayed = pool->has_changed = false;
}

void brisk_pool_end_lifetime(matrix_pool *pool, int lifetime) {
    return_all(pool, lifetime);
    if (lifetime == BRISK_STEP)
        end_step(pool);
}

void brisk_pool_destroy(matrix_pool *pool) {
    for (int lifetime = 0; lifetime < LIFETIME_COUNT; lifetime++)
        return_all(pool, lifetime);
    brisk_pool_trim(pool);
    while (pool->without_block)
        free(pop(&pool->without_block));
    free(pool->previous_step);
}
