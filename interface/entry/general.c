#include "interface/entry/general.h"

#include "driver/gemm/gemm.h"
#include "driver/observe/nesting.h"
#include "driver/observe/trace.h"
#include "interface/entry/second_opinion.h"
#include "interface/entry/xerbla.h"

_Alignas(CACHE_LINE) atomic_int brisk_lone_calls;

static NOINLINE void prepare(entry_point *entry) {
    brisk_gemm_prepare();
    const route_id asked = brisk_forced_route(entry->row->name);
    /* BRISK_ROUTE's routes are those of products. */
    const route_id forced = entry->symbol.is_lapack && asked != ROUTE_FALLBACK ? ROUTE_AUTO : asked;
    const bool is_watched = brisk_observers()->traces;
    entry->found.forced_route = (unsigned char)forced;
    entry->found.is_turned_off = forced == ROUTE_FALLBACK && !is_watched && entry->row->judge;
    entry->found.trace_key = brisk_key_of_name(entry->symbol.name);
    entry->found.is_open = forced == ROUTE_AUTO && !is_watched;
}

/* Returns the position of the first bad argument, and finds `info`, which only LAPACK has. */
static int examine(const routine_row *row, const arrival *in, void **info) {
    operand operands[MOST_ARGUMENTS];
    const int position = row->describe(in, operands);
    *info = NULL;
    for (int i = 0; i < row->count; i++)
        if (row->arguments[i].kind == KIND_INFO)
            *info = operands[i].view.data;
    return position;
}

/* Libraries differ in the workspace that they need, and the caller has asked its own. So that one judges. The
   handler need not return, so `info` is set first. */
static NOINLINE route_id refuse(const entry_point *entry, const arrival *in, call_site *site) {
    if (entry->row->names & IS_FUNCTION)
        return brisk_forwards(site, BEATS_NONE) ? ROUTE_FALLBACK : ROUTE_TRIVIAL;
    void *info;
    const int position = examine(entry->row, in, &info);
    if (entry->symbol.is_lapack && entry->row->arguments[position - 1].kind == KIND_WORK_SIZE &&
        brisk_forwards(site, BEATS_NONE))
        return ROUTE_FALLBACK;
    if (info)
        set_integer(info, -position, in->is_wide);
    brisk_bad_argument(site->caller, entry->symbol.family, entry->row->name, position);
    return ROUTE_INVALID;
}

INLINE void forward(const entry_point *entry, const arrival *in, void *function) {
    (entry->is_fortran ? entry->row->invoke_fortran : entry->row->invoke_cblas)(function, in->given);
}

INLINE bool ran_short_path(const routine_row *row, const arrival *in) {
    return row->ran_short_path && row->ran_short_path(in);
}

INLINE route_id serve_by_row(const routine_row *row, const arrival *in, bool tries_short_path,
                             call_site *site) {
    return tries_short_path && ran_short_path(row, in) ? ROUTE_DIRECT : row->serve(in, site);
}

/* BLAS only reads single integers, whose lower halves serve a caller of either width, so we run its calls
   ourselves. LAPACK writes integers, so its calls are left to a library that knows how wide they are. */
static NOINLINE route_id choose_without_width(entry_point *entry, const arrival *in, call_site *site) {
    if (!entry->symbol.is_lapack || entry->row->names & IS_FUNCTION)
        return serve_by_row(entry->row, in, site->forced == ROUTE_AUTO, NULL);
    site->function = brisk_counterpart(&entry->symbol, site->caller, false).function;
    if (site->function)
        return ROUTE_FALLBACK;
    brisk_report("%s was not run: " WHY_WIDTH_IS_UNKNOWN, entry->symbol.name);
    void *info;
    examine(entry->row, in, &info);
    if (info && *(int32_t *)info == 0) /* would pass for success. These bytes are its own at either width */
        set_integer(info, -1, false);
    return ROUTE_TRIVIAL;
}

typedef struct {
    entry_point *entry;
    arrival in;
    call_site site;
    bool knows_width, tries_short_path;
} pending_call;

/* Does all but forward the call. */
INLINE route_id serve(pending_call *c) {
    const route_id route = LIKELY(c->knows_width)
                               ? serve_by_row(c->entry->row, &c->in, c->tries_short_path, &c->site)
                               : choose_without_width(c->entry, &c->in, &c->site);
    return route == ROUTE_INVALID ? refuse(c->entry, &c->in, &c->site) : route;
}

/* The calls within it know that they are. */
static NOINLINE void forward_nested(const pending_call *c) {
    const bool goes_alone = c->site.goes_alone;
    const nesting outer = brisk_nesting(nesting_here(false));
    brisk_set_nesting(nesting_here(goes_alone));
    brisk_lone_calls += goes_alone;
    forward(c->entry, &c->in, c->site.function);
    brisk_lone_calls -= goes_alone;
    brisk_set_nesting(outer);
}

