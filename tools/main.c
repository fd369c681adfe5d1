/* The briskblas command: its arguments. */
#include "driver/runtime/text.h"
#include "tools/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: briskblas COMMAND [OPTION]... [-- PROGRAM [ARGUMENT]...]\n\n"
    "  compare -- PROGRAM...  run a program in turn without and with BriskBLAS, and print the speed-up\n"
    "  run -- PROGRAM...      run a program with BriskBLAS preloaded\n"
    "  profile -- PROGRAM...  also report its calls and their time, by routine, shape and route\n"
    "  verify -- PROGRAM...   also compute each call with the fallback, and report what differs\n"
    "  tune                   measure where each route beats the fallback, and save that as wisdom\n"
    "  info                   print the processor, kernels, threads, fallback and wisdom in use\n"
    "  enable, disable        turn it on or off for a whole Python environment, if pip installed it there\n\n"
    "  --runs N       compare: so many runs of each kind (default: 3 to 20, for about 20 seconds)\n"
    "  --json         profile, verify: report as JSON\n"
    "  --output FILE  profile, verify: report to a file instead of standard error; %p is the process\n"
    "  --threads N    tune: for this many threads (default: as many as a program would get)\n"
    "  --seconds S    tune: take about this long (default: 60)\n"
    "  --help, --version\n";

typedef struct {
    const char *name, *flags; /* the options that it takes, by their first letters */
    bool runs_a_program;
    int (*act)(const options *o);
} command;

/* The Python package's command takes these before they come here. */
static int ask_for_the_package(const options *o) {
    (void)o;
    stop(EXIT_OWN_ERROR, "enable and disable need the command that pip installs in a Python environment");
}

static const command commands[] = {
    {"run", "", true, run_program},
    {"profile", "jo", true, profile_program},
    {"verify", "jo", true, verify_program},
    {"tune", "ts", false, tune},
    {"info", "", false, print_info},
    {"compare", "r", true, compare_program},
    {"enable", "", false, ask_for_the_package},
    {"disable", "", false, ask_for_the_package},
};

void stop(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("briskblas: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

static _Noreturn void print_help_or_version(bool is_version) {
    if (is_version)
        printf("briskblas %s\n", brisk_version());
    else
        fputs(usage, stdout);
    exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_OWN_ERROR);
}

static int number_of(const char *option, const char *text, int least, int most) {
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < least || number > most)
        stop(EXIT_OWN_ERROR, "%s takes a number from %d to %d, not '%s'", option, least, most, text);
    return (int)number;
}

/* The library and OpenBLAS read these when they start, which is later. */
static void set_threads(const char *text) {
    number_of("--threads", text, 1, MAX_THREADS);
    static const char *const names[] = {"BRISK_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        setenv(names[i], text, 1);
}

/* With the process's number for %p, so that the ranks of a parallel run can each have a file. */
static const char *expanded(const char *pattern) {
    static char path[PATH_MAX];
    text_builder text = {path, sizeof path, 0};
    for (const char *c = pattern; *c; c++) {
        if (*c != '%' || *++c == '%')
            append(&text, "%c", *c);
        else if (*c == 'p')
            append(&text, "%ld", (long)getpid());
        else
            stop(EXIT_OWN_ERROR, "--output takes %%p and %%%%, and no other %%");
    }
    if (text.length >= sizeof path)
        stop(EXIT_OWN_ERROR, "the name after --output is too long");
    return path;
}

static double seconds_of(const char *text) {
    char *end;
    const double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= 86400))
        stop(EXIT_OWN_ERROR, "--seconds takes a number above 0 and up to 86400, not '%s'", text);
    return seconds;
}

/* The arguments start with the command's name. Options end at the program. */
static options read_options(const command *c, int count, char **arguments) {
    static const struct option known[] = {
        {"json", no_argument, NULL, 'j'},          {"output", required_argument, NULL, 'o'},
        {"threads", required_argument, NULL, 't'}, {"seconds", required_argument, NULL, 's'},
        {"runs", required_argument, NULL, 'r'},    {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},       {0}};
    options o = {.seconds = 60};
    for (int at = 1, flag, which = -1; (flag = getopt_long(count, arguments, "+:h", known, &which)) != -1;
         at = optind, which = -1) {
        /* An abbreviation could come to mean two options. */
        if (which >= 0 && strcspn(arguments[at] + 2, "=") != strlen(known[which].name))
            flag = '?';
        if (flag == 'h' || flag == 'v')
            print_help_or_version(flag == 'v');
        if (flag == ':')
            stop(EXIT_OWN_ERROR, "%s needs a value", arguments[at]);
        if (!strchr(c->flags, flag))
            stop(EXIT_OWN_ERROR, "%s has no option %s; see briskblas --help", c->name, arguments[at]);
        if (flag == 'j')
            o.as_json = true;
        else if (flag == 'o')
            o.output = expanded(optarg);
        else if (flag == 'r')
            o.runs = number_of("--runs", optarg, 2, MOST_RUNS);
        else if (flag == 't')
            set_threads(optarg);
        else
            o.seconds = seconds_of(optarg);
    }
    o.program = arguments + optind;
    if (c->runs_a_program && optind == count)
        stop(EXIT_OWN_ERROR, "%s needs a program, as in: briskblas %s -- python3 script.py", c->name,
             c->name);
    if (!c->runs_a_program && optind < count)
        stop(EXIT_OWN_ERROR, "%s takes no argument '%s'", c->name, arguments[optind]);
    return o;
}

int main(int count, char **arguments) {
    if (count < 2)
        stop(EXIT_OWN_ERROR, "a command is needed; see briskblas --help");
    const char *name = arguments[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "--version") == 0)
        print_help_or_version(strcmp(name, "--version") == 0);
    for (const command *c = commands; c < commands + COUNT_OF(commands); c++) {
        if (strcmp(name, c->name) == 0) {
            const options o = read_options(c, count - 1, arguments + 1);
            return c->act(&o);
        }
    }
    stop(EXIT_OWN_ERROR, "there is no %s '%s'; see briskblas --help", *name == '-' ? "option" : "command",
         name);
}
