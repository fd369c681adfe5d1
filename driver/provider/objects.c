#include "driver/provider/objects.h"

#include "driver/provider/loader.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma weak dlinfo /* before glibc 2.34, a program that holds our archive may lack it */

enum { MOST_OBJECTS = 4096, NONE = -1 }; /* later objects are not seen */

/* The loader's list, in which an object comes after the one that brought it in, and then the scope that was
   searched last. They are used under brisk_hold_objects. */
static struct {
    loaded_object object;
    const char *strings, *soname, *file_name;
    struct stat file; /* read at first need */
    bool is_in_scope;
} list[MOST_OBJECTS];
static int count, permanent_count, self, order[MOST_OBJECTS], length, ordered_for;

/* The next name that object i gives with that tag, going on from entry *at; NULL after the last. */
static const char *next_name(int i, ElfW(Sxword) tag, int *at) {
    for (const ElfW(Dyn) *d = list[i].object.dynamic; d && d[*at].d_tag != DT_NULL;)
        if (d[(*at)++].d_tag == tag)
            return list[i].strings + d[*at - 1].d_un.d_val;
    return NULL;
}

static void append(loaded_object object) {
    const int i = count++;
    list[i].object = object, list[i].strings = brisk_object_strings(object), list[i].file.st_ino = 0;
    list[i].file_name = basename(object.path), list[i].soname = next_name(i, DT_SONAME, &(int){0});
}

static int append_listed(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    append(brisk_object_of(info));
    return count == MOST_OBJECTS;
}

static int holder_of(uintptr_t address) {
    int i = count - 1;
    while (i != NONE && (address < list[i].object.start || address >= list[i].object.end))
        i--;
    return i;
}

static int first_called(const char *name, bool by_any_file_name) {
    for (int i = 0; i < count; i++)
        if (strcmp(name, list[i].soname ? list[i].soname : list[i].file_name) == 0 ||
            strcmp(name, by_any_file_name && *name != '/' ? list[i].file_name : list[i].object.path) == 0)
            return i;
    return NONE;
}

/* The list's links do not show an object's segments. Nearly every library has its headers at its base. Of any
   other object, we know that its code precedes l_ld. */
static loaded_object object_of_link(const struct link_map *m) {
    const ElfW(Ehdr) *h = (const ElfW(Ehdr) *)m->l_addr;
    const bool has_headers = h && msync((void *)h, 1, MS_ASYNC) == 0 && memcmp(h, ELFMAG, SELFMAG) == 0 &&
                             h->e_phoff + h->e_phnum * sizeof(ElfW(Phdr)) <= (size_t)getpagesize();
    if (!has_headers)
        return (loaded_object){m->l_addr, m->l_addr, (uintptr_t)(m->l_ld + 1), m->l_ld, m->l_name, 0, 0};
    return brisk_object_of(&(struct dl_phdr_info){.dlpi_addr = m->l_addr,
                                                  .dlpi_name = m->l_name,
                                                  .dlpi_phdr = (const ElfW(Phdr) *)(m->l_addr + h->e_phoff),
                                                  .dlpi_phnum = h->e_phnum});
}

/* A list whose lock is stuck cannot change. */
static void list_objects(bool has_lock) {
    count = 0, ordered_for = NONE;
    if (has_lock)
        dl_iterate_phdr(append_listed, NULL);
    else if (_r_debug.r_state != RT_DELETE)
        for (const struct link_map *m = _r_debug.r_map; m && count < MOST_OBJECTS; m = m->l_next)
            append(object_of_link(m));
    self = holder_of((uintptr_t)list_objects);
    permanent_count = count > 0; /* preloaded objects lie between the program and its dependencies */
    const char *name;
    for (int i = 0; i < permanent_count; i++)
        for (int at = 0; (name = next_name(i, DT_NEEDED, &at));)
            if (first_called(name, true) >= permanent_count)
                permanent_count = first_called(name, true) + 1;
}

/* A name may be a link to a file that was loaded under another, as conda's libblas.so.3 is. So one that no
   object claims is looked for in the folders that the loader tried. */
static int dependency(int needer, const char *name) {
    static Dl_serinfo folders[1024];
    static char path[4096];
    struct stat file;
    struct link_map *map = dlinfo && first_called(name, false) == NONE ? _r_debug.r_map : NULL;
    while (map && map->l_ld != list[needer].object.dynamic)
        map = map->l_next;
    const bool fits = map && !dlinfo(map, RTLD_DI_SERINFOSIZE, folders) && folders->dls_size < sizeof folders;
    unsigned left = fits && !dlinfo(map, RTLD_DI_SERINFO, folders) ? folders->dls_cnt : 0;
    for (const Dl_serpath *f = folders->dls_serpath; left > 0; left--, f++)
        if (snprintf(path, sizeof path, "%s/%s", f->dls_name, name) > 0 && stat(path, &file) == 0)
            for (int i = 0; i < count; i++)
                if ((list[i].file.st_ino || stat(list[i].object.path, &list[i].file) == 0) &&
                    list[i].file.st_ino == file.st_ino && list[i].file.st_dev == file.st_dev)
                    return i;
    return first_called(name, map || !dlinfo);
}

static int root_of(int object) { // NOLINT(misc-no-recursion): as deep as a chain of dependencies
    const char *name;
    for (int i = 0; i < object; i++)
        for (int at = 0; (name = next_name(i, DT_NEEDED, &at));)
            if (strcmp(basename(name), list[object].file_name) == 0)
                return root_of(i);
    return object;
}

static void add_to_scope(int i) {
    if (i != NONE && !list[i].is_in_scope)
        list[i].is_in_scope = true, order[length++] = i;
}

static void put_in_order(int holder, search_scope scope) {
    length = 0;
    for (int i = 0; i < count; i++) {
        list[i].is_in_scope = false;
        add_to_scope(scope == ALL_OBJECTS || (scope == NEXT_SCOPE && i < permanent_count) ? i : NONE);
    }
    int next = length;
    const char *name;
    for (add_to_scope(scope == OWN_SCOPE ? holder : root_of(holder)); next < length; next++)
        for (int at = 0; (name = next_name(order[next], DT_NEEDED, &at));)
            add_to_scope(dependency(order[next], name));
}

static void search(uint64_t generation, void *context) {
    static uint64_t listed_in;
    object_search *s = context;
    if (generation != listed_in)
        list_objects(has_list_lock(generation));
    listed_in = generation;
    const int holder = holder_of((uintptr_t)s->address), wanted = (int)s->scope * (count + 1) + holder + 1;
    if (holder != NONE)
        s->holder = list[holder].object, s->is_permanent = holder < permanent_count;
    if (s->find && ordered_for != wanted) {
        put_in_order(holder, s->scope);
        ordered_for = wanted;
    }
    bool is_before_us = s->scope == NEXT_SCOPE && self != NONE && list[self].is_in_scope;
    for (int i = 0; s->find && i < length; i++) {
        const loaded_object object = list[order[i]].object;
        const bool is_us = order[i] == self || brisk_object_symbol(object, "brisk_version");
        void *found = is_us || is_before_us || s->found ? NULL : s->find(object, s->name);
        s->found = found && s->skipped-- == 0 ? found : s->found;
        s->has_us |= is_us;
        is_before_us &= order[i] != self;
    }
}

object_search brisk_search(object_search s) {
    brisk_hold_objects(search, &s);
    return s;
}
