/* A program without a BLAS of its own, which loads clients as plugins: host SCENARIO PLUGIN... */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int check_function(int);

static check_function *check;
static sem_t is_loading, has_called, is_closed;

/* Called by a constructor, which then goes on holding the loader's lock for a while. */
void while_loading(void) {
    sem_post(&is_loading);
    usleep(200000);
}

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "host: %s\n", what);
        _exit(1);
    }
}

static void *load(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    require(plugin != NULL, path);
    check = (check_function *)dlsym(plugin, "check");
    return plugin;
}

static void *check_both_sizes(void *unused) {
    require(check(8) && check(200), "a wrong result");
    return unused;
}

static void side_by_side(char **paths) {
    for (int round = 0; round < 2; round++) {
        for (char **path = paths; *path; path++) {
            load(*path);
            check_both_sizes(NULL);
        }
    }
}

/* Each plugin is likely to land where the last one was. Prints how often its code did. */
static void reload(char **paths) {
    uintptr_t last_page = 0;
    int replacements = 0;
    for (int round = 0; round < 100; round++) {
        for (char **path = paths; *path; path++) {
            void *plugin = load(*path);
            replacements += (uintptr_t)check >> 12 == last_page;
            last_page = (uintptr_t)check >> 12;
            check_both_sizes(NULL);
            dlclose(plugin);
            require(!dlopen(*path, RTLD_NOW | RTLD_NOLOAD), "a plugin stays loaded");
        }
    }
    printf("%d\n", replacements);
}

/* All are loaded before any calls, and so are libraries that have no check. */
static void together(char **paths) {
    for (char **path = paths; *path; path++)
        load(*path);
    for (char **path = paths; *path; path++)
        if (load(*path), check)
            check_both_sizes(NULL);
}

static void *call_then_wait(void *unused) {
    check_both_sizes(NULL);
    sem_post(&has_called);
    sem_wait(&is_closed);
    return unused;
}

static void thread_outlives_plugin(char **paths) {
    pthread_t thread;
    void *plugin = load(paths[0]);
    pthread_create(&thread, NULL, call_then_wait, NULL);
    sem_wait(&has_called);
    dlclose(plugin);
    sem_post(&is_closed);
    pthread_join(thread, NULL);
}

/* Forks once the other thread is inside the loader. */
static void fork_beside(const char *path, void *(*other)(void *)) {
    pthread_t thread;
    int status = 1;
    load(path);
    pthread_create(&thread, NULL, other, NULL);
    sem_wait(&is_loading);
    if (fork() == 0) {
        alarm(30);
        check_both_sizes(NULL);
        _exit(0);
    }
    wait(&status);
    require(status == 0, "the child failed");
    pthread_join(thread, NULL);
}

static void fork_while_resolving(char **paths) { fork_beside(paths[0], check_both_sizes); }

static void *call_once_loading(void *unused) {
    sem_wait(&is_loading);
    return check_both_sizes(unused);
}

static void constructor_while_resolving(char **paths) {
    pthread_t thread;
    load(paths[0]);
    pthread_create(&thread, NULL, call_once_loading, NULL);
    require(dlopen(paths[1], RTLD_NOW) != NULL, paths[1]);
    pthread_join(thread, NULL);
}

static int hold_loader(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)info, (void)size, (void)unused;
    while_loading();
    return 1;
}

static void *walk_objects(void *unused) {
    dl_iterate_phdr(hold_loader, NULL);
    return unused;
}

static void fork_while_the_program_is_in_the_loader(char **paths) { fork_beside(paths[0], walk_objects); }

static int wait_for_calls(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)info, (void)size, (void)unused;
    sem_post(&is_loading);
    sem_wait(&has_called);
    return 1;
}

static void *walk_until_called(void *unused) {
    dl_iterate_phdr(wait_for_calls, NULL);
    return unused;
}

/* As threadpoolctl does, whose callback waits for the thread that holds Python's interpreter. */
static void call_while_a_walk_waits(char **paths) {
    for (int round = 0; round < 3; round++) {
        pthread_t thread;
        load(paths[0]);
        pthread_create(&thread, NULL, walk_until_called, NULL);
        sem_wait(&is_loading);
        check_both_sizes(NULL);
        sem_post(&has_called);
        pthread_join(thread, NULL);
        check_both_sizes(NULL);
    }
}

/* The main thread ends without ending the process. */
static void leave_by_pthread_exit(char **paths) {
    load(paths[0]);
    check_both_sizes(NULL);
    pthread_exit(NULL);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(char **paths);
    } scenarios[] = {{"side-by-side", side_by_side},
                     {"together", together},
                     {"reload", reload},
                     {"fork-in-loader", fork_while_the_program_is_in_the_loader},
                     {"walk-waits", call_while_a_walk_waits},
                     {"pthread-exit", leave_by_pthread_exit},
                     {"thread-outlives-plugin", thread_outlives_plugin},
                     {"fork-while-resolving", fork_while_resolving},
                     {"constructor-while-resolving", constructor_while_resolving}};
    sem_init(&is_loading, 0, 0);
    sem_init(&has_called, 0, 0);
    sem_init(&is_closed, 0, 0);
    for (size_t i = 0; argc > 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argv + 2);
            return 0;
        }
    }
    return 2;
}
