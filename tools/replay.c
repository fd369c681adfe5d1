#include "tools/replay.h"

#include "tools/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_ERROR_BYTES = 2000 };

static int checked(int result) {
    if (result < 0)
        stop(EXIT_OWN_ERROR, "cannot set up the program's streams: %s", strerror(errno));
    return result;
}

/* Nobody could type the same thing for each run, so a terminal gives no input. */
replay open_replay(void) {
    const off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    const bool is_pipe = start < 0 && errno == ESPIPE && !isatty(STDIN_FILENO);
    return (replay){.input = start >= 0 ? STDIN_FILENO : checked(memfd_create("input", MFD_CLOEXEC)),
                    .output = checked(open("/dev/null", O_WRONLY | O_CLOEXEC)),
                    .errors = checked(memfd_create("errors", MFD_CLOEXEC)),
                    .start = start >= 0 ? start : 0,
                    .must_record = is_pipe};
}

/* The pipe is copied as the first run reads it, and not beforehand, since its writer may never close it. */
static void start_recorder(replay *r) {
    int ends[2];
    checked(pipe2(ends, O_CLOEXEC));
    r->recorder = checked(fork());
    if (r->recorder == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        char block[1 << 14];
        ssize_t count;
        while ((count = read(STDIN_FILENO, block, sizeof block)) > 0 &&
               write(r->input, block, (size_t)count) == count &&
               write(ends[1], block, (size_t)count) == count) {
        }
        _exit(0);
    }
    close(ends[1]);
    r->recorded_pipe = ends[0];
}

void begin_replay(replay *r, int streams[3]) {
    lseek(r->input, r->start, SEEK_SET);
    lseek(r->errors, 0, SEEK_SET);
    checked(ftruncate(r->errors, 0));
    if (r->must_record)
        start_recorder(r);
    streams[0] = r->must_record ? r->recorded_pipe : r->input, streams[1] = r->output, streams[2] = r->errors;
}

void end_replay(replay *r) {
    if (!r->must_record)
        return;
    kill(r->recorder, SIGKILL);
    waitpid(r->recorder, NULL, 0);
    close(r->recorded_pipe);
    r->must_record = false;
}

void print_last_errors(const replay *r, FILE *to) {
    char text[SHOWN_ERROR_BYTES];
    const off_t skipped = larger(lseek(r->errors, 0, SEEK_END) - SHOWN_ERROR_BYTES, 0);
    const ssize_t count = pread(r->errors, text, sizeof text, skipped);
    if (count <= 0)
        return;
    const char *const cut_line_end = skipped ? memchr(text, '\n', (size_t)count - 1) : NULL;
    const char *const first = cut_line_end ? cut_line_end + 1 : text;
    fprintf(to, "%.*s%s", (int)(text + count - first), first, text[count - 1] == '\n' ? "" : "\n");
}
