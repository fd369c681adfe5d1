#include "driver/runtime/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* A link in /proc, to which /dev/stdout leads, stands for a file that someone holds open, whatever its name.
 */
static bool names_a_descriptor(const char *path) {
    struct stat link, proc;
    return lstat(path, &link) == 0 && lstat("/proc/self", &proc) == 0 && link.st_dev == proc.st_dev;
}

/* A loop, or a link that the system forbids following, has another error than ENOENT, and stays. */
char *brisk_link_target(const char *path) {
    char *target = strdup(path), link[PATH_MAX];
    struct stat facts;
    while (target && (stat(target, &facts) == 0 || errno == ENOENT) && !names_a_descriptor(target)) {
        const ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0)
            break;
        char *next;
        if (asprintf(&next, "%.*s%.*s", *link == '/' ? 0 : folder_length(target), target, (int)length, link) <
            0)
            next = NULL;
        free(target);
        target = next;
    }
    return target;
}

static bool holds(int descriptor, const struct stat *file) {
    struct stat held;
    return S_ISREG(file->st_mode) && fstat(descriptor, &held) == 0 && held.st_dev == file->st_dev &&
           held.st_ino == file->st_ino;
}

/* Standard output and error are continued, and so is a descriptor that appends: opening them anew would
   overwrite what is in their file. */
static int open_in_place(const char *path, const struct stat *facts, int flags) {
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++)
        if (holds(standard, facts)) {
            fflush(standard == STDOUT_FILENO ? stdout : stderr);
            return fcntl(standard, F_DUPFD_CLOEXEC, 0);
        }
    const int named = (int)strtol(path + folder_length(path), NULL, 10);
    if (holds(named, facts) && fcntl(named, F_GETFL) & O_APPEND)
        return fcntl(named, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CLOEXEC | flags);
}

/* `old` is NULL if there is no such file. Else the draft is private until it has the old file's rights. */
static int open_draft(replacement *file, const struct stat *old) {
    static atomic_uint drafts;
    struct timespec now;
    char *name;
    clock_gettime(CLOCK_REALTIME, &now);
    if ((old && eaccess(file->target, W_OK) != 0) ||
        asprintf(&name, "%.*s.briskblas-%ld-%u-%ld", folder_length(file->target), file->target,
                 (long)getpid(), atomic_fetch_add(&drafts, 1), now.tv_nsec) < 0)
        return -1;
    const int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (descriptor < 0) {
        free(name);
        return -1;
    }
    file->draft = name;
    if (old) { /* only root may give a file away, and a group that we cannot keep passes on no rights */
        const bool keeps_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                                 fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
        const mode_t group_rights = keeps_group ? S_IRWXG : (old->st_mode & S_IRWXO) << 3;
        (void)fchmod(descriptor, old->st_mode & (S_IRWXU | group_rights | S_IRWXO));
    }
    return descriptor;
}

static int open_target(replacement *file, int flags) {
    struct stat facts;
    if (stat(file->target, &facts) != 0)
        return errno == ENOENT && *file->target ? open_draft(file, NULL) : -1;
    return S_ISREG(facts.st_mode) && !names_a_descriptor(file->target)
               ? open_draft(file, &facts)
               : open_in_place(file->target, &facts, flags);
}

static bool begin(replacement *file, const char *path, int flags) {
    *file = (replacement){.target = brisk_link_target(path)};
    const int descriptor = file->target ? open_target(file, flags) : -1;
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (file->stream)
        return true;
    if (descriptor >= 0)
        close(descriptor);
    brisk_abandon_replacement(file);
    return false;
}

bool brisk_begin_replacement(replacement *file, const char *path) { return begin(file, path, O_TRUNC); }

bool brisk_try_replacement(replacement *file, const char *path) {
    struct stat facts;
    if (!begin(file, path, 0))
        return false;
    if (fstat(fileno(file->stream), &facts) == 0 && S_ISREG(facts.st_mode))
        brisk_abandon_replacement(file);
    return true;
}

bool brisk_finish_replacement(replacement *file) {
    bool is_whole = !ferror(file->stream) && fflush(file->stream) == 0 &&
                    (!file->draft || fsync(fileno(file->stream)) == 0);
    if (is_whole) {
        is_whole = fclose(file->stream) == 0 && (!file->draft || rename(file->draft, file->target) == 0);
        file->stream = NULL;
    }
    if (is_whole) {
        free(file->draft);
        file->draft = NULL;
    }
    brisk_abandon_replacement(file);
    return is_whole;
}

void brisk_abandon_replacement(replacement *file) {
    const int error = errno;
    if (file->stream)
        fclose(file->stream);
    if (file->draft)
        unlink(file->draft);
    free(file->draft);
    free(file->target);
    *file = (replacement){0};
    errno = error;
}
