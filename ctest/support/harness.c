#include "harness.h"

#include <briskblas.h>
#include <dirent.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

void require_requested_isa(void) {
    const char *wanted = getenv("BRISK_ISA");
    if (wanted && strcmp(wanted, brisk_isa()) != 0) {
        printf("skipped: this processor has no %s\n", wanted);
        exit(EXIT_SKIPPED);
    }
}

void pin_openblas_kernels(void) {
    if (strncmp(brisk_isa(), "avx", 3) == 0)
        setenv("OPENBLAS_CORETYPE", "Haswell", 1);
}

int vector_bytes(void) {
    return strcmp(brisk_isa(), "avx512") == 0 ? 64 : strcmp(brisk_isa(), "avx2") == 0 ? 32 : 16;
}

static _Thread_local uint64_t random_state;

unsigned test_seed(void) {
    const char *text = getenv("TEST_SEED");
    return text ? (unsigned)strtoul(text, NULL, 10) : 1;
}

void restart_random(unsigned stream) {
    random_state = (uint64_t)test_seed() << 32 | stream;
    if (IS_EMULATED) /* qemu computes in software until this flag is set, and exact sums never set it */
        feraiseexcept(FE_INEXACT);
}

int random_between(int least, int most) {
    random_state = random_state * 0x5851f42d4c957f2dU + 1;
    return least + (int)((random_state >> 32) * (uint64_t)(most - least + 1) >> 32);
}

static char *map_guarded(int file, size_t bytes, int protection) {
    const size_t page = (size_t)getpagesize();
    /* qemu reads the whole vector of a masked load of AVX2, which no processor does. */
    const int guard = IS_EMULATED && strcmp(brisk_isa(), "avx2") == 0 ? PROT_READ : PROT_NONE;
    char *whole = mmap(NULL, bytes + 2 * page, guard, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(whole != MAP_FAILED);
    assert_true(mmap(whole + page, bytes, protection, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED);
    return whole + page;
}

void arena_reserve(arena *a, size_t bytes) {
    const size_t page = (size_t)getpagesize();
    if (a->writable && bytes <= a->bytes)
        return;
    if (a->writable) {
        munmap(a->writable - page, a->bytes + 2 * page);
        munmap((char *)a->read_only - page, a->bytes + 2 * page);
    }
    a->bytes = (2 * bytes / page + 1) * page;
    const int file = memfd_create("arena", 0);
    assert_int_equal(ftruncate(file, (off_t)a->bytes), 0);
    a->writable = map_guarded(file, a->bytes, PROT_READ | PROT_WRITE);
    a->read_only = map_guarded(file, a->bytes, PROT_READ);
    close(file);
}

static int trace_file = -1, real_stderr = -1;

bool is_tracing(void) { return getenv("BRISK_VERBOSE") != NULL; }

void begin_trace(void) {
    if (trace_file < 0) {
        trace_file = memfd_create("trace", 0);
        real_stderr = dup(STDERR_FILENO);
    }
    lseek(trace_file, 0, SEEK_SET);
    dup2(trace_file, STDERR_FILENO);
}

const char *end_trace(void) {
    static char text[4096];
    if (trace_file < 0)
        return "";
    const size_t written = (size_t)lseek(trace_file, 0, SEEK_CUR);
    const ssize_t length = pread(trace_file, text, written < sizeof text ? written : sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    dup2(real_stderr, STDERR_FILENO);
    return text;
}

bool succeeds_in_child(bool (*body)(void)) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(body() ? 0 : 1);
    }
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

bool is_right_on_a_small_stack(void *(*body)(void *is_right)) {
    pthread_attr_t attributes;
    pthread_t thread;
    bool is_right = true;
    pthread_attr_init(&attributes);
    if (IS_SANITIZED ||
        pthread_attr_setstacksize(&attributes, 32768) != 0) { /* arm64 allows no stack so small */
        end_trace();
        skip();
    }
    assert_int_equal(pthread_create(&thread, &attributes, body, &is_right), 0);
    pthread_join(thread, NULL);
    return is_right;
}

int count_workers(bool only_awake) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char path[320], line[128] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", task->d_name);
        FILE *file = task->d_name[0] == '.' ? NULL : fopen(path, "r");
        if (!file)
            continue;
        if (fgets(line, sizeof line, file) && strstr(line, "(briskblas) "))
            count += !only_awake || !strstr(line, "(briskblas) S");
        fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return count;
}
