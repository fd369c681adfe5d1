/* Wisdom: choices that were measured on this machine, kept in a file with one record a line. A record is only
   advice. Users may edit the file, so code that reads a record must compute right results whatever its
   values. */
#ifndef BRISK_WISDOM_H
#define BRISK_WISDOM_H

#include "briskblas.h"
#include "driver/wisdom/records.h"

/* Call it before finding or adding a record. It loads the default file, the first time only, and returns
   whether any record is known. */
bool brisk_wisdom_start(void);

/* Appends what every key starts with: the version, the kind of record, and this machine. */
void brisk_wisdom_begin_key(text_builder *key, const char *kind);

/* The caller frees it. NULL, with errno set, without memory or if no environment variable says where it
   is. */
char *brisk_wisdom_default_path(void);

/* Reading adds a file's records to ours, and writing merges ours into a file. A NULL path is the default
   file. */
brisk_status brisk_wisdom_read_file(const char *path);
brisk_status brisk_wisdom_write_file(const char *path);

#endif
