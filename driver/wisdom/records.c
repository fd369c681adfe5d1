#include "driver/wisdom/records.h"

#include "briskblas.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text; /* for a record in the tree, it follows this struct in the same allocation */
    size_t key_length;
    bool is_news;
    bool is_in_file; /* during a merge: the file keeps its own record with this key */
} record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;                /* tsearch's */
static text_builder *merged_file; /* for the walk that ends a merge, since twalk passes no context */
static atomic_size_t bytes_held, records_held;
static atomic_uint edition;

size_t brisk_wisdom_count(void) { return atomic_load(&records_held); }
unsigned brisk_wisdom_edition(void) { return atomic_load(&edition); }

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* `text` is a record, or only its key. */
static record record_of(const char *text, bool is_news) {
    const char *colon = strstr(text, " : ");
    return (record){text, colon ? (size_t)(colon - text) : strlen(text), is_news, false};
}

static int compare_keys(const void *first, const void *second) {
    const record *a = first, *b = second;
    if (a->key_length != b->key_length)
        return a->key_length < b->key_length ? -1 : 1;
    return memcmp(a->text, b->text, a->key_length);
}

static record *find(const char *text) {
    const record wanted = record_of(text, false);
    record **node = tfind(&wanted, &tree, compare_keys);
    return node ? *node : NULL;
}

static void discard(void *held) {
    atomic_fetch_sub(&bytes_held, strlen(((record *)held)->text) + 1);
    atomic_fetch_sub(&records_held, 1);
    free(held);
}

bool brisk_wisdom_find(char line[WISDOM_LINE_BYTES]) {
    take_lock();
    const record *found = find(line);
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
    *added = record_of(memcpy(added + 1, text, bytes), is_news);
    take_lock();
    record **node = tsearch(added, &tree, compare_keys); /* NULL without memory for a new node */
    if (node) {
        atomic_fetch_add(&bytes_held, bytes);
        atomic_fetch_add(&records_held, 1);
        atomic_fetch_add(&edition, 1);
        if (*node != added)
            discard(*node);
        *node = added;
    } else {
        free(added);
    }
    drop_lock();
    return node;
}

void brisk_wisdom_clear(void) {
    take_lock();
    tdestroy(tree, discard);
    tree = NULL;
    atomic_fetch_add(&edition, 1);
    drop_lock();
}

void brisk_wisdom_begin_merge(void) { take_lock(); }

static int effort_of(const char *text) {
    int effort = BRISK_MEASURE;
    brisk_wisdom_value(text, "effort", &effort);
    return effort;
}

bool brisk_wisdom_offer(const char *text) {
    record *ours = find(text);
    if (ours)
        ours->is_in_file = effort_of(text) > effort_of(ours->text) ||
                           (effort_of(text) == effort_of(ours->text) && !ours->is_news);
    return !ours || ours->is_in_file;
}

static void append_unless_in_file(const void *node, VISIT visit, int depth) {
    record *r = *(record *const *)node;
    (void)depth;
    if (visit != postorder && visit != leaf) /* twalk visits an inner node three times */
        return;
    if (!r->is_in_file)
        append(merged_file, "%s\n", r->text);
    r->is_in_file = false;
}

void brisk_wisdom_end_merge(text_builder *file) {
    merged_file = file;
    twalk(tree, append_unless_in_file);
    merged_file = NULL;
    drop_lock();
}
