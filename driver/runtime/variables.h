/* Reading environment variables. */
#ifndef BRISK_VARIABLES_H
#define BRISK_VARIABLES_H

#include <stdbool.h>

enum { MAX_THREADS = 256 };

/* NULL if the variable is unset or empty, or the program is setuid. */
const char *brisk_variable(const char *name);

/* Warns that the variable's value is not one of those `expected`. */
void brisk_ignore_variable(const char *name, const char *expected);

/* Whether the variable is 1. Warns of any value but that and 0. */
bool brisk_switch_is_on(const char *name);

/* The positive number at the start of `text`, at most MAX_THREADS; else 0. `end` gets what follows it. */
int brisk_parse_threads(const char *text, const char **end);

#endif
