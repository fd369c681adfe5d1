/* Takes the steps that its arguments name, in order, and prints what they show of the library's threads.

     multiply             prints the threads that a large product has: its own, and the workers so far
     masks                prints the processors in each worker's affinity mask
     pin                  pins this thread to one processor
     thread               takes the remaining steps on a new thread
     load:LIBRARY         loads a library, locally
     load-slowly:LIBRARY  has another thread load it, as far as its call of while_loading
     finish-loading       lets that thread go on, and waits for it
     unload               unloads the last library
     call:FUNCTION:N      calls a function of the last library
     region               multiplies in a parallel region of the last library, an OpenMP runtime
     fork                 multiplies on a new thread, during the fork handlers of this one
     crowd:TYPE:FLAGS     prints the bytes that 200 threads gain by one 130 x 130 product each, per thread

   With MACHINE set to a folder, the files of cgroups are looked for under it, and 64 processors are online.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void gemm(const char *, const char *, const int *, const int *, const int *, const void *,
                  const void *, const int *, const void *, const int *, const void *, void *, const int *);
gemm sgemm_, dgemm_, cgemm_, zgemm_;

static void *library;
static pthread_t loader;
static sem_t is_loading, may_finish_loading, is_forking;

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "threaded_caller: %s\n", what);
        _exit(1);
    }
}

int open(const char *path, int flags, ...) {
    char moved[4096];
    va_list rest;
    va_start(rest, flags);
    const int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    snprintf(moved, sizeof moved, "%s%s",
             getenv("MACHINE") && strstr(path, "/cgroup") ? getenv("MACHINE") : "", path);
    return openat(AT_FDCWD, moved, flags, mode);
}

long __sysconf(int name); // NOLINT(bugprone-reserved-identifier): glibc's other name for its own

long sysconf(int name) { return name == _SC_NPROCESSORS_ONLN && getenv("MACHINE") ? 64 : __sysconf(name); }

/* The library's threads are those that appear during a product. */
static int worker_count;
static pid_t workers[256];

static int list_threads(pid_t *ids) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    require(tasks != NULL, "no /proc");
    for (const struct dirent *task; count < 256 && (task = readdir(tasks));)
        if (task->d_name[0] != '.')
            ids[count++] = (pid_t)strtol(task->d_name, NULL, 10);
    closedir(tasks);
    return count;
}

static void multiply(void) {
    enum { N = 640, K = 128 };
    static float a[N * K], c[N * N];
    pid_t before[256], after[256];
    for (int i = 0; i < N * K; i++)
        a[i] = 1;
    const int old = list_threads(before);
    sgemm_("N", "T", &(int){N}, &(int){N}, &(int){K}, a, a, &(int){N}, a, &(int){N}, &(float){0}, c,
           &(int){N});
    for (int i = list_threads(after) - 1; i >= 0; i--) {
        int is_new = 1;
        for (int j = 0; j < old; j++)
            is_new &= after[i] != before[j];
        if (is_new)
            workers[worker_count++] = after[i];
    }
    require(c[0] == K && c[N * N - 1] == K, "a wrong result");
    printf("%d\n", 1 + worker_count);
}

static void print_masks(void) {
    for (int i = 0; i < worker_count; i++) {
        cpu_set_t mask;
        require(sched_getaffinity(workers[i], sizeof mask, &mask) == 0, "a worker has ended");
        printf("%d\n", CPU_COUNT(&mask));
    }
}

static void pin(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    require(sched_setaffinity(0, sizeof one, &one) == 0, "cannot pin");
}

static void *function(const char *name) {
    void *address = dlsym(library, name);
    require(address != NULL, name);
    return address;
}

static void multiply_as_master(void *thread_number) {
    if (((int (*)(void))thread_number)() == 0)
        multiply();
}

/* What GCC makes of a parallel region. LLVM's runtime has it too. */
static void multiply_in_region(void) {
    ((void (*)(void (*)(void *), void *, unsigned, unsigned))function("GOMP_parallel"))(
        multiply_as_master, function("omp_get_thread_num"), 2, 0);
}

static void *load(void *path) {
    library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    require(library != NULL, path);
    return NULL;
}

