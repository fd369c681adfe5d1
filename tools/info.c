/* briskblas info */
#include "driver/forwarding/tuned.h"
#include "driver/gemm/shortcuts.h"
#include "driver/threads/threads.h"
#include "driver/wisdom/wisdom.h"
#include "tools/command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

counterpart usual_fallback(element_type type) {
    static const exported_symbol symbols[TYPE_COUNT] = {
        {.name = "sgemm_"}, {.name = "dgemm_"}, {.name = "cgemm_"}, {.name = "zgemm_"}};
    brisk_gemm_prepare();
    return brisk_counterpart(&symbols[type], (const void *)usual_fallback, true);
}

static void print_processor(void) {
    char line[256], name[256] = "";
    struct utsname system;
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !*name && fgets(line, sizeof line, file))
        sscanf(line, "model name : %255[^\n]", name);
    if (file)
        fclose(file);
    const machine_facts *s = brisk_machine();
    printf("processor  %s, model %08x; caches of %td, %td and %td KB\n",
           *name || uname(&system) != 0 ? name : system.machine, (unsigned)brisk_processor_model(),
           s->l1_bytes >> 10, s->l2_bytes >> 10, s->l3_bytes >> 10);
    printf("kernels    %s, of", s->kernels->name);
    for (int i = 0; brisk_usable_kernels(i); i++)
        printf(" %s", brisk_usable_kernels(i)->name);
    putchar('\n');
}

static void print_fallback(counterpart fallback) {
    if (!fallback.function) {
        puts("fallback   none, unless a program brings its own");
        return;
    }
    rival r = {0};
    brisk_describe_rival(&r, fallback);
    printf("fallback   %s%s\n", r.path,
           brisk_settings()->fallback_path[0] ? "" : ", unless a program brings its own");
    print_rival(&r);
}

static void print_wisdom(counterpart fallback) {
    char *path = brisk_wisdom_default_path();
    printf("wisdom     %s\n", path ? path : "no file: neither HOME nor BRISK_WISDOM is set");
    if (brisk_wisdom_load(NULL) != BRISK_OK)
        printf("           %s\n", brisk_last_error());
    printf("           %zu records for this machine", brisk_wisdom_count());
    if (fallback.function && fallback.grade != GRADE_PLAIN) {
        tuned_case c = {TYPE_S, TUNED_SKINNY, fallback.grade, brisk_thread_limit()};
        const bool has_first = brisk_recall_tuning(c).known;
        c.type = TYPE_Z, c.route = TUNED_COUNT - 1;
        printf("; %s for these threads", brisk_recall_tuning(c).known ? "the routes are tuned"
                                         : has_first                  ? "`briskblas tune` has not finished"
                                                                      : "`briskblas tune` has not run");
    }
    putchar('\n');
    free(path);
}

int print_info(const options *o) {
    counterpart fallback = usual_fallback(TYPE_D);
    (void)o;
    printf("library    %s, version %s\n", library_path(), brisk_version());
    print_processor();
    printf("threads    %d\n", brisk_thread_limit());
    print_fallback(fallback);
    print_wisdom(fallback);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_OWN_ERROR;
}
