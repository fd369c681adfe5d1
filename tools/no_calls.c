/* Why a program's calls may not have reached the library. */
#include "tools/command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Finds the program as execvp does. */
static FILE *open_program(const char *program) {
    const char *folders = getenv("PATH");
    if (strchr(program, '/') || !folders)
        return fopen(program, "re");
    for (;; folders++) {
        char path[2 * PATH_MAX];
        const int length = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, folders, length ? "/" : "", program);
        if (access(path, X_OK) == 0)
            return fopen(path, "re");
        if (*(folders += length) == '\0')
            return NULL;
    }
}

/* An executable of our own kind that names no loader. */
static bool is_static(FILE *file) {
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (fread(&header, sizeof header, 1, file) != 1 || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof segment || fseek(file, (long)header.e_phoff, SEEK_SET) != 0)
        return false;
    for (int i = 0; i < header.e_phnum; i++)
        if (fread(&segment, sizeof segment, 1, file) != 1 || segment.p_type == PT_INTERP)
            return false;
    return true;
}

const char *reason_for_no_calls(const char *program) {
    const char *reason =
        "It may not use these routines, or its BLAS may be linked statically, have other names, or be "
        "reached through dlsym. A launcher may also have cleared the environment.";
    struct stat facts;
    FILE *file = open_program(program);
    if (!file)
        return reason;
    if (is_static(file))
        reason = "It is linked statically, so nothing can be preloaded into it.";
    else if (fstat(fileno(file), &facts) == 0 && facts.st_mode & (S_ISUID | S_ISGID))
        reason = "It is setuid or setgid, so the loader may ignore the preload.";
    fclose(file);
    return reason;
}
