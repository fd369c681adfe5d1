#include "driver/wisdom/wisdom.h"

#include "driver/runtime/error.h"
#include "driver/runtime/replacement.h"
#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char heading[] = "# BriskBLAS wisdom";

static brisk_status system_error(const char *action, const char *path) {
    char reason[96];
    return brisk_fail(errno == ENOMEM ? BRISK_NO_MEMORY : BRISK_FILE_ERROR, "cannot %s %.300s: %s", action,
                      path, strerror_r(errno, reason, sizeof reason));
}

char *brisk_wisdom_default_path(void) {
    const char *named = brisk_variable("BRISK_WISDOM"), *cache = brisk_variable("XDG_CACHE_HOME"),
               *home = brisk_variable("HOME");
    char *path = NULL;
    errno = ENOENT;
    if (named)
        return strdup(named);
    if (cache && *cache == '/')
        return asprintf(&path, "%s/briskblas/wisdom", cache) < 0 ? NULL : path;
    return !home || asprintf(&path, "%s/.cache/briskblas/wisdom", home) < 0 ? NULL : path;
}

typedef struct {
    char *bytes; /* NULL if there is no such file */
    size_t length;
    bool is_cut; /* at the size limit */
} file_contents;

static brisk_status read_open_file(file_contents *file, int descriptor, const char *path) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return system_error("read", path);
    if (!S_ISREG(facts.st_mode))
        return brisk_fail(BRISK_FILE_ERROR, "%.300s is not a regular file", path);
    file->is_cut = facts.st_size > WISDOM_FILE_BYTES;
    const size_t wanted = file->is_cut ? WISDOM_FILE_BYTES : (size_t)facts.st_size;
    file->bytes = malloc(wanted + 1);
    ssize_t got = file->bytes ? 1 : -1;
    while (got > 0 && file->length < wanted) {
        got = TEMP_FAILURE_RETRY(read(descriptor, file->bytes + file->length, wanted - file->length));
        file->length += got > 0 ? (size_t)got : 0;
    }
    return got < 0 ? system_error("read", path) : BRISK_OK;
}

/* The caller frees file->bytes, whatever the status. */
static brisk_status read_file(file_contents *file, const char *path, bool may_be_missing) {
    *file = (file_contents){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a named pipe would block */
    if (descriptor < 0)
        return errno == ENOENT && may_be_missing ? BRISK_OK : system_error("read", path);
    const brisk_status status = read_open_file(file, descriptor, path);
    close(descriptor);
    return status;
}

void brisk_wisdom_begin_key(text_builder *key, const char *kind) {
    static atomic_uint_least32_t known_model; /* asking costs microseconds in a virtual machine */
    if (atomic_load(&known_model) == 0)
        atomic_store(&known_model, brisk_processor_model());
    append(key, "%d %s cpu=%08x isa=%s", WISDOM_VERSION, kind, (unsigned)atomic_load(&known_model),
           brisk_machine()->kernels->name);
}

/* Whether the words after a record's kind name this processor and instruction set. */
static bool is_for_this_machine(const char *record) {
    char ours[96];
    brisk_wisdom_begin_key(&(text_builder){ours, sizeof ours, 0}, "any");
    const char *machine = strstr(ours, " cpu="), *theirs = strstr(record, " cpu=");
    return theirs && strncmp(theirs, machine, strlen(machine)) == 0 && theirs[strlen(machine)] == ' ';
}

/* NULL if the line is taken, or says nothing. */
static const char *reason_to_skip(const wisdom_line *line, bool is_news) {
    static const char *const reasons[] = {
        [LINE_NEWER] = "is from a newer version",
        [LINE_MALFORMED] = "is not a record",
        [LINE_TOO_LONG] = "is too long",
        [LINE_CUT_SHORT] = "is cut short: it does not end with a newline",
    };
    if (line->kind != LINE_RECORD)
        return reasons[line->kind];
    if (!is_for_this_machine(line->text))
        return "is for another processor or instruction set";
    return brisk_wisdom_add(line->text, is_news) ? NULL : "does not fit in memory";
}

static brisk_status take_records(const file_contents *file, const char *path, bool is_news) {
    const char *first_reason = NULL;
    size_t number = 0, skipped = 0, first_skipped = 0;
    for (const char *at = file->bytes, *end = at + file->length; at < end;) {
        wisdom_line line;
        brisk_wisdom_read_line(&line, &at, end);
        const char *reason = reason_to_skip(&line, is_news);
        number++;
        if (reason && skipped++ == 0) {
            first_reason = reason;
            first_skipped = number;
        }
    }
    if (file->is_cut)
        return brisk_fail(BRISK_RECORDS_SKIPPED, "%.300s: only the first %d bytes were read", path,
                          WISDOM_FILE_BYTES);
    if (skipped > 0)
        return brisk_fail(BRISK_RECORDS_SKIPPED, "%.300s: line %zu %s (%zu skipped in all)", path,
                          first_skipped, first_reason, skipped);
    return BRISK_OK;
}

brisk_status brisk_wisdom_read_file(const char *path) {
    char *usual = path ? NULL : brisk_wisdom_default_path();
    if (!path && !usual)
        return errno == ENOENT ? BRISK_OK : system_error("find", "the wisdom file");
    file_contents file;
    brisk_status status = read_file(&file, path ? path : usual, !path);
    if (status == BRISK_OK && file.bytes)
        status = take_records(&file, path ? path : usual, path);
    free(file.bytes);
    free(usual);
    return status;
}

static void load_default(void) {
    const int saved_errno = errno;
    void *callers_failure = brisk_set_failure_aside();
    if (brisk_wisdom_read_file(NULL) != BRISK_OK && brisk_settings()->verbose)
        brisk_report("wisdom: %s", brisk_failure_message());
    brisk_restore_failure(callers_failure);
    errno = saved_errno;
}

bool brisk_wisdom_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_default);
    return brisk_wisdom_count() > 0;
}

