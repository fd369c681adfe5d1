#include "tools/launch.h"

#include "tools/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_NAME "libbriskblas.so.0"

const char *library_path(void) {
    static const char *const folders[] = {".", LIBRARY_FROM_COMMAND}; /* as built, and as installed */
    static char path[PATH_MAX + sizeof LIBRARY_NAME];
    char own[PATH_MAX], folder[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        stop(EXIT_OWN_ERROR, "cannot find this command's folder: %s", strerror(errno));
    *strrchr(own, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        snprintf(folder, sizeof folder, "%s/%s", own, folders[i]);
        if (!realpath(folder, path))
            continue;
        memcpy(path + strlen(path), "/" LIBRARY_NAME, sizeof "/" LIBRARY_NAME);
        if (access(path, R_OK) == 0)
            return path;
    }
    stop(EXIT_OWN_ERROR, LIBRARY_NAME " is neither in %s nor in %s", own, folder);
}

static void put_first(const char *variable, const char *item, int length) {
    const char *old = getenv(variable);
    char *list;
    if (asprintf(&list, "%.*s%s%s", length, item, old && *old ? ":" : "", old ? old : "") < 0 ||
        setenv(variable, list, 1) != 0)
        stop(EXIT_OWN_ERROR, "out of memory");
    free(list);
}

/* LD_PRELOAD cannot hold a space, but the search path can. */
void preload(void) {
    const char *path = library_path();
    if (strpbrk(path, ":;"))
        stop(EXIT_OWN_ERROR, "the loader cannot take a path with a colon or semicolon: %s", path);
    if (strchr(path, ' ')) {
        put_first("LD_LIBRARY_PATH", path, (int)(strrchr(path, '/') - path));
        path = LIBRARY_NAME;
    }
    put_first("LD_PRELOAD", path, PATH_MAX);
}

static _Noreturn void cannot_run(const char *program, int error) {
    stop(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", program, strerror(error));
}

int run_program(const options *o) {
    preload();
    execvp(o->program[0], o->program);
    cannot_run(o->program[0], errno);
}

static char table_path[PATH_MAX + 32];
static void remove_table(void) { unlink(table_path); }

/* A file, since a child process may close whatever it inherits. */
tally *make_table(void) {
    const char *folder = getenv("TMPDIR");
    snprintf(table_path, sizeof table_path, "%s/briskblas-XXXXXX",
             folder && *folder == '/' ? folder : "/tmp");
    const int file = mkostemp(table_path, O_CLOEXEC);
    if (file >= 0)
        atexit(remove_table);
    const int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof(tally));
    tally *table =
        error ? MAP_FAILED : mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (table == MAP_FAILED || setenv(TALLY_VARIABLE, table_path, 1) != 0)
        stop(EXIT_OWN_ERROR, "cannot make %s: %s", table_path, strerror(error ? error : errno));
    close(file);
    memcpy(table->signature, TALLY_SIGNATURE, sizeof TALLY_SIGNATURE);
    return table;
}

/* The child starts with the signal mask and the handling of SIGCHLD that the command was given. */
static pid_t start_child(const launch *l, const sigset_t *old_mask) {
    char **const program = l->program;
    int errors[2], error = 0;
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL);
    const pid_t child = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        cannot_run(program[0], errno);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* for the one signal that cannot be passed on */
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, old_mask, NULL);
        for (int i = 0; i < (int)COUNT_OF(l->streams); i++)
            dup2(l->streams[i], i);
        execvpe(program[0], program, l->environment);
        error = errno;
        _exit(write(errors[1], &error, sizeof error) < 0 ? EXIT_OWN_ERROR : EXIT_CANNOT_RUN);
    }
    close(errors[1]);
    if (read(errors[0], &error, sizeof error) > 0)
        cannot_run(program[0], error);
    close(errors[0]);
    return child;
}

int run_to_the_end(launch *l) {
    /* Job control stops and continues the command together with the program. */
    static const int kept[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    static sigset_t old_mask;
    static bool has_blocked;
    sigset_t awaited;
    sigfillset(&awaited);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        sigdelset(&awaited, kept[i]);
    sigprocmask(SIG_BLOCK, &awaited, has_blocked ? NULL : &old_mask);
    has_blocked = true;
    const pid_t child = start_child(l, &old_mask);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t sent;
        if (sigwaitinfo(&awaited, &sent) < 0 || sent.si_signo == SIGCHLD || sent.si_pid == child)
            continue;
        if (sent.si_signo == SIGINT || sent.si_signo == SIGTERM || sent.si_signo == SIGHUP ||
            sent.si_signo == SIGQUIT)
            l->stop_signal = sent.si_signo;
        /* What the terminal sends has reached the program already. */
        if (sent.si_code != SI_KERNEL || sent.si_signo == SIGHUP)
            kill(child, sent.si_signo);
    }
    return status;
}

/* The program's core file is left alone. */
int pass_on(int status) {
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(status));
    remove_table();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
