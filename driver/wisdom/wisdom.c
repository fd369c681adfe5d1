/* The records in memory. */
#include "driver/wisdom/wisdom.h"

#include "driver/runtime/error.h"
#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct record {
    struct record *next;
    bool is_news, is_in_file;
    char text[];
} record;

enum { BUCKETS = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static record *buckets[BUCKETS];
static atomic_size_t bytes_held;
static atomic_uint edition;

unsigned brisk_wisdom_edition(void) { return atomic_load(&edition); }

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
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
    return atomic_load(&bytes_held) > 0;
}

void brisk_wisdom_begin_key(text_builder *key, const char *kind) {
    static atomic_uint_least32_t known_model; /* asking costs microseconds in a virtual machine */
    if (atomic_load(&known_model) == 0)
        atomic_store(&known_model, brisk_processor_model());
    append(key, "%d %s cpu=%08x isa=%s", WISDOM_VERSION, kind, (unsigned)atomic_load(&known_model),
           brisk_machine()->kernels->name);
}

static size_t key_length(const char *text) {
    const char *colon = strstr(text, " : ");
    return colon ? (size_t)(colon - text) : strlen(text);
}

/* The link to the record with the key of `text`, or the NULL link where it would go. */
static record **link_to(const char *text) {
    const size_t length = key_length(text);
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text[i];
    record **link = &buckets[hash % BUCKETS];
    while (*link &&
           (strncmp((*link)->text, text, length) != 0 || strncmp((*link)->text + length, " : ", 3) != 0))
        link = &(*link)->next;
    return link;
}

static void unlink_record(record **link) {
    record *old = *link;
    *link = old->next;
    atomic_fetch_sub(&bytes_held, strlen(old->text) + 1);
    free(old);
}

bool brisk_wisdom_find(char line[WISDOM_LINE_BYTES]) {
    take_lock();
    const record *found = *link_to(line);
    if (found)
        memcpy(line, found->text, strlen(found->text) + 1);
    drop_lock();
    return found;
}

bool brisk_wisdom_add(const char *text, bool is_news) {
    const size_t bytes = strlen(text) + 1;
    record *added = bytes <= WISDOM_LINE_BYTES && atomic_load(&bytes_held) + bytes <= WISDOM_FILE_BYTES
                        ? malloc(sizeof *added + bytes)
                        : NULL;
    if (!added)
        return false;
    memcpy(added->text, text, bytes);
    added->is_news = is_news;
    added->is_in_file = false;
    take_lock();
    record **link = link_to(text);
    if (*link)
        unlink_record(link);
    added->next = *link;
    *link = added;
    atomic_fetch_add(&bytes_held, bytes);
    atomic_fetch_add(&edition, 1);
    drop_lock();
    return true;
}

void brisk_wisdom_clear(void) {
    take_lock();
    for (int i = 0; i < BUCKETS; i++)
        while (buckets[i])
            unlink_record(&buckets[i]);
    atomic_fetch_add(&edition, 1);
    drop_lock();
}

size_t brisk_wisdom_count(void) {
    size_t count = 0;
    take_lock();
    for (int i = 0; i < BUCKETS; i++)
        for (const record *r = buckets[i]; r; r = r->next)
            count++;
    drop_lock();
    return count;
}

void brisk_wisdom_begin_merge(void) { take_lock(); }

static int effort_of(const char *text) {
    int effort = BRISK_MEASURE;
    brisk_wisdom_value(text, "effort", &effort);
    return effort;
}

bool brisk_wisdom_offer(const char *text) {
    record *ours = *link_to(text);
    if (ours)
        ours->is_in_file = effort_of(text) > effort_of(ours->text) ||
                           (effort_of(text) == effort_of(ours->text) && !ours->is_news);
    return !ours || ours->is_in_file;
}

void brisk_wisdom_end_merge(text_builder *file) {
    for (int i = 0; i < BUCKETS; i++) {
        for (record *r = buckets[i]; r; r = r->next) {
            if (!r->is_in_file)
                append(file, "%s\n", r->text);
            r->is_in_file = false;
        }
    }
    drop_lock();
}
