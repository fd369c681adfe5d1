/* Writing a file that takes the old one's place only once it is whole. After a failure, errno says why. */
#ifndef BRISK_REPLACEMENT_H
#define BRISK_REPLACEMENT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    char *target;
    char *draft; /* beside the target; NULL for a pipe, a device or a descriptor, written in place */
} replacement;

/* Where a path's symbolic links lead, even if nothing is there yet. The caller frees it. */
char *brisk_link_target(const char *path);

/* On success, one of the two calls below must follow. */
bool brisk_begin_replacement(replacement *file, const char *path);

/* Tells whether one could begin, and changes no file. A pipe or a device may not open twice, so its
   replacement has begun, as the stream shows. */
bool brisk_try_replacement(replacement *file, const char *path);

/* Fails if any write to the stream has. */
bool brisk_finish_replacement(replacement *file);

void brisk_abandon_replacement(replacement *file);

#endif
