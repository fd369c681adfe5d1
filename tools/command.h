/* What the parts of the briskblas command share. */
#ifndef BRISK_COMMAND_H
#define BRISK_COMMAND_H

#include "driver/provider/provider.h"
#include "driver/runtime/report.h"
#include "driver/runtime/settings.h"
#include "tools/summary.h"

#include <stdio.h>

/* High, to stand apart from a program's own. 124 is timeout's, and the last three are as env has them. */
enum {
    EXIT_NOTHING_COMPARED = 122,
    EXIT_DIFFERS = 123,
    EXIT_OWN_ERROR = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

enum { MOST_RUNS = 10000 };

typedef struct {
    char **program; /* with its arguments */
    const char *output;
    bool as_json;
    double seconds;
    int runs; /* 0 to let the time decide */
} options;

/* Prints one line, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void stop(int status, const char *format, ...);

/* The absolute path of the library that belongs to this command. */
const char *library_path(void);

/* Where an ordinary program's ?gemm_ would be forwarded to. */
counterpart usual_fallback(element_type type);

/* Prints what kind of library it is, in lines that are indented to go below its path. */
void print_rival(const rival *r);

/* The reports return the exit status that they call for. */
int report_profile(FILE *to, const summary *s, bool as_json);
int report_verification(FILE *to, const summary *s, bool as_json);

/* The subcommands return the exit status. */
int run_program(const options *o);
int compare_program(const options *o);
int profile_program(const options *o);
int verify_program(const options *o);
int tune(const options *o);
int print_info(const options *o);

#endif
