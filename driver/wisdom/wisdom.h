/* Wisdom: choices that were measured on this machine, as lines of text. A record is advice, and whoever reads
   one must be right with any values. */
#ifndef BRISK_WISDOM_H
#define BRISK_WISDOM_H

#include "briskblas.h"
#include "driver/runtime/text.h"
#include "driver/wisdom/wisdom_line.h"

/* Loads the default file, the first time only. Returns whether any record is known. */
bool brisk_wisdom_start(void);

/* Changes whenever the records do. */
unsigned brisk_wisdom_edition(void);

/* Appends what every key starts with: the version, the kind of record, and this machine. */
void brisk_wisdom_begin_key(text_builder *key, const char *kind);

/* Replaces a key with its whole record, if there is one. */
bool brisk_wisdom_find(char line[WISDOM_LINE_BYTES]);

/* Remembers a record in place of any with its key. False if there is no room. It is news unless it
   came from the default file. */
bool brisk_wisdom_add(const char *record, bool is_news);

void brisk_wisdom_clear(void);

size_t brisk_wisdom_count(void);

/* To be freed. NULL, with errno set, if no variable says where it is. */
char *brisk_wisdom_default_path(void);

/* A NULL path is the default file. */
brisk_status brisk_wisdom_read_file(const char *path);
brisk_status brisk_wisdom_write_file(const char *path);

/* For saving. It starts, then offers each record of the file; of two with one key, the greater effort stays,
   and of equals, news. It ends by taking all records that the file does not keep. Other threads wait
   meanwhile. */
void brisk_wisdom_begin_merge(void);
bool brisk_wisdom_offer(const char *record);
void brisk_wisdom_end_merge(text_builder *file);

#endif
