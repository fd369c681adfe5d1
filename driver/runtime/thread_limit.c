#include "driver/runtime/caller.h"
#include "driver/runtime/settings.h"
#include "driver/runtime/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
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

static int threads_from_environment(void) {
    static const char *const names[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = secure_getenv(names[i]), *end; /* OpenMP's may be a list, outermost level first */
        const int count = value ? brisk_parse_threads(value, &end) : 0;
        if (count > 0)
            return count;
    }
    cpu_set_t allowed;
    const long processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                ? CPU_COUNT(&allowed)
                                : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)larger(1, smaller(processors, smaller(cgroup_v1_quota(), cgroup_v2_quota())));
}

static int default_threads(void) {
    static atomic_int known;
    int count = atomic_load(&known);
    if (count == 0) {
        const int saved_errno = errno;
        count = threads_from_environment();
        atomic_store(&known, count);
        errno = saved_errno;
    }
    return count;
}

int brisk_thread_limit(void) {
    const int chosen = brisk_settings()->threads;
    if (chosen == 1)
        return 1;
    const thread_advisers advisers = brisk_thread_advisers();
    if (advisers.in_openmp_region && advisers.in_openmp_region())
        return 1;
    if (chosen > 0)
        return chosen;
    if (advisers.openblas_threads)
        return (int)larger(1, smaller(advisers.openblas_threads(), MAX_THREADS));
    return default_threads();
}

int brisk_threads_for(ptrdiff_t work, ptrdiff_t work_per_thread) {
    if (work < 2 * work_per_thread)
        return 1;
    return (int)smaller(brisk_thread_limit(), work / work_per_thread);
}
