/* The wisdom records that this process holds, at most one for each key. Any thread may use them. */
#ifndef BRISK_WISDOM_RECORDS_H
#define BRISK_WISDOM_RECORDS_H

#include "driver/runtime/text.h"
#include "driver/wisdom/wisdom_line.h"

/* `line` holds a key. If there is a record with that key, it overwrites the line, and the result is true. */
bool brisk_wisdom_find(char line[WISDOM_LINE_BYTES]);

/* Keeps a copy of a record, in place of any with its key. False if there is no room. A record is news unless
   it came from the default file: this process measured it, or loaded it by name. */
bool brisk_wisdom_add(const char *record, bool is_news);

void brisk_wisdom_clear(void);

size_t brisk_wisdom_count(void);

/* A number that changes whenever the records do, so that a caller can tell whether an answer is still
   good. */
unsigned brisk_wisdom_edition(void);

/* Saving merges our records with those that a file already has, in three steps. Other threads that need a
   record wait from the first to the last.

   brisk_wisdom_offer is called for each record of the file, and tells whether the file should keep it. Of two
   records with one key, the one found with more effort stays; of equals, ours if it is news.
   brisk_wisdom_end_merge then appends each of ours that the file's did not beat. */
void brisk_wisdom_begin_merge(void);
bool brisk_wisdom_offer(const char *record);
void brisk_wisdom_end_merge(text_builder *file);

#endif
