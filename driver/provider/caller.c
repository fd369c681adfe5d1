#include "driver/provider/caller.h"

#include "driver/observe/trace.h"
#include "driver/provider/fallback.h"
#include "driver/provider/loader.h"
#include "driver/runtime/settings.h"

atomic_uintptr_t brisk_plain_pages[PLAIN_PAGE_SLOTS];
atomic_bool brisk_is_quiet;

/* One segment of calling code. It holds until an object is loaded or unloaded. */
typedef struct {
    uint64_t generation;
    uintptr_t start, end;
    loaded_object object;
    linkage linked;
    bool is_lapack;
    enum { NOT_SEARCHED, SEARCHED_LOADED, SEARCHED_ALL } search;
    const blas_library *fallback;
} caller_record;

enum { RECORDS = 32 };

static caller_record records[RECORDS];
static unsigned records_made;

static caller_record *record_at(uintptr_t address) {
    for (int i = 0; i < RECORDS; i++)
        if (address >= records[i].start && address < records[i].end)
            return &records[i];
    return NULL;
}

static void remember(uintptr_t address, const caller_record *record) {
    brisk_lock_records();
    caller_record *slot = record_at(address);
    *(slot ? slot : &records[records_made++ % RECORDS]) = *record;
    brisk_unlock_records();
}

static caller_record record_for(const void *caller, loader_visit visit) {
    const uintptr_t address = (uintptr_t)caller, page_bytes = (uintptr_t)1 << CODE_PAGE_BITS;
    brisk_lock_records();
    const caller_record *known = record_at(address);
    caller_record record = known ? *known : (caller_record){0};
    brisk_unlock_records();
    const uint64_t generation = visit.is_safe ? brisk_objects_generation() : record.generation;
    if (record.generation == generation)
        return record;
    record = (caller_record){.generation = generation, .start = address & ~(page_bytes - 1)};
    if (!brisk_object_at(caller, &record.object, &record.start, &record.end)) /* compiled at run time */
        record.end = record.start + page_bytes;
    record.linked = brisk_linkage_of(record.object);
    record.is_lapack = record.object.dynamic && brisk_object_symbol(record.object, "dgeqrf_");
    remember(address, &record);
    return record;
}

static bool is_quiet(void) { return true; }

void brisk_note_if_quiet(void) { atomic_store_explicit(&brisk_is_quiet, is_quiet(), memory_order_release); }

bool brisk_caller_is_wide(const void *caller) {
    const loader_visit visit = brisk_enter_loader();
    const bool is_wide = record_for(caller, visit).linked.is_wide;
    brisk_leave_loader(visit);
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS;
    if (is_wide == brisk_caller_is_plain(caller) && is_quiet())
        atomic_store_explicit(&brisk_plain_pages[page % PLAIN_PAGE_SLOTS], is_wide ? 0 : page,
                              memory_order_release);
    return is_wide;
}

static const blas_library *fallback_of_caller(const void *caller, bool may_load) {
    const loader_visit visit = brisk_enter_loader();
    caller_record record = record_for(caller, visit);
    if (!record.fallback && record.search < (may_load ? SEARCHED_ALL : SEARCHED_LOADED) && visit.is_safe) {
        record.fallback = brisk_choose_fallback(record.linked, may_load);
        record.search = may_load ? SEARCHED_ALL : SEARCHED_LOADED;
        remember((uintptr_t)caller, &record);
    }
    brisk_leave_loader(visit);
    return record.fallback;
}

/* Whoever calls by a wheel's names is linked to that wheel's library. */
static const blas_library *fallback_of_wheel(name_family family) {
    static _Atomic(const blas_library *) known[FAMILY_COUNT];
    const blas_library *library = atomic_load(&known[family]);
    if (library || brisk_settings()->has_no_fallback)
        return library;
    const loader_visit visit = brisk_enter_loader();
    if (visit.is_safe) {
        library = brisk_wheel_library(family); /* two threads may both do this, to the same effect */
        atomic_store(&known[family], library);
    }
    brisk_leave_loader(visit);
    return library;
}

const blas_library *brisk_fallback_for(const forwarding *call, bool may_load) {
    return call->family == STANDARD_NAMES ? fallback_of_caller(call->caller, may_load)
                                          : fallback_of_wheel(call->family);
}

typedef struct {
    symbol_name name;
    void *found;
} symbol_search;

/* A BLAS that an earlier plugin loaded calls that plugin's handler, not its own. */
static bool find_symbol(loaded_object object, void *context) {
    symbol_search *search = context;
    search->found = brisk_object_symbol(object, search->name.text);
    void *const bound = search->found ? brisk_object_binding(object, search->name.text) : NULL;
    search->found = bound ? bound : search->found;
    return search->found;
}

void *brisk_caller_xerbla(const void *caller, name_family family) {
    const loader_visit visit = brisk_enter_loader();
    const caller_record record = record_for(caller, visit);
    symbol_search search = {brisk_name_in(family, "xerbla_"), NULL};
    if (record.object.dynamic && visit.is_safe)
        brisk_visit_scope(record.object, find_symbol, &search);
    brisk_leave_loader(visit);
    return search.found;
}

bool brisk_caller_has_other_blas(const void *caller) {
    const loader_visit visit = brisk_enter_loader();
    const bool has_other = record_for(caller, visit).linked.grade == GRADE_OTHER;
    brisk_leave_loader(visit);
    return has_other;
}

bool brisk_caller_is_lapack(const void *caller) {
    const loader_visit visit = brisk_enter_loader();
    const bool is_lapack = record_for(caller, visit).is_lapack;
    brisk_leave_loader(visit);
    return is_lapack;
}
