#include "driver/conv/choice.h"

#include "driver/conv/cost.h"

typedef struct {
    conv_choice choice;
    double cost;
    bool leads; /* the cheapest of its method */
} candidate;

typedef struct {
    candidate best[MOST_CONV_CANDIDATES];
    int count, most;
} ranking;

static bool precedes(const candidate *a, const candidate *b) {
    return a->leads != b->leads ? a->leads : a->cost < b->cost;
}

/* Wishes that round to the same schedule have the same cost, and count once. */
static void insert(ranking *r, candidate c) {
    int at = 0;
    for (int i = 0; i < r->count; i++) {
        if (r->best[i].choice.method == c.choice.method && r->best[i].cost == c.cost)
            return;
        at += !precedes(&c, &r->best[i]);
    }
    if (at == r->most)
        return;
    r->count += r->count < r->most;
    for (int i = r->count - 1; i > at; i--)
        r->best[i] = r->best[i - 1];
    r->best[at] = c;
}

static void try_choice(ranking *r, const conv_request *request, conv_choice choice, int threads) {
    brisk_conv_plan plan;
    for (; choice.shares <= (is_winograd(choice.method) ? threads : 1); choice.shares *= 2) {
        brisk_conv_schedule(&plan, &request->problem, choice, threads);
        insert(r, (candidate){choice, brisk_conv_cost(&plan, request->runs_once), false});
    }
}

/* Tries blocks from one tile up to the whole problem: in steps of 2, or for Winograd's tiles of about 4/3. */
static void rank_blocks(ranking *r, const conv_request *request, conv_method method, int threads) {
    enum { MOST_TILES = 96, MOST_PIXELS = 4096, MOST_FILTERS = 2048, USUAL_TILES = 32, USUAL_PIXELS = 256 };
    /* A search would take longer than it could save one call of fewer multiply-adds. */
    enum { SEARCHED_WORK = 1 << 26 };
    const conv_problem *p = &request->problem;
    const conv_kernels *k = kernels_of(p);
    const bool by_tiles = is_winograd(method);
    if (request->runs_once && capped_product(pixels_of(p), weight_count(p)) < SEARCHED_WORK) {
        try_choice(r, request, (conv_choice){method, by_tiles ? USUAL_TILES : USUAL_PIXELS, MOST_FILTERS, 1},
                   threads);
        return;
    }
    const ptrdiff_t filters =
        smaller(MOST_FILTERS, by_tiles ? p->filters : p->groups * round_up(p->filters, k->lanes));
    const ptrdiff_t pixels = smaller(by_tiles ? MOST_TILES : MOST_PIXELS, pixels_of(p));
    const ptrdiff_t step = method == CONV_PIXELS ? k->tile_vectors * k->lanes : k->tile_cols;
    for (conv_choice c = {method, step, 0, 1};;) {
        c.filters = method == CONV_PIXELS || method == CONV_PLANES ? 1 : k->lanes;
        for (try_choice(r, request, c, threads); c.filters < filters; try_choice(r, request, c, threads))
            c.filters *= 2;
        if (c.pixels >= pixels)
            return;
        c.pixels += by_tiles ? larger(step, c.pixels / 3 / step * step) : c.pixels;
    }
}

int brisk_conv_rank(const conv_request *request, int threads, conv_choice *choices, int most) {
    /* Methods round differently, so they are compared on one thread. */
    ranking methods = {.most = CONV_METHOD_COUNT}, all = {.most = most};
    for (conv_method method = 0; method < CONV_METHOD_COUNT; method++) {
        ranking blocks = {.most = 1};
        if (brisk_conv_allows(request, method))
            rank_blocks(&blocks, request, method, 1);
        if (blocks.count > 0)
            insert(&methods, blocks.best[0]);
    }
    const double hopeless = 2 * methods.best[0].cost;
    for (int i = 0; i < smaller(methods.count, most) && methods.best[i].cost <= hopeless; i++) {
        ranking blocks = {{methods.best[i]}, 1, most};
        if (threads > 1 || most > 1) {
            blocks.count = 0;
            rank_blocks(&blocks, request, methods.best[i].choice.method, threads);
        }
        insert(&all, (candidate){blocks.best[0].choice, methods.best[i].cost, true});
        for (int j = 1; j < blocks.count; j++)
            insert(&all, blocks.best[j]);
    }
    for (int i = 0; i < all.count; i++)
        choices[i] = all.best[i].choice;
    return all.count;
}
