/* briskblas profile and verify */
#include "driver/runtime/replacement.h"
#include "kernel/ticks.h"
#include "tools/command.h"
#include "tools/launch.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void cannot_write(const char *path) {
    stop(EXIT_OWN_ERROR, "cannot write %s: %s", path, strerror(errno));
}

/* The loader, a shell and env end so when they cannot start a program. */
static bool has_not_started(const tally *table, int status) {
    if (!WIFEXITED(status) ||
        (WEXITSTATUS(status) != EXIT_NOT_FOUND && WEXITSTATUS(status) != EXIT_CANNOT_RUN))
        return false;
    for (size_t i = 0; i < COUNT_OF(table->rows); i++)
        if (table->rows[i].is_described)
            return false;
    return true;
}

static int observe(const options *o, bool verifies) {
    replacement report = {.stream = stderr};
    if (o->output && !brisk_try_replacement(&report, o->output)) /* which should not cost a run */
        cannot_write(o->output);
    tally *const table = make_table();
    table->verifies = verifies;
    observation run = {.table = table, .program = o->program[0]};
    preload();
    const int64_t start = brisk_nanoseconds(), start_ticks = brisk_ticks();
    const int status = run_to_the_end(&(launch){o->program, environ, {0, 1, 2}, 0});
    run.nanoseconds = brisk_nanoseconds() - start;
    run.ticks = brisk_ticks() - start_ticks;
    run.was_killed = WIFSIGNALED(status);
    if (!report.stream && has_not_started(run.table, status))
        stop(WEXITSTATUS(status), "%s did not start, so %s is not written", run.program, o->output);
    if (!report.stream && !brisk_begin_replacement(&report, o->output))
        cannot_write(o->output);
    const int finding =
        (verifies ? report_verification : report_profile)(report.stream, summarise(&run), o->as_json);
    if (o->output && !brisk_finish_replacement(&report))
        cannot_write(o->output);
    return status == 0 ? finding : pass_on(status);
}

int profile_program(const options *o) { return observe(o, false); }
int verify_program(const options *o) { return observe(o, true); }