/* For a library that is being loaded. */
void while_loading(void) {
    sem_post(&is_loading);
    sem_wait(&may_finish_loading);
}

/* It runs after the handlers of libraries that were loaded later, and before BriskBLAS's. */
static void before_fork(void) {
    sem_post(&is_forking);
    usleep(100000);
}

static void *multiply_once_forking(void *unused) {
    sem_wait(&is_forking);
    multiply();
    return unused;
}

static void fork_beside_a_product(void) {
    pthread_t other;
    require(pthread_create(&other, NULL, multiply_once_forking, NULL) == 0, "no thread");
    if (fork() == 0)
        _exit(0);
    pthread_join(other, NULL);
}

enum { CROWD = 200, SIDE = 130 };
static pthread_barrier_t together;
static gemm *crowd_gemm;
static const char *crowd_flags;

static void *multiply_once(void *c) {
    static const double zeros[2 * SIDE * SIDE], one[2] = {1.0000001, 0}; /* no 0 as a float either */
    const int *n = &(int){SIDE};
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    crowd_gemm(crowd_flags, crowd_flags + 1, n, n, n, one, zeros, n, zeros, n, zeros, c, n);
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    return NULL;
}

static long resident_bytes_when_all_wait(void) {
    char text[128] = "";
    pthread_barrier_wait(&together);
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(text, sizeof text, file), "no /proc");
    fclose(file);
    pthread_barrier_wait(&together);
    return strtol(strchr(text, ' '), NULL, 10) * getpagesize();
}

static void measure_crowd(char type, const char *flags) {
    static double c[CROWD][2 * SIDE * SIDE];
    pthread_t threads[CROWD];
    crowd_gemm = type == 's' ? sgemm_ : type == 'd' ? dgemm_ : type == 'c' ? cgemm_ : zgemm_;
    crowd_flags = flags;
    memset(c, 1, sizeof c);
    pthread_barrier_init(&together, NULL, CROWD + 1);
    for (int i = 0; i < CROWD; i++)
        require(pthread_create(&threads[i], NULL, multiply_once, c[i]) == 0, "no thread");
    const long before = resident_bytes_when_all_wait();
    printf("%ld\n", (resident_bytes_when_all_wait() - before) / CROWD);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

static void *take_steps(void *steps) {
    for (char **step = steps; *step; step++) {
        char *rest = *step;
        const char *name = strsep(&rest, ":");
        char *first = strsep(&rest, ":");
        if (strcmp(name, "multiply") == 0) {
            multiply();
        } else if (strcmp(name, "masks") == 0) {
            print_masks();
        } else if (strcmp(name, "pin") == 0) {
            pin();
        } else if (strcmp(name, "thread") == 0) {
            pthread_t other;
            require(pthread_create(&other, NULL, take_steps, step + 1) == 0, "no thread");
            pthread_join(other, NULL);
            break;
        } else if (strcmp(name, "load") == 0) {
            load(first);
        } else if (strcmp(name, "load-slowly") == 0) {
            require(pthread_create(&loader, NULL, load, first) == 0, "no thread");
            sem_wait(&is_loading);
        } else if (strcmp(name, "finish-loading") == 0) {
            sem_post(&may_finish_loading);
            pthread_join(loader, NULL);
        } else if (strcmp(name, "unload") == 0) {
            dlclose(library);
        } else if (strcmp(name, "call") == 0 && rest) {
            ((void (*)(long))function(first))(strtol(rest, NULL, 10));
        } else if (strcmp(name, "region") == 0) {
            multiply_in_region();
        } else if (strcmp(name, "fork") == 0) {
            fork_beside_a_product();
        } else {
            require(strcmp(name, "crowd") == 0 && rest, name);
            measure_crowd(first[0], rest);
        }
    }
    return NULL;
}

int main(int argc, char **argv) {
    (void)argc;
    sem_init(&is_loading, 0, 0);
    sem_init(&may_finish_loading, 0, 0);
    sem_init(&is_forking, 0, 0);
    pthread_atfork(before_fork, NULL, NULL);
    take_steps(argv + 1);
    return 0;
}
