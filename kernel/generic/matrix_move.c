/* The toolkit's host kernels that only move elements. Compiled once. */
#include "kernel/matrix.h"

#include <string.h>

enum {
    /* Filling copies from the start of its output, which stays in L1 up to here. */
    FILL_PIECE_BYTES = 4096,
    /* Insertion beats merging up to here. */
    INSERTED_KEYS = 16,
};

/* A single element moves without a call. */
INLINE void move_line(char *to, const char *from, ptrdiff_t bytes) {
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 16)
        memcpy(to, from, 16);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, (size_t)bytes);
}

void brisk_fill_elements(char *to, ptrdiff_t count, ptrdiff_t bytes, const any_element *element) {
    const ptrdiff_t total = count * bytes;
    if ((element->words[0] | element->words[1] | element->words[2] | element->words[3]) == 0) {
        memset(to, 0, (size_t)total);
        return;
    }
    move_line(to, (const char *)element, bytes);
    for (ptrdiff_t done = bytes, piece; done < total; done += piece) {
        piece = smaller(smaller(done, FILL_PIECE_BYTES), total - done);
        memcpy(to + done, to, (size_t)piece);
    }
}

void brisk_copy_lines(const copy_job *job) {
    const copy_job j = *job;
    for (ptrdiff_t i = 0; i < j.count; i++)
        move_line(j.to + i * j.to_step, j.from + i * j.from_step, j.bytes);
}

ptrdiff_t brisk_gather_lines(const gather_job *job) {
    const gather_job j = *job;
    for (ptrdiff_t i = 0; i < j.count; i++) {
        if ((uint64_t)j.indices[i] >= (uint64_t)j.limit)
            return i;
        move_line(j.to + i * j.bytes, j.from + j.indices[i] * j.bytes, j.bytes);
    }
    return j.count;
}

ptrdiff_t brisk_list_nonzero(int64_t *to, const char *words, ptrdiff_t count, ptrdiff_t word_bytes) {
    ptrdiff_t found = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        to[found] = i;
        found += word_bytes == 4 ? ((const uint32_t *)words)[i] != 0 : ((const uint64_t *)words)[i] != 0;
    }
    return found;
}

static void insert_keys(int64_t *keys, ptrdiff_t count) {
    for (ptrdiff_t i = 1; i < count; i++) {
        const int64_t key = keys[i];
        ptrdiff_t j = i;
        for (; j > 0 && keys[j - 1] > key; j--)
            keys[j] = keys[j - 1];
        keys[j] = key;
    }
}

/* Merges the runs before and after `middle`. */
static void merge_keys(int64_t *to, const int64_t *keys, ptrdiff_t middle, ptrdiff_t count) {
    ptrdiff_t left = 0, right = middle;
    while (left < middle && right < count) {
        const bool takes_right = keys[right] < keys[left];
        *to++ = takes_right ? keys[right] : keys[left];
        right += takes_right;
        left += !takes_right;
    }
    memcpy(to, keys + (left < middle ? left : right), (size_t)(middle - left + count - right) * sizeof *keys);
}

/* A merge sort: qsort allocates. */
void brisk_sort_keys(int64_t *to, int64_t *keys, ptrdiff_t count) {
    int64_t *spare = to;
    for (ptrdiff_t i = 0; i < count; i += INSERTED_KEYS)
        insert_keys(keys + i, smaller(INSERTED_KEYS, count - i));
    for (ptrdiff_t run = INSERTED_KEYS; run < count; run *= 2) {
        for (ptrdiff_t i = 0; i < count; i += 2 * run)
            merge_keys(spare + i, keys + i, smaller(run, count - i), smaller(2 * run, count - i));
        int64_t *merged = spare;
        spare = keys;
        keys = merged;
    }
    if (keys != to)
        memcpy(to, keys, (size_t)count * sizeof *keys);
}