/* The old file's comments, and its records of every version and machine, then ours. Garbled lines are
   dropped. Returns false for a file that has nothing but those, and so is presumably something else. */
static bool merge(text_builder *merged, const file_contents *old) {
    const bool has_heading = old->length > 0 && memmem(old->bytes, old->length, heading, strlen(heading));
    bool has_records = false, has_garbage = false;
    if (!has_heading)
        append(merged, "%s\n", heading);
    brisk_wisdom_begin_merge();
    for (const char *at = old->bytes; old->bytes && at < old->bytes + old->length;) {
        wisdom_line line;
        brisk_wisdom_read_line(&line, &at, old->bytes + old->length);
        has_records |= line.kind == LINE_RECORD || (line.kind == LINE_NEWER && strstr(line.text, " : "));
        has_garbage |= line.kind != LINE_RECORD && line.kind != LINE_BLANK && line.kind != LINE_COMMENT;
        if (line.kind == LINE_NEWER || line.kind == LINE_COMMENT ||
            (line.kind == LINE_RECORD && brisk_wisdom_offer(line.text)))
            append(merged, "%.*s\n", (int)(line.raw_length - (line.raw[line.raw_length - 1] == '\n')),
                   line.raw);
    }
    brisk_wisdom_end_merge(merged);
    return has_heading || has_records || !has_garbage;
}

static brisk_status replace(const char *path, const text_builder *contents) {
    replacement file;
    if (!brisk_begin_replacement(&file, path))
        return system_error("write", path);
    fwrite(contents->start, 1, contents->length, file.stream);
    return brisk_finish_replacement(&file) ? BRISK_OK : system_error("write", path);
}

static brisk_status update(const char *path) {
    file_contents old;
    text_builder merged = {NULL, WISDOM_FILE_BYTES + 1, 0};
    brisk_status status = read_file(&old, path, true);
    if (status == BRISK_OK && !(merged.start = malloc(merged.size)))
        status = system_error("write", path);
    if (status == BRISK_OK && !merge(&merged, &old))
        status = brisk_fail(BRISK_FILE_ERROR, "%.300s is not a wisdom file, and was left as it is", path);
    if (status == BRISK_OK && (old.is_cut || merged.length > WISDOM_FILE_BYTES))
        status = brisk_fail(BRISK_FILE_ERROR, "%.300s would exceed %d bytes, and was left as it is", path,
                            WISDOM_FILE_BYTES);
    if (status == BRISK_OK)
        status = replace(path, &merged);
    free(merged.start);
    free(old.bytes);
    return status;
}

/* Savers take turns through a lock on the folder, since the file itself is replaced. Where the file system
   has no such locks the file is still whole, but of two saves at once, one may be lost. */
static brisk_status update_in_turn(char *path) {
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    const int folder = open(!slash ? "." : slash == path ? "/" : path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (slash)
        *slash = '/';
    if (folder >= 0)
        (void)TEMP_FAILURE_RETRY(flock(folder, LOCK_EX));
    const brisk_status status = update(path);
    if (folder >= 0) {
        flock(folder, LOCK_UN); /* closing would not do, if a child was forked meanwhile */
        close(folder);
    }
    return status;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0700); /* a failure shows when the file is written */
        *slash = '/';
    }
}

brisk_status brisk_wisdom_write_file(const char *path) {
    char *usual = path ? NULL : brisk_wisdom_default_path();
    char *target = path || usual ? brisk_link_target(path ? path : usual) : NULL;
    free(usual);
    if (!target)
        return system_error("find", "the wisdom file through BRISK_WISDOM, XDG_CACHE_HOME or HOME");
    if (!path)
        make_folders(target);
    const brisk_status status = update_in_turn(target);
    free(target);
    return status;
}
