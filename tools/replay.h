/* The streams of a program that is run again and again. Each run reads the same input, its output is dropped,
   and its errors are kept until the next. */
#ifndef BRISK_COMMAND_REPLAY_H
#define BRISK_COMMAND_REPLAY_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    int input, output, errors;
    off_t start;      /* of the input */
    bool must_record; /* the command's input is a pipe, which the next run will be the first to read */
    pid_t recorder;
    int recorded_pipe;
} replay;

replay open_replay(void);

/* These go around each run. `streams` gets its input, output and errors. */
void begin_replay(replay *r, int streams[3]);
void end_replay(replay *r);

/* The last lines that the last run wrote to its standard error. */
void print_last_errors(const replay *r, FILE *to);

#endif
