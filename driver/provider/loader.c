#include "driver/provider/loader.h"

#include "driver/provider/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* How long we wait for the loader's locks, and then for a library to load. */
enum { NAP_MICROSECONDS = 100, NAPS_FOR_LOCKS = 2000, NAPS_FOR_JOB = 100000 };
enum { FIRST_WAIT_NANOSECONDS = 50000000, LATER_WAIT_NANOSECONDS = 1000000, SECOND = 1000000000 };

extern char __libc_single_threaded __attribute__((weak, visibility("default"))); // NOLINT: from glibc 2.32
#pragma weak dladdr /* before 2.34, a program that holds our archive may lack it */

typedef struct {
    void (*job)(void *data);
    atomic_bool has_locks, is_over; /* whoever sets is_over second frees the errand */
    max_align_t data[];
} errand;

typedef struct {
    void (*use)(uint64_t generation, void *context);
    void *context;
} holder;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, *list_lock;
static atomic_int running_errands, late_errands;
static atomic_bool list_was_busy;
static bool list_is_frozen; /* in a child that has inherited its lock */

static bool may_have_threads(void) {
    struct stat task; /* it has two links, and one for each thread */
    return &__libc_single_threaded ? !__libc_single_threaded
                                   : stat("/proc/self/task", &task) || task.st_nlink != 3;
}

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

/* An errand that was cut short may have left a library half loaded, so the child runs no more. */
static void in_child(void) {
    late_errands = running_errands;
    list_is_frozen = list_lock && (pthread_mutex_trylock(list_lock) || pthread_mutex_unlock(list_lock));
    unlock();
}

/* The sum of the addresses of the recursive mutexes that this thread holds in an object's data. */
__attribute__((no_sanitize("address", "thread"))) static uintptr_t held_locks(loaded_object o) {
    const long thread = syscall(SYS_gettid);
    uintptr_t sum = 0;
    for (const ElfW(Phdr) *s = o.segments; s < o.segments_end; s++)
        for (size_t i = -s->p_vaddr % sizeof(long);
             s->p_type == PT_LOAD && s->p_flags & PF_W && i + sizeof mutex <= s->p_filesz;
             i += sizeof(long)) {
            const pthread_mutex_t *m = (const pthread_mutex_t *)(o.base + s->p_vaddr + i);
            if (m->__data.__owner == thread && m->__data.__kind == PTHREAD_MUTEX_RECURSIVE)
                sum += (uintptr_t)m;
        }
    return sum;
}

typedef struct {
    loaded_object loader;
    uintptr_t held;
} loader_locks;

static int look_in_loader(struct dl_phdr_info *info, size_t size, void *found) {
    const loaded_object o = brisk_object_of(info);
    (void)size;
    if (_r_debug.r_brk < o.start || _r_debug.r_brk >= o.end)
        return 0;
    *(loader_locks *)found = (loader_locks){o, held_locks(o)};
    return 1;
}

/* glibc offers no way to try the list's lock. It is the one that we hold inside dl_iterate_phdr and not
   after it. */
__attribute__((constructor)) static void find_list_lock(void) {
    loader_locks found = {0};
    dl_iterate_phdr(look_in_loader, &found);
    const uintptr_t address = found.held - held_locks(found.loader);
    if (address >= found.loader.start && address < found.loader.end)
        list_lock = (pthread_mutex_t *)address;
    pthread_atfork(lock, unlock, in_child);
}

/* Only dlclose makes the list unsafe to read without its lock, so that is always waited for. */
static bool takes_list_lock(void) {
    static long patience = FIRST_WAIT_NANOSECONDS;
    while (pthread_mutex_trylock(list_lock) != 0) {
        if (list_is_frozen || (list_was_busy && _r_debug.r_state != RT_DELETE))
            return false;
        struct timespec end;
        clock_gettime(CLOCK_REALTIME, &end);
        end = (struct timespec){end.tv_sec + (end.tv_nsec + patience) / SECOND,
                                (end.tv_nsec + patience) % SECOND};
        if (pthread_mutex_timedlock(list_lock, &end) == 0)
            break;
        list_was_busy = true;
        patience = LATER_WAIT_NANOSECONDS;
    }
    list_was_busy = false;
    return true;
}

static int use_once(struct dl_phdr_info *info, size_t size, void *context) {
    const holder *h = context;
    if (h)
        h->use(2 * (1 + info->dlpi_adds + info->dlpi_subs), h->context);
    (void)size;
    return 1;
}

static void *run(void *argument) {
    errand *e = argument;
    dl_iterate_phdr(use_once, NULL);
    e->has_locks = !dladdr || dladdr((void *)run, &(Dl_info){0}); /* waits for any dlopen */
    if (!e->is_over)
        e->job(e->data);
    running_errands--;
    if (atomic_exchange(&e->is_over, true)) {
        free(e);
        late_errands--;
    }
    return NULL;
}

/* A job may wait for either lock, so where there are other threads, a spare one runs it. */
bool brisk_run_errand(void (*job)(void *data), void *data, size_t size) {
    if (late_errands > 0 || list_is_frozen || list_was_busy)
        return false;
    pthread_t thread;
    errand *e = may_have_threads() ? calloc(1, sizeof *e + size) : NULL;
    running_errands++;
    if (e) {
        e->job = job;
        memcpy(e->data, data, size);
    }
    if (!e || pthread_create(&thread, NULL, run, e) != 0) {
        free(e);
        running_errands--;
        job(data);
        return true;
    }
    for (int naps = 0; pthread_tryjoin_np(thread, NULL) != 0; naps++, usleep(NAP_MICROSECONDS))
        if (naps == (e->has_locks ? NAPS_FOR_JOB : NAPS_FOR_LOCKS) && !atomic_exchange(&e->is_over, true)) {
            pthread_detach(thread);
            late_errands++;
            return false;
        }
    memcpy(data, e->data, size);
    free(e);
    return true;
}

void brisk_hold_objects(void (*use)(uint64_t generation, void *context), void *context) {
    static uint64_t unlocked_generation = 1;
    const int saved_errno = errno;
    lock();
    pthread_mutex_t *const taken = list_lock;
    if (!taken || takes_list_lock()) {
        dl_iterate_phdr(use_once, &(holder){use, context});
        if (taken)
            pthread_mutex_unlock(taken);
    } else {
        use(unlocked_generation += list_is_frozen ? 0 : 2, context);
    }
    unlock();
    errno = saved_errno;
}
