/* The `size` field with which every descriptor starts. */
#ifndef BRISK_DESC_SIZE_H
#define BRISK_DESC_SIZE_H

#include "kernel/types.h"

/* A newer program's struct is longer. That is fine while the fields that we do not know are 0. */
INLINE bool has_known_size(const void *desc, size_t size, size_t known_size) {
    if (size < known_size || size > 16 * known_size)
        return false;
    for (size_t i = known_size; i < size; i++)
        if (((const char *)desc)[i] != 0)
            return false;
    return true;
}

#endif
