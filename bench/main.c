/* Times BriskBLAS beside any other BLAS: on the cases that it is given, or on random ones. */
#include "sweep.h"
#include "table.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: briskblas-bench [OPTION]... CASE...\n"
    "       briskblas-bench [OPTION]... --sweep COUNT [ROUTINE]...\n"
    "Times BriskBLAS beside other libraries, and prints each one's best rate.\n\n"
    "  --lib [NAME=]PATH  another library; may be repeated (default: libopenblas.so.0)\n"
    "  --seconds S        time for each library on each case (default: 0.1; in a sweep, 0.001)\n"
    "  --threads N        threads for every library (default: 1)\n"
    "  --csv              print CSV instead of a table\n"
    "  --sweep COUNT      draw that many calls, of the routines named (gemm, dtrsm) or of all; time the "
    "slow\n"
    "                     ones again, and list them. imatcopy and gemm_batch are drawn only by name:\n"
    "                     OpenBLAS 0.3.21 fails on some of the first, and lacks the second\n"
    "  --seed N           of the sweep (default: 1)\n"
    "  --under RATIO      what counts as slow in the sweep (default: 0.9)\n\n"
    "A case is ROUTINE:FORM:SIZES[:NAME=NUMBER]..., and one size serves for all:\n"
    "  dgemm:NN:16  zgemm:TN:35x9x20:beta=1  sgemm_batch:NN:4:count=10000\n"
    "  dgemv:T:30x20  ssyrk:LN:16x40  dtrsm:LUT:16x4:unit=1  dgetrf::8\n"
    "  somatcopy:T:300x200  dimatcopy:T:2048  stensor:2,0,1:56x56x64:beta=1\n"
    "  splan:2,0,1:56x56x64:effort=1 (0 estimates, 1 measures, 2 is patient)\n"
    "  sconv:nhwc:64x56x128x3:stride=2:groups=4:algorithm=1 (channels, size, filters, kernel)\n"
    "  sconv:nchw:64x56x64x3:whole=1:spikes=4 (integer weights; 1e20 in every fourth row and column)\n"
    "  alpha=N, beta=N, count=N, inc=N (of vectors), offset=BYTES (misalignment),\n"
    "  ld=N (leading dimensions are a multiple of it), pad=N (then added to them)\n"
    "The shell can make a series: dgemm:NN:{2..128}\n\n"
    "The routines of BLAS and LAPACK, with their forms and sizes:";

static void print_usage(FILE *to) {
    fputs(usage, to);
    const char *previous = "";
    for (const registered_row *r = first_row(); r; r = r->next) {
        const routine_row *row = r->row;
        if (strcmp(row->name + 1, previous) != 0) {
            int width = fprintf(to, "\n ");
            for (int i = 0; i < row->count; i++)
                if (is_in_form(kind_at(row, i)) || kind_at(row, i) == KIND_SIZE)
                    width += fprintf(to, " %s", row->arguments[i].name);
            fprintf(to, "%*s", 28 - width, "");
        }
        fprintf(to, " %s", row->name);
        previous = row->name + 1;
    }
    fputc('\n', to);
}

static void time_cases(char **texts, int count, double seconds) {
    for (int i = 0; i < count; i++) {
        bench_case c;
        if (!read_case(&c, texts[i]))
            stop("not a case (see --help)", texts[i]);
        const timings t = time_case(c, seconds);
        print_row(&c, &t);
        count_ratio(speed_ratio(&t));
    }
}

static double positive_number(const char *text) {
    char *end;
    const double value = strtod(text, &end);
    if (*end || !(value > 0))
        stop("not a suitable number", text);
    return value;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"lib", required_argument, NULL, 'l'},
                                            {"seconds", required_argument, NULL, 's'},
                                            {"threads", required_argument, NULL, 't'},
                                            {"csv", no_argument, NULL, 'c'},
                                            {"sweep", required_argument, NULL, 'w'},
                                            {"seed", required_argument, NULL, 'e'},
                                            {"under", required_argument, NULL, 'u'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    char *others[MAX_LIBRARIES];
    int other_count = 0, threads = 1;
    bool prints_csv = false;
    double seconds = 0;
    sweep_options drawing = {.seed = 1, .under = 0.9};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'l' && other_count < MAX_LIBRARIES)
            others[other_count++] = optarg;
        else if (option == 's')
            seconds = positive_number(optarg);
        else if (option == 't')
            threads = whole_number(optarg, 1);
        else if (option == 'c')
            prints_csv = true;
        else if (option == 'w')
            drawing.count = whole_number(optarg, 1);
        else if (option == 'e')
            drawing.seed = whole_number(optarg, 0);
        else if (option == 'u')
            drawing.under = positive_number(optarg);
        else
            return print_usage(option == 'h' ? stdout : stderr), option == 'h' ? 0 : 2;
    }
    if (optind == argc && !drawing.count)
        return print_usage(stderr), 2;
    open_libraries(others, other_count, threads);
    print_heading(prints_csv);
    if (drawing.count) {
        drawing.seconds = seconds > 0 ? seconds : 0.001;
        drawing.routines = argv + optind;
        drawing.routine_count = argc - optind;
        sweep(&drawing);
    } else {
        time_cases(argv + optind, argc - optind, seconds > 0 ? seconds : 0.1);
    }
    print_summary();
    return 0;
}
