/* How a transposition is carried out: as a nest of loops over jobs, each a small matrix that fits L1.

              cols: axes that are contiguous in A                    rows: axes that are contiguous in B
         A    row r | c0 c1 c2 .. |                      ->     B    col c | r0 r1 r2 .. |

   Each side of the matrix may span several axes, so that short axes still give long runs of memory. The
   remaining axes are outer loops. A cell of the matrix is usually one element. But if the same short axis is
   contiguous in both A and B, a whole run along it moves as one cell. A line is a row or a column of a
   job. */
#ifndef BRISK_TRANSPOSE_SCHEDULE_H
#define BRISK_TRANSPOSE_SCHEDULE_H

#include "driver/transpose/problem.h"

typedef enum { ORDER_OUTPUT, ORDER_INPUT, ORDER_NEAREST, ORDER_COUNT } loop_order;

/* What there is to tune. Any values give the right result: the schedule bounds them. */
typedef struct {
    bool streams;      /* with streaming stores, if beta is 0 */
    bool by_panels;    /* large jobs, each one call of a kernel; if beta is 0 and the shape is_matrix */
    bool prefetches;   /* each job fetches the memory of the next; a panel, that of its next tile */
    bool along_output; /* successive jobs continue B's runs, rather than A's */
    int read_bytes;    /* of each of a job's runs in A, for 4-byte cells; larger cells get more */
    int write_bytes;   /* of each of its runs in B */
    int sweep_bytes;   /* how far jobs continue those runs before they move sideways */
    loop_order order;  /* of the outer loops: the shortest step in B, in A, or in either goes first */
    int tasks;         /* the ranges of jobs that each thread gets; more even out the threads' work */
} transpose_choice;

enum {
    /* A run of B up to this length is not cut between jobs, so that it can be written in one go with the
       next. */
    WHOLE_RUN_BYTES = 640,
    MAX_SIDE_AXES = 8,
    MAX_LISTED_LINES = 160, /* rows or columns of a listed job */
    MAX_LOOPS = MAX_RANK + 3,
    STAGE_BYTES = 12288, /* the buffer through which a job passes when it is not a plain, cached copy */
};

/* The axes that make up the rows, or the columns, innermost first. `extent` is the product of theirs. */
typedef struct {
    int count;
    ptrdiff_t extent;
    axis axes[MAX_SIDE_AXES];
} side;

/* Where a job starts, or what one turn of a loop adds to that: the bytes that the outer axes add in A and in
   B, and the first row and column of the matrix. */
typedef struct {
    ptrdiff_t a, b, row, col;
} position;

typedef struct {
    ptrdiff_t turns;
    position step;
} loop;

typedef enum {
    JOB_LISTED,   /* the general case: a job lists its lines' offsets, which need not be evenly spaced */
    JOB_CHANNELS, /* one side is short and interleaved with the other, like the colours of pixels */
    JOB_RUNS,     /* a column is a run that is contiguous in both tensors, and is simply copied */
    JOB_STACK,    /* small matrices: rows are the two axes of one, and each column is one of them */
} job_kind;

/* The part of a schedule that no choice affects. */
typedef struct {
    element_type type;
    job_kind kind;
    /* Each side is one axis of elements, with no gaps in a line, so a matrix_mover kernel can do a whole
       job. */
    bool is_matrix;
    ptrdiff_t bytes, cell_bytes; /* of all of B's elements, and of one cell */
    side rows, cols;
    int outer_count;
    axis outer[MAX_RANK];
} transpose_shape;

/* Whether each of a job's columns is one run of B. */
INLINE bool has_whole_columns(const transpose_shape *s) {
    const axis *x = s->rows.axes;
    return x->b_step == s->cell_bytes && (s->kind != JOB_STACK || x[1].b_step == x->extent * x->b_step);
}

typedef struct {
    transpose_shape shape;
    transpose_choice choice;
    bool lists_lines; /* JOB_LISTED, and not by panels */
    ptrdiff_t job_rows, job_cols;
    ptrdiff_t spare_rows; /* beyond its own, that a job reads so as to stream whole cache lines of B */
    ptrdiff_t jobs;
    int loop_count;
    loop loops[MAX_LOOPS]; /* innermost first */
} transpose_schedule;

/* Sorts a problem's axes into rows, columns and outer loops. */
void brisk_transpose_shape(transpose_shape *shape, const transpose_problem *p);

/* Completes a schedule whose shape is set. Without `accumulates`, it is only for beta = 0. */
void brisk_transpose_schedule(transpose_schedule *s, transpose_choice choice, bool accumulates);

/* Cuts the jobs into `parts`, and runs one of them on this thread. Parts write different bytes. alpha must
   not be 0. */
void brisk_transpose_run_part(const transpose_schedule *s, const transpose_operands *o, ptrdiff_t part,
                              ptrdiff_t parts);

void brisk_transpose_run(const transpose_schedule *s, const transpose_operands *o, int threads);

#endif
