/* Starting a program with the library preloaded, and ending as it did. */
#ifndef BRISK_COMMAND_LAUNCH_H
#define BRISK_COMMAND_LAUNCH_H

#include "tools/summary.h"

/* Puts the library into this process's environment. */
void preload(void);

/* Makes the table in which the library counts calls, and names it in this process's environment. */
tally *make_table(void);

typedef struct {
    char **program, **environment;
    int streams[3];  /* for its input, output and errors */
    int stop_signal; /* set if the command is told to stop meanwhile, whatever the program makes of that */
} launch;

/* Passes signals on to the program while it runs. Returns its status as waitpid gives it. */
int run_to_the_end(launch *l);

/* The exit status for that, unless a signal ended the program: that ends the command too. */
int pass_on(int status);

#endif
