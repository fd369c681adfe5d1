/* The cost model of a transposition, and the ranking of choices by it. */
#include "driver/transpose/choice.h"

#include "driver/runtime/settings.h"

#include <string.h>

enum { KB = 1024, NO_LIMIT = 1 << 29 };

/* Costs are for one cache line of output, in units of about a cycle. They were fitted on one machine, and
   need only put the good choices near the top. */
enum {
    CACHED_COST = 8,        /* within L2 */
    SHARED_CACHE_COST = 30, /* within L3 */
    MEMORY_COST = 56,       /* an ordinary store reads the line first */
    STREAMED_COST = 40,
    RUN_COST = 16,       /* of starting a run, shared among its lines */
    PREFETCH_COST = 4,   /* of the instructions */
    WAITING_COST = 20,   /* of a miss that nothing announced */
    STREAM_COST = 6,     /* for each 32 runs of A that are read side by side while B is streamed */
    SHORT_RUN_COST = 16, /* of streaming runs that are only a few lines long */
    SPARE_COST =
        24,       /* of the cache line that ends a streamed run out of alignment, and is transposed twice */
    TLB_COST = 8, /* of a sweep that touches more pages than the TLB holds */
    TLB_PAGES = 1024,
};

enum {
    FIELD_PREFETCH,
    FIELD_WRITE,
    FIELD_READ,
    FIELD_ALONG,
    FIELD_SWEEP,
    FIELD_ORDER,
    FIELD_TASKS,
    FIELD_COUNT
};

/* The values worth trying. Of equals, the first wins. */
static const struct {
    int count, values[4];
} options[FIELD_COUNT] = {
    [FIELD_PREFETCH] = {2, {true, false}},
    [FIELD_WRITE] = {4, {128, 256, 512, 64}},
    [FIELD_READ] = {3, {256, 128, 512}},
    [FIELD_ALONG] = {2, {false, true}},
    [FIELD_SWEEP] = {3, {4 * KB, NO_LIMIT, 1 * KB}},
    [FIELD_ORDER] = {3, {ORDER_NEAREST, ORDER_OUTPUT, ORDER_INPUT}},
    [FIELD_TASKS] = {2, {4, 1}},
};

const transpose_choice brisk_plain_choice = {.by_panels = true,
                                             .read_bytes = 512,
                                             .write_bytes = 512,
                                             .sweep_bytes = NO_LIMIT,
                                             .order = ORDER_NEAREST,
                                             .tasks = 4};

typedef enum { BY_JOBS, BY_STREAMING, BY_PANELS } method;

/* A choice, as an index into the options of each field. */
typedef struct {
    method method;
    unsigned char picks[FIELD_COUNT];
    int cost;
} candidate;

INLINE transpose_choice choice_of(const candidate *c) {
#define PICKED(field) options[field].values[c->picks[field]]
    return (transpose_choice){
        .streams = c->method == BY_STREAMING,
        .by_panels = c->method == BY_PANELS,
        .prefetches = PICKED(FIELD_PREFETCH),
        .along_output = PICKED(FIELD_ALONG),
        .read_bytes = PICKED(FIELD_READ),
        .write_bytes = PICKED(FIELD_WRITE),
        .sweep_bytes = PICKED(FIELD_SWEEP),
        .order = (loop_order)PICKED(FIELD_ORDER),
        .tasks = PICKED(FIELD_TASKS),
    };
#undef PICKED
}

static bool fits_l2(const transpose_case *c) {
    return c->shape->bytes <= brisk_machine()->l2_bytes * c->threads;
}

/* What does not change while the choices are ranked. */
typedef struct {
    const transpose_case *c;
    int store_cost;
    bool fits_l2, has_spare_rows;
    bool is_linear; /* both sides are read in order, so the hardware prefetches them */
    int element_bits;
    ptrdiff_t read_run, write_run; /* the longest that the shape allows */
} model;

static model model_of(const transpose_case *c) {
    const transpose_shape *s = c->shape;
    const bool is_linear = s->kind == JOB_RUNS && s->outer_count == 0 &&
                           s->cols.axes[0].a_step < 2 * s->rows.extent * s->cell_bytes;
    /* Scattered lines gain less from L3 than the long runs of the other kinds. */
    const ptrdiff_t l3_share = brisk_machine()->l3_bytes / (s->kind == JOB_LISTED ? 4 : is_linear ? 1 : 2);
    return (model){c,
                   fits_l2(c)             ? CACHED_COST
                   : s->bytes <= l3_share ? SHARED_CACHE_COST
                                          : MEMORY_COST,
                   fits_l2(c),
                   s->kind == JOB_LISTED && s->cols.axes[0].b_step % CACHE_LINE != 0,
                   is_linear,
                   __builtin_ctz((unsigned)bytes_of(s->type)),
                   s->cols.extent * s->cell_bytes,
                   s->rows.extent * s->cell_bytes};
}

/* Shares a run's cost among its cache lines. The lengths are powers of two, and a division would be most of
   the model's time. */
static int per_line(int cost, int run_bytes) {
    return cost * CACHE_LINE >> __builtin_ctz((unsigned)run_bytes);
}