/* As in "col LN n=4 k=2". */
static void describe_shape(text_builder *text, const ptrdiff_t *integers, const void *context) {
    const routine_row *row = context;
    for (int i = 0; i < row->count; i++) {
        const argument_kind kind = row->arguments[i].kind;
        if (kind == KIND_CBLAS_LAYOUT || kind == KIND_LAYOUT)
            append(text, "%s%s", *integers++ == ROW_MAJOR ? "row" : "col",
                   is_flag(row->arguments[i + 1].kind) ? " " : "");
        else if (is_flag(kind))
            append(text, "%c", letter_of_flag(kind, *integers++));
    }
    for (int i = 0; i < row->count; i++)
        if (row->arguments[i].kind == KIND_SIZE)
            append(text, "%s%s=%td", text->length ? " " : "", row->arguments[i].name, *integers++);
    append(text, "%s", row->trace_suffix);
}

static NOINLINE route_id serve_and_verify(pending_call *c, verdict *finding) {
    second_opinion opinion;
    const bool can_compare =
        c->knows_width && brisk_prepare_opinion(&opinion, c->entry->row, &c->in, &c->site);
    const route_id route = serve(c);
    if (can_compare)
        *finding = brisk_ask_opinion(&opinion, route != ROUTE_FALLBACK && route != ROUTE_TRIVIAL);
    return route;
}

/* Under BRISK_VERBOSE, or the command's `profile`, `verify` or `compare`. */
static NOINLINE void serve_watched(pending_call *c, const observers *watching) {
    const routine_row *row = c->entry->row;
    const nesting outer = brisk_nesting(nesting_here(false));
    ptrdiff_t integers[MOST_ARGUMENTS]; /* read now, since an output may be the same variable as a size */
    const call_shape shape = {c->entry->symbol.name,
                              c->entry->found.trace_key,
                              integers,
                              row->shape(&c->in, integers),
                              describe_shape,
                              row};
    if (watching->rivals)
        brisk_list_rival(watching->rivals, brisk_counterpart(&c->entry->symbol, c->site.caller, true));
    call_outcome outcome = {.start = trace_start()};
    outcome.route = watching->verifies ? serve_and_verify(c, &outcome.verdict) : serve(c);
    if (outcome.route == ROUTE_FALLBACK)
        forward_nested(c);
    brisk_trace_shape(&outcome, &shape, outer != NOT_NESTED);
}

INLINE void forward_from(const pending_call *c) {
    if (c->site.goes_alone)
        forward_nested(c);
    else
        forward(c->entry, &c->in, c->site.function);
}

INLINE bool is_within_lone_call(void) { return is_in_lone_call(brisk_nesting(nesting_here(false))); }

/* For a call about which nothing is known yet. */
static NOINLINE void general_path(entry_point *entry, const void *caller, const argument *given) {
    if (!LIKELY(entry->found.trace_key))
        prepare(entry);
    const name_family family = entry->symbol.family;
    const integer_width width =
        family == STANDARD_NAMES ? brisk_call_width(&entry->symbol, caller) : width_of_wheel(family);
    const observers *const watching = brisk_observers();
    const bool is_alone = (watching->traces || brisk_lone_calls) && is_within_lone_call();
    const route_id forced = is_alone ? ROUTE_FALLBACK : entry->found.forced_route;
    pending_call c = {entry,
                      {given, entry->is_fortran, width == WIDTH_64},
                      {&entry->symbol, caller, forced, .function = NULL},
                      width != WIDTH_UNKNOWN,
                      forced == ROUTE_AUTO};
    if (watching->traces && !is_alone)
        serve_watched(&c, watching);
    else if (serve(&c) == ROUTE_FALLBACK)
        forward_from(&c);
}

void brisk_pass_on(entry_point *entry, const void *caller, const argument *given, bool is_wide) {
    pending_call c = {entry,
                      {given, entry->is_fortran, is_wide},
                      {&entry->symbol, caller, ROUTE_AUTO, .function = NULL},
                      true,
                      false};
    if (serve(&c) == ROUTE_FALLBACK)
        forward_from(&c);
}

/* Spares common calls the general path, which takes twice as long. */
void brisk_when_closed(entry_point *entry, const void *caller, const argument *given) {
    const name_family family = entry->symbol.family;
    const integer_width width =
        family == STANDARD_NAMES ? known_width(&entry->symbol, caller) : width_of_wheel(family);
    const arrival in = {given, entry->is_fortran, width == WIDTH_64};
    const bool is_alone = brisk_lone_calls && is_within_lone_call();
    if (width != WIDTH_UNKNOWN && entry->found.is_open && !is_alone) {
        if (!LIKELY(ran_short_path(entry->row, &in)))
            brisk_pass_on(entry, caller, given, in.is_wide);
        return;
    }
    void *const function =
        width != WIDTH_UNKNOWN && (is_alone || entry->found.is_turned_off) && entry->row->is_forwardable(&in)
            ? known_forwarding(&entry->symbol, caller)
            : NULL;
    if (function)
        forward(entry, &in, function);
    else
        general_path(entry, caller, given);
}
