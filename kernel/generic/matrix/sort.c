/* Sorting rows, within the result: a quicksort that partitions whole vectors, down to the windows of
   matrix/network.h. Compiled like matrix/map.c.

   Reals are sorted as keys, whose order is total. A lopsided partition is followed by one that halves the
   range of the keys' values, which can happen only once for each of their bits. So no input takes more than
   n (log n + bits) steps. */
#include "kernel/generic/matrix/network.h"

enum {
    /* The vectors that a partition reads from one end before it chooses an end again. More would share that
       choice's delay, and leave more to the slower steps at its finish. */
    BATCH = 4,
    BATCH_KEYS = BATCH * VECTOR_REALS,
    /* A pivot is the median of this many keys. More would part them more evenly, but take longer to sort. */
    SAMPLES = 16,
    /* A partition is lopsided if one side gets less than this share. With a smaller one, an adversary could
       cause more partitions; with a larger one, chance would cause more scans for the range. */
    LOPSIDED = 16,
};

/* ---- Keys ---- */

typedef enum { TO_KEYS = 1, FROM_KEYS = 2 } conversion;

/* As sort_key and from_sort_key. `magnitude` has a real's bits other than its sign, and is 0 for integers. */
INLINE keys converted(keys v, keys magnitude, conversion how) {
    if (how & TO_KEYS) {
        const keys is_nan = (vec)(v & magnitude) != (vec)(v & magnitude);
        v = bits_select(is_nan, (keys)vec_splat((real)__builtin_nanf("")), v);
    }
    return how == (TO_KEYS | FROM_KEYS) ? v : v ^ (v >> (8 * REAL_BYTES - 1) & magnitude);
}

/* At least a vector of them, which may stay in place. */
INLINE void convert(key *to, const key *from, ptrdiff_t count, keys magnitude, conversion how) {
    const keys last = load_keys(from + count - VECTOR_REALS);
    for (ptrdiff_t i = 0; i + VECTOR_REALS < count; i += VECTOR_REALS)
        store_keys(to + i, converted(load_keys(from + i), magnitude, how));
    store_keys(to + count - VECTOR_REALS, converted(last, magnitude, how));
}

/* ---- Partitions ----

     | below the limit | free | unread | free | the others |
                       ^ low                  ^ high

   Storing a vector needs a whole vector's room at each end. */

typedef struct {
    key *low, *high;
} frontier;

/* Lanes from `count` on hold no keys. They go between the two groups, where nothing keeps them. */
INLINE void place(frontier *f, keys v, keys limit, ptrdiff_t count) {
    const lane_set idle = (1U << VECTOR_REALS) - (1U << count), front = lanes_below(v, limit) | idle;
    const ptrdiff_t in_front = count_lanes(front);
    store_parted(f->low, f->high, v, front);
    f->low += in_front - (VECTOR_REALS - count);
    f->high += in_front - VECTOR_REALS;
}

/* Takes `size` vectors from the end with less room. */
INLINE void place_next(frontier *f, frontier *unread, keys limit, int size) {
    const ptrdiff_t count = size * VECTOR_REALS;
    const bool is_low = unread->low - f->low <= BATCH_KEYS;
    const key *from = is_low ? unread->low : unread->high - count;
    unread->low += is_low * count;
    unread->high -= !is_low * count;
    keys v[BATCH];
    UNROLL
    for (int i = 0; i < size; i++)
        v[i] = load_keys(from + i * VECTOR_REALS);
    UNROLL
    for (int i = 0; i < size; i++)
        place(f, v[i], limit, VECTOR_REALS);
}

/* Moves the keys below `limit` to the start, and returns their number. Holding back a batch from each end
   makes the room. */
static ptrdiff_t partition(key *start, ptrdiff_t count, key limit) {
    _Static_assert(2 * BATCH < MOST_VECTORS, "a part must hold two batches and a vector");
    const keys limits = every_key(limit);
    frontier f = {start, start + count}, unread = {start + BATCH_KEYS, start + count - BATCH_KEYS};
    keys held[2 * BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++) {
        held[2 * i] = load_keys(start + i * VECTOR_REALS);
        held[2 * i + 1] = load_keys(unread.high + i * VECTOR_REALS);
    }
    while (unread.high - unread.low >= BATCH_KEYS)
        place_next(&f, &unread, limits, BATCH);
    while (unread.high - unread.low >= VECTOR_REALS)
        place_next(&f, &unread, limits, 1);
    place(&f, load_keys(unread.low), limits, unread.high - unread.low);
    UNROLL
    for (int i = 0; i < 2 * BATCH; i++)
        place(&f, held[i], limits, VECTOR_REALS);
    return f.low - start;
}

/* ---- Pivots ---- */

typedef struct {
    real_bits least, middle, greatest;
} spread;

/* One key from each of SAMPLES equal stretches. Their places vary, so that periodic data do not repeat a key.
 */
static spread of_samples(const key *start, ptrdiff_t count) {
    const uint64_t stretch = (uint64_t)count / SAMPLES;
    key samples[SAMPLES];
    UNROLL
    for (int i = 0; i < SAMPLES; i++) {
        const uint64_t in_256ths = 256 * i + (i * i * 73 + i * 158 + 91) % 256;
        samples[i] = start[in_256ths * stretch / 256];
    }
    sort_in_registers(samples, SAMPLES / VECTOR_REALS);
    return (spread){samples[0], samples[SAMPLES / 2], samples[SAMPLES - 1]};
}

