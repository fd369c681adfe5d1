#include "driver/runtime/caller.h"

#include "driver/runtime/fallback.h"
#include "driver/runtime/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

atomic_uintptr_t brisk_plain_pages[PLAIN_PAGE_SLOTS];

/* One segment of calling code. It holds until an object is loaded or unloaded. */
typedef struct {
    uint64_t generation;
    uintptr_t start, end;
    loaded_object object;
    linkage linked;
    enum { NOT_SEARCHED, SEARCHED_LOADED, SEARCHED_ALL } search;
    const blas_library *fallback;
} caller_record;

enum { RECORDS = 32 };

/* The lock is held only to copy a record in or out, never across a call to the loader. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static caller_record records[RECORDS];
static unsigned records_made;
static thread_advisers advisers;
static uint64_t advisers_generation;

/* A child that was forked while a thread was inside the loader may find the loader's locks held for ever. It
   goes by what is already known, and uses our kernels for the rest. */
static atomic_int threads_in_loader;
static bool loader_is_unsafe;

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void after_fork(void) { pthread_mutex_unlock(&lock); }

static void after_fork_in_child(void) {
    loader_is_unsafe |= atomic_load(&threads_in_loader) > 0;
    after_fork();
}

static void watch_forks(void) { pthread_atfork(before_fork, after_fork, after_fork_in_child); }

/* Returns errno, which the caller's program should find unchanged. */
static int enter_loader(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    atomic_fetch_add(&threads_in_loader, 1);
    return errno;
}

static void leave_loader(int saved_errno) {
    atomic_fetch_sub(&threads_in_loader, 1);
    errno = saved_errno;
}

static caller_record *record_at(uintptr_t address) {
    for (int i = 0; i < RECORDS; i++)
        if (address >= records[i].start && address < records[i].end)
            return &records[i];
    return NULL;
}

static void remember(uintptr_t address, const caller_record *record) {
    pthread_mutex_lock(&lock);
    caller_record *slot = record_at(address);
    *(slot ? slot : &records[records_made++ % RECORDS]) = *record;
    pthread_mutex_unlock(&lock);
}

static caller_record record_for(const void *caller) {
    const uintptr_t address = (uintptr_t)caller, page_bytes = (uintptr_t)1 << CODE_PAGE_BITS;
    pthread_mutex_lock(&lock);
    const caller_record *known = record_at(address);
    caller_record record = known ? *known : (caller_record){0};
    pthread_mutex_unlock(&lock);
    const uint64_t generation = loader_is_unsafe ? record.generation : brisk_objects_generation();
    if (record.generation == generation)
        return record;
    record = (caller_record){.generation = generation, .start = address & ~(page_bytes - 1)};
    if (!brisk_object_at(caller, &record.object, &record.start, &record.end)) /* compiled at run time */
        record.end = record.start + page_bytes;
    record.linked = brisk_linkage_of(record.object);
    remember(address, &record);
    return record;
}

bool brisk_caller_is_wide(const void *caller) {
    const settings *s = brisk_settings();
    const int saved_errno = enter_loader();
    const bool is_wide = record_for(caller).linked.is_wide;
    leave_loader(saved_errno);
    const uintptr_t page = (uintptr_t)caller >> CODE_PAGE_BITS;
    if (is_wide == brisk_caller_is_plain(caller) && !s->verbose && s->route == ROUTE_AUTO)
        atomic_store_explicit(&brisk_plain_pages[page % PLAIN_PAGE_SLOTS], is_wide ? 0 : page,
                              memory_order_release);
    return is_wide;
}

const blas_library *brisk_caller_fallback(const void *caller, bool may_load) {
    const int saved_errno = enter_loader();
    caller_record record = record_for(caller);
    if (!record.fallback && record.search < (may_load ? SEARCHED_ALL : SEARCHED_LOADED) &&
        !loader_is_unsafe) {
        record.fallback = brisk_choose_fallback(record.linked, may_load);
        record.search = may_load ? SEARCHED_ALL : SEARCHED_LOADED;
        (void)dlerror(); /* our failed look-ups are not the program's */
        remember((uintptr_t)caller, &record);
    }
    leave_loader(saved_errno);
    return record.fallback;
}

static bool find_xerbla(loaded_object object, void *xerbla) {
    *(void **)xerbla = brisk_object_symbol(object, "xerbla_");
    return *(void **)xerbla;
}

void *brisk_caller_xerbla(const void *caller) {
    const int saved_errno = enter_loader();
    const caller_record record = record_for(caller);
    void *xerbla = NULL;
    if (record.object.dynamic && !loader_is_unsafe)
        brisk_visit_scope(record.object, find_xerbla, &xerbla);
    leave_loader(saved_errno);
    return xerbla;
}

thread_advisers brisk_thread_advisers(void) {
    const int saved_errno = enter_loader();
    pthread_mutex_lock(&lock);
    thread_advisers found = advisers;
    const uint64_t known_generation = advisers_generation;
    pthread_mutex_unlock(&lock);
    const uint64_t generation = loader_is_unsafe ? known_generation : brisk_objects_generation();
    if (generation != known_generation) {
        found.openblas_threads = (int (*)(void))brisk_pinned_symbol("openblas_get_num_threads");
        found.in_openmp_region = (int (*)(void))brisk_pinned_symbol("omp_in_parallel");
        pthread_mutex_lock(&lock);
        advisers = found;
        advisers_generation = generation;
        pthread_mutex_unlock(&lock);
    }
    leave_loader(saved_errno);
    return found;
}