INLINE int cost_of(const model *m, const candidate *c) {
    const transpose_choice choice = choice_of(c);
    int cost = choice.streams ? STREAMED_COST : m->store_cost;
    if (choice.by_panels) /* its short prefetches cover the latency of a cache, but not of main memory */
        cost += m->store_cost == MEMORY_COST ? PREFETCH_COST : -2 * PREFETCH_COST;
    if (choice.prefetches)
        cost += PREFETCH_COST;
    else if (!m->fits_l2 &&
             !m->is_linear) /* for panels within L3 it is a close call, which measuring settles */
        cost += choice.by_panels && m->store_cost == SHARED_CACHE_COST ? PREFETCH_COST + 1 : WAITING_COST;
    if (choice.streams && m->has_spare_rows)
        cost += per_line(SPARE_COST, choice.write_bytes);
    cost += per_line(RUN_COST, choice.write_bytes) + per_line(RUN_COST / 2, choice.read_bytes);
    if (choice.streams)
        cost += (choice.write_bytes >> m->element_bits) * STREAM_COST / 32 +
                (choice.along_output ? STREAM_COST : 0);
    else if (!choice.along_output)
        cost += 1;
    if (choice.streams && m->write_run <= WHOLE_RUN_BYTES) /* the ends of a run need ordinary stores */
        cost += SHORT_RUN_COST;
    const ptrdiff_t swept = smaller(choice.sweep_bytes, choice.along_output ? m->write_run : m->read_run);
    return cost + (swept >> m->element_bits > TLB_PAGES ? TLB_COST : 0) +
           (choice.sweep_bytes <= KB ? RUN_COST / 4 : 0);
}

/* Whether a field's values give different schedules. */
static bool matters(const model *m, int field) {
    const transpose_shape *s = m->c->shape;
    const bool cuts_writes = s->kind == JOB_LISTED && m->write_run > WHOLE_RUN_BYTES;
    const bool cuts_reads = s->kind == JOB_LISTED && m->read_run > options[FIELD_READ].values[1];
    switch (field) {
    case FIELD_WRITE:
        return cuts_writes;
    case FIELD_READ:
        return cuts_reads;
    case FIELD_ALONG:
        return cuts_writes && cuts_reads;
    case FIELD_SWEEP:
        return cuts_writes && cuts_reads && larger(m->read_run, m->write_run) > KB;
    case FIELD_ORDER:
        return s->outer_count > 1;
    case FIELD_TASKS:
        return m->c->threads > 1;
    default:
        return true;
    }
}

static bool varies(const model *m, method by, int field) {
    if (by == BY_PANELS && field < FIELD_SWEEP)
        return field == FIELD_PREFETCH && m->c->shape->kind == JOB_LISTED;
    return matters(m, field);
}

/* The costs of the fields hardly depend on each other, so one pass over them finds the best. */
static candidate best_by(const model *m, method by) {
    candidate best = {.method = by};
    best.cost = cost_of(m, &best);
    for (int field = 0; field <= FIELD_SWEEP; field++) {
        candidate other = best;
        for (other.picks[field] = 1; other.picks[field] < options[field].count; other.picks[field]++)
            if ((other.cost = cost_of(m, &other)) < best.cost)
                best = other;
    }
    return best;
}

typedef struct {
    int count, most;
    candidate list[MAX_CANDIDATES];
} ranking;

/* Keeps the list in order of cost from `first` on, and without repeats. */
static void offer(ranking *r, int first, candidate c) {
    for (int i = 0; i < r->count; i++)
        if (r->list[i].method == c.method && memcmp(r->list[i].picks, c.picks, sizeof c.picks) == 0)
            return;
    int at = r->count;
    for (; at > first && r->list[at - 1].cost > c.cost; at--)
        if (at < r->most)
            r->list[at] = r->list[at - 1];
    if (at < r->most)
        r->list[at] = c;
    r->count += r->count < r->most;
}

/* Adds whatever differs in one field from a choice that is on the list. */
static void add_neighbours(ranking *r, const model *m) {
    const int known = r->count;
    for (int i = 0; i < known; i++) {
        for (int field = 0; field < FIELD_COUNT; field++) {
            candidate other = r->list[i];
            for (other.picks[field] = 0;
                 varies(m, other.method, field) && other.picks[field] < options[field].count;
                 other.picks[field]++) {
                /* The width of the panels is what differs most between machines. */
                other.cost = cost_of(m, &other) - (field == FIELD_WRITE ? RUN_COST / 2 : 0);
                offer(r, known, other);
            }
        }
    }
}

/* Other jobs spend time on each line, and would take many times as long as panels. */
static bool is_thin_matrix(const model *m) {
    const transpose_shape *s = m->c->shape;
    const ptrdiff_t shortest = s->kind == JOB_RUNS ? m->write_run : smaller(m->read_run, m->write_run);
    return s->is_matrix && s->kind != JOB_CHANNELS && shortest < CACHE_LINE;
}

int brisk_transpose_rank(const transpose_case *c, transpose_choice *best, int most) {
    if (most == 1 && fits_l2(c)) {
        *best = brisk_plain_choice;
        return 1;
    }
    const model m = model_of(c);
    ranking r;
    r.count = 0;
    r.most = most;
    /* The best of each method comes first: which is faster is what the model knows least. */
    const bool needs_panels = !c->accumulates && is_thin_matrix(&m);
    if (!needs_panels)
        offer(&r, 0, best_by(&m, BY_JOBS));
    if (!c->accumulates && c->shape->is_matrix)
        offer(&r, 0, best_by(&m, BY_PANELS));
    if (!c->accumulates && !m.fits_l2 && !needs_panels)
        offer(&r, 0, best_by(&m, BY_STREAMING));
    for (int before = 0; before < r.count && r.count < most;) {
        before = r.count;
        add_neighbours(&r, &m);
    }
    for (int i = 0; i < r.count; i++)
        best[i] = choice_of(&r.list[i]);
    return r.count;
}
