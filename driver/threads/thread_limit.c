#include "driver/provider/loader.h"
#include "driver/provider/names.h"
#include "driver/provider/objects.h"
#include "driver/runtime/settings.h"
#include "driver/threads/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_text(const char *path, char *text, size_t size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, text, size - 1);
    close(file);
    text[larger(length, 0)] = '\0';
    return length > 0;
}

static int processors_for_quota(long quota, long period) {
    return quota > 0 && period > 0 ? (int)smaller((quota - 1) / period + 1, MAX_THREADS) : MAX_THREADS;
}

static int cgroup_v1_quota(void) {
    char quota[32], period[32];
    if (!read_text("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota, sizeof quota) ||
        !read_text("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period, sizeof period))
        return MAX_THREADS;
    return processors_for_quota(strtol(quota, NULL, 10), strtol(period, NULL, 10));
}

/* The tightest cpu.max from our own group up to the root. It holds "QUOTA PERIOD", or "max PERIOD". */
static int cgroup_v2_quota(void) {
    char groups[1024], path[sizeof groups + 32], text[64];
    int limit = MAX_THREADS;
    char *group = read_text("/proc/self/cgroup", groups, sizeof groups) ? strstr(groups, "0::/") : NULL;
    if (!group)
        return limit;
    group += strlen("0::");
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", group);
        if (read_text(path, text, sizeof text)) {
            char *period;
            const long quota = strtol(text, &period, 10);
            limit = (int)smaller(limit, processors_for_quota(quota, strtol(period, NULL, 10)));
        }
    }
    return limit;
}

/* The first positive count in these variables, or 0. OpenMP's may be a list, outermost level first. */
static int first_count(const char *const *names, size_t name_count) {
    for (size_t i = 0; i < name_count; i++) {
        const char *value = brisk_variable(names[i]), *end;
        const int count = value ? brisk_parse_threads(value, &end) : 0;
        if (count > 0)
            return count;
    }
    return 0;
}

static int threads_from_variables(void) {
    static const char *const names[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    return first_count(names, COUNT_OF(names));
}

/* The ranks of an MPI program share this machine's processors, unless a variable says what each may use. */
static int share_of_a_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"};
    const int ranks = threads_from_variables() == 0 ? first_count(names, COUNT_OF(names)) : 0;
    return ranks > 1 ? (int)larger(1, smaller(sysconf(_SC_NPROCESSORS_ONLN) / ranks, MAX_THREADS))
                     : MAX_THREADS;
}

static int threads_from_environment(void) {
    const int chosen = threads_from_variables();
    if (chosen > 0)
        return chosen;
    cpu_set_t allowed;
    const long processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                ? CPU_COUNT(&allowed)
                                : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)larger(1, smaller(processors, smaller(cgroup_v1_quota(), cgroup_v2_quota())));
}

static int found_once(atomic_int *known, int (*find)(void)) {
    int count = atomic_load(known);
    if (count == 0) {
        const int saved_errno = errno;
        count = find();
        atomic_store(known, count);
        errno = saved_errno;
    }
    return count;
}

typedef int adviser(void);

/* What a program has linked statically is in no table of symbols, and only the linker can find it. */
extern adviser openblas_get_num_threads __attribute__((weak, visibility("default")));
extern adviser omp_in_parallel __attribute__((weak, visibility("default")));

static adviser *find_adviser(const char *name, adviser *linked, bool *is_pending) {
    adviser *loaded = (adviser *)brisk_find_function(name, is_pending);
    return loaded ? loaded : linked;
}

/* Functions of the process that limit our threads, and their answers. */
typedef struct {
    uint64_t generation;
    adviser *openblas_threads[FAMILY_COUNT], *in_openmp_region;
    bool has_answered, is_in_region;
    int threads;
} advisers;

static void ask(uint64_t generation, void *context) {
    advisers *a = context;
    a->has_answered = generation == a->generation;
    a->is_in_region = a->has_answered && a->in_openmp_region && a->in_openmp_region();
    a->threads = 0;
    for (int family = 0; a->has_answered && family < FAMILY_COUNT; family++) { /* the strictest counts */
        const int threads = a->openblas_threads[family] ? a->openblas_threads[family]() : 0;
        a->threads = threads > 0 && (a->threads == 0 || threads < a->threads) ? threads : a->threads;
    }
}

static advisers ask_advisers(void) {
    static advisers known;
    const loader_visit visit = brisk_enter_loader();
    brisk_lock_records();
    advisers a = known;
    brisk_unlock_records();
    if (visit.is_safe)
        brisk_hold_objects(ask, &a);
    if (visit.is_safe && !a.has_answered) {
        bool is_pending = false;
        a.generation = brisk_objects_generation();
        for (name_family family = 0; family < FAMILY_COUNT; family++)
            a.openblas_threads[family] =
                find_adviser(brisk_name_in(family, "openblas_get_num_threads").text,
                             family == STANDARD_NAMES ? openblas_get_num_threads : NULL, &is_pending);
        a.in_openmp_region = find_adviser("omp_in_parallel", omp_in_parallel, &is_pending);
        brisk_lock_records();
        known = is_pending ? known : a;
        brisk_unlock_records();
        brisk_hold_objects(ask, &a);
    }
    brisk_leave_loader(visit);
    return a;
}

int brisk_thread_limit(void) {
    const int chosen = brisk_settings()->threads;
    if (chosen == 1)
        return 1;
    const advisers a = ask_advisers();
    if (a.is_in_region)
        return 1;
    if (chosen > 0)
        return chosen;
    static atomic_int by_default, of_a_rank;
    return (int)smaller(a.threads > 0 ? a.threads : found_once(&by_default, threads_from_environment),
                        found_once(&of_a_rank, share_of_a_rank));
}

int brisk_threads_for(ptrdiff_t work, ptrdiff_t work_per_thread) {
    if (work < 2 * work_per_thread)
        return 1;
    return (int)smaller(brisk_thread_limit(), work / work_per_thread);
}
