#include "driver/threads/cgroup.h"

#include "driver/threads/stricter.h"
#include "kernel/sizes.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The text is empty if the file cannot be read. */
static char *read_text(const char *folder, const char *name, char *text, size_t size) {
    (void)snprintf(text, size, "%s/%s", folder, name);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[larger(length, 0)] = '\0';
    return text;
}

enum { FOLDER_BYTES = 1024, TEXT_BYTES = 2 * FOLDER_BYTES };

/* Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file. Version 1 has two, and -1 for no quota. */
static long quota_in(const char *folder) {
    char text[TEXT_BYTES], *rest;
    long quota = strtol(read_text(folder, "cpu.max", text, sizeof text), &rest, 10);
    long period = strtol(rest, NULL, 10);
    if (!text[0]) {
        quota = strtol(read_text(folder, "cpu.cfs_quota_us", text, sizeof text), NULL, 10);
        period = strtol(read_text(folder, "cpu.cfs_period_us", text, sizeof text), NULL, 10);
    }
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

/* Counts a list such as "0-3,8,10-11". */
static long processors_in(const char *folder) {
    char text[TEXT_BYTES], *rest = read_text(folder, "cpuset.cpus.effective", text, sizeof text);
    if (!text[0])
        read_text(folder, "cpuset.effective_cpus", text, sizeof text);
    long count = 0;
    while (*rest >= '0' && *rest <= '9') {
        const long first = strtol(rest, &rest, 10);
        count += (*rest == '-' ? strtol(rest + 1, &rest, 10) : first) - first + 1;
        rest += *rest == ',';
    }
    return count;
}

static bool is_listed(const char *name, const char *list) {
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

static bool exists(const char *folder) {
    const int file = open(folder, O_PATH | O_CLOEXEC);
    return file >= 0 && close(file) == 0;
}

/* Writes the folder of our group for a controller, and returns the length of its root's. /proc/self/cgroup
   has a line "ID:CONTROLLERS:/GROUP" for each tree of version 1, and one without controllers for version 2.
 */
static size_t find_folder(const char *controller, char folder[FOLDER_BYTES]) {
    char text[8192], *lines = read_text("/proc/self", "cgroup", text, sizeof text);
    const char *group = NULL;
    bool is_version_1 = false;
    for (char *line; !is_version_1 && (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        is_version_1 = line && is_listed(controller, controllers);
        if (is_version_1 || (line && !controllers[0]))
            group = line;
    }
    const size_t root = (size_t)snprintf(folder, FOLDER_BYTES, "/sys/fs/cgroup%s%s", is_version_1 ? "/" : "",
                                         is_version_1 ? controller : "");
    /* A container may see its own group as the root, though the name starts from the host's. */
    for (; group && *group; group = strchr(group + 1, '/')) {
        (void)snprintf(folder + root, FOLDER_BYTES - root, "%s", group);
        if (exists(folder))
            return root;
    }
    folder[root] = '\0';
    return root;
}

static int tightest(const char *controller, long (*limit_in)(const char *folder)) {
    char folder[FOLDER_BYTES];
    const size_t root = find_folder(controller, folder);
    long least = INT_MAX;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + root, '/')) {
        *end = '\0';
        least = stricter(least, limit_in(folder));
    }
    return (int)least;
}

int brisk_cgroup_quota(void) { return tightest("cpu", quota_in); }

int brisk_cgroup_processors(void) { return tightest("cpuset", processors_in); }