/* Its middle is halfway between the ends. */
static spread of_all(const key *start, ptrdiff_t count) {
    keys least = every_key(*start), greatest = least;
    for (ptrdiff_t i = 0; i < count; i += 2 * VECTOR_REALS) {
        const key *pair = start + smaller(i, count - 2 * VECTOR_REALS);
        const keys a = load_keys(pair), b = load_keys(pair + VECTOR_REALS);
        least = keys_min(least, keys_min(a, b));
        greatest = keys_max(greatest, keys_max(a, b));
    }
    const real_bits low = bits_reduce(least, keys_min)[0], high = bits_reduce(greatest, keys_max)[0];
    return (spread){low, high - (real_bits)(((uint64_t)high - (uint64_t)low) / 2), high};
}

typedef struct {
    key *start;
    ptrdiff_t count;
    bool was_lopsided;
} part;

/* Returns the length of the lower side, and neither is empty; or 0 if the keys are all equal. */
static ptrdiff_t split(part p) {
    spread s = p.was_lopsided ? of_all(p.start, p.count) : of_samples(p.start, p.count);
    if (s.least == s.greatest && !p.was_lopsided) {
        const spread all = of_all(p.start, p.count);
        s = (spread){all.least, s.middle, all.greatest};
    }
    return s.least == s.greatest ? 0 : partition(p.start, p.count, s.middle + (s.middle == s.least));
}

/* A short part's window may reach into its neighbours: sorting it moves no key out of its own part. */
static void quicksort(key *row, ptrdiff_t count) {
    part waiting[64]; /* the shorter side goes first, so each is at most half of the one before */
    waiting[0] = (part){row, count, false};
    for (int depth = 1; depth > 0;) {
        part p = waiting[--depth];
        while (p.count > WINDOW_KEYS) {
            const ptrdiff_t lower = split(p), shorter = smaller(lower, p.count - lower);
            if (lower > 0)
                waiting[depth++] = (part){p.start + (shorter == lower ? lower : 0), p.count - shorter,
                                          !p.was_lopsided && shorter < p.count / LOPSIDED};
            p = (part){p.start + (shorter == lower ? 0 : lower), shorter, false};
        }
        if (p.count > 1)
            sort_window(row + smaller(p.start - row, count - window_for(p.count)), window_for(p.count));
    }
}

/* ---- Rows ---- */

/* Of more than a vector of keys. Most rows that do not ascend show that in their first. */
static bool ascends(const key *row, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count - 1; i += VECTOR_REALS) {
        const key *earlier = row + smaller(i, count - 1 - VECTOR_REALS);
        if (lanes_below(load_keys(earlier + 1), load_keys(earlier)))
            return false;
    }
    return true;
}

/* Its last vector, which may be partial, starts at `last`. The greatest key fills the window up. */
INLINE void sort_short_row(key *to, const key *from, ptrdiff_t count, ptrdiff_t last, keys magnitude) {
    _Alignas(CACHE_LINE) key window[WINDOW_KEYS];
    const ptrdiff_t length = window_for(last + 1);
    const keys filler = every_key(GREATEST_KEY);
    for (ptrdiff_t i = 0; i < last; i += VECTOR_REALS)
        store_keys(window + i, converted(load_keys(from + i), magnitude, TO_KEYS));
    const keys rest = (keys)vec_load_first((const char *)(from + last), count - last);
    store_keys(window + last,
               bits_select(mask_first(count - last), converted(rest, magnitude, TO_KEYS), filler));
    for (ptrdiff_t i = last + VECTOR_REALS; i < length; i += VECTOR_REALS)
        store_keys(window + i, filler);
    sort_window(window, length);
    for (ptrdiff_t i = 0; i < last; i += VECTOR_REALS)
        store_keys(to + i, converted(load_keys(window + i), magnitude, FROM_KEYS));
    vec_store_first((char *)(to + last), count - last,
                    (vec)converted(load_keys(window + last), magnitude, FROM_KEYS));
}

static NOINLINE void sort_long_row(key *to, const key *from, ptrdiff_t count, keys magnitude) {
    convert(to, from, count, magnitude, TO_KEYS);
    if (!ascends(to, count))
        quicksort(to, count);
    if (magnitude[0])
        convert(to, to, count, magnitude, FROM_KEYS);
}

void KERNEL(matrix_sort)(char *to, const char *from, ptrdiff_t rows, ptrdiff_t cols, bool are_integers) {
    const keys magnitude = every_key(are_integers ? 0 : GREATEST_KEY);
    key *sorted = (key *)to;
    const key *given = (const key *)from;
    if (cols == 1 && rows >= VECTOR_REALS) {
        convert(sorted, given, rows, magnitude, TO_KEYS | FROM_KEYS);
        return;
    }
    for (ptrdiff_t first = 0; first < rows * cols; first += cols)
        if (cols <= VECTOR_REALS) /* which then stay in a register */
            sort_short_row(sorted + first, given + first, cols, 0, magnitude);
        else if (cols <= WINDOW_KEYS)
            sort_short_row(sorted + first, given + first, cols, (cols - 1) & -VECTOR_REALS, magnitude);
        else
            sort_long_row(sorted + first, given + first, cols, magnitude);
}
