/* Tunes the shapes that recur, on the caller's own calls.
   Every choice gives the same bits, so only the time shows it. */
#include "driver/transpose/choice.h"

#include <pthread.h>

enum {
    SHAPES = 64, /* remembered; the one that has waited longest makes way */
    TRIED = 4,   /* of the model's best choices; more would cost more calls at less than the best speed */
    ROUNDS = 3,  /* timings of each, since one can meet a busy moment */
};

typedef struct {
    uint64_t key, last_use;
    int calls, count;
    transpose_choice candidates[TRIED];
    int64_t nanoseconds[TRIED]; /* 0 until timed */
} shape_record;

/* Nobody waits for this lock: a call that finds it held, as a forked child may for ever, goes untuned. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static shape_record records[SHAPES];
static uint64_t uses;

static uint64_t mix(uint64_t hash, ptrdiff_t value) {
    hash = (hash ^ (uint64_t)value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

/* Two shapes with one key would only share their timings. */
static uint64_t key_of(const transpose_case *c) {
    uint64_t key = mix(mix(mix(1, c->problem->type), c->accumulates), c->threads);
    for (const axis *x = c->problem->axes; x < c->problem->axes + c->problem->rank; x++)
        key = mix(mix(mix(key, x->extent), x->a_step), x->b_step);
    return key | 1;
}

/* The record with that key, or else the one to replace. */
static shape_record *slot_for(uint64_t key) {
    shape_record *oldest = records;
    for (shape_record *r = records; r < records + SHAPES; r++) {
        if (r->key == key)
            return r;
        oldest = r->last_use < oldest->last_use ? r : oldest;
    }
    return oldest;
}

static int fastest(const shape_record *r) {
    int best = 0;
    for (int i = 1; i < r->count; i++)
        if (r->nanoseconds[i] > 0 && r->nanoseconds[i] < r->nanoseconds[best])
            best = i;
    return best;
}

transpose_trial brisk_transpose_begin_trial(const transpose_case *c) {
    transpose_trial trial = {.key = key_of(c), .candidate = -1};
    if (pthread_mutex_trylock(&lock) != 0) {
        brisk_transpose_rank(c, &trial.choice, 1);
        return trial;
    }
    shape_record *r = slot_for(trial.key);
    if (r->key != trial.key) { /* a first call is not timed: it may be paying for B's pages */
        *r = (shape_record){.key = trial.key};
        r->count = brisk_transpose_rank(c, r->candidates, TRIED);
    } else if (r->calls < ROUNDS * r->count) {
        trial.candidate = lingers_in_cache(c) ? r->calls / ROUNDS : r->calls % r->count;
        r->calls++;
    }
    r->last_use = ++uses;
    trial.choice = r->candidates[trial.candidate < 0 ? fastest(r) : trial.candidate];
    pthread_mutex_unlock(&lock);
    return trial;
}

void brisk_transpose_end_trial(const transpose_trial *trial, int64_t nanoseconds) {
    if (trial->candidate < 0 || pthread_mutex_trylock(&lock) != 0)
        return;
    shape_record *r = slot_for(trial->key);
    int64_t *least = &r->nanoseconds[trial->candidate];
    if (r->key == trial->key && (*least == 0 || nanoseconds < *least))
        *least = nanoseconds;
    pthread_mutex_unlock(&lock);
}
