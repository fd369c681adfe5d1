/* What the parts of the briskblas command share. */
#ifndef BRISK_COMMAND_H
#define BRISK_COMMAND_H

#include "driver/observe/tally.h"
#include "driver/provider/library.h"

#include <stdio.h>

/* High, to stand apart from a program's own. 124 is timeout's, and the last three are as env has them. */
enum {
    EXIT_NOTHING_COMPARED = 122,
    EXIT_DIFFERS = 123,
    EXIT_OWN_ERROR = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

typedef struct {
    char **program; /* with its arguments */
    const char *output;
    bool as_json;
    double seconds;
} options;

/* Prints one line, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void stop(int status, const char *format, ...);

/* The absolute path of the library that belongs to this command. */
const char *library_path(void);

/* What an ordinary program would be forwarded to, or NULL. */
const blas_library *usual_fallback(void);

/* A run under profile or verify, once it has ended. */
typedef struct {
    const tally *table;
    const char *program;
    int64_t nanoseconds;
    bool was_killed;
} observation;

/* Why no call may have arrived. */
const char *reason_for_no_calls(const char *program);

void report_profile(FILE *to, const observation *run, bool as_json);
/* Returns the exit status that it calls for. */
int report_verification(FILE *to, const observation *run, bool as_json);

/* The subcommands return the exit status. */
int run_program(const options *o);
int profile_program(const options *o);
int verify_program(const options *o);
int tune(const options *o);
int print_info(const options *o);

#endif
