#include "driver/provider/objects.h"

#include <dlfcn.h>
#include <string.h>

/* Dependencies beyond this many are not searched. */
enum { MAX_SCOPE = 192 };

static loaded_object object_of(const struct dl_phdr_info *info) {
    loaded_object object = {info->dlpi_addr, NULL};
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            object.dynamic = (const ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    return object;
}

static const ElfW(Dyn) * entry(loaded_object object, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *d = object.dynamic; d && d->d_tag != DT_NULL; d++)
        if (d->d_tag == tag)
            return d;
    return NULL;
}

/* The loader has made these addresses absolute, except where the dynamic section is read-only. */
static const void *table(loaded_object object, ElfW(Sxword) tag) {
    const ElfW(Dyn) *d = entry(object, tag);
    if (!d)
        return NULL;
    return (const void *)(d->d_un.d_ptr < object.base ? object.base + d->d_un.d_ptr : d->d_un.d_ptr);
}

static void *address_if_named(loaded_object object, uint32_t index, const char *name) {
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)table(object, DT_SYMTAB) + index;
    const int type = ELF64_ST_TYPE(symbol->st_info);
    if (symbol->st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_OBJECT) ||
        strcmp((const char *)table(object, DT_STRTAB) + symbol->st_name, name) != 0)
        return NULL;
    return (void *)(object.base + symbol->st_value);
}

/* | buckets | first hashed symbol | Bloom words | shift | the Bloom filter | buckets | a hash per symbol |
   The low bit of a hash ends a bucket's chain. */
static void *search_gnu_hash(loaded_object object, const uint32_t *header, const char *name) {
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(header + 4) + header[2]);
    const uint32_t *hashes = buckets + header[0];
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    uint32_t index = header[0] ? buckets[hash % header[0]] : 0;
    if (index == 0)
        return NULL;
    for (;; index++) {
        const uint32_t stored = hashes[index - header[1]];
        void *address = (stored | 1) == (hash | 1) ? address_if_named(object, index, name) : NULL;
        if (address || stored & 1)
            return address;
    }
}

static bool is_filter(loaded_object object) {
    return entry(object, DT_AUXILIARY) || entry(object, DT_FILTER);
}

static void *own_symbol(loaded_object object, const char *name) {
    const uint32_t *gnu_hash = table(object, DT_GNU_HASH), *old_hash = table(object, DT_HASH);
    if (gnu_hash)
        return search_gnu_hash(object, gnu_hash, name);
    void *address = NULL; /* the old table is rare, and serves here only to count the symbols */
    for (uint32_t index = 1; old_hash && !address && index < old_hash[1]; index++)
        address = address_if_named(object, index, name);
    return address;
}

void *brisk_object_symbol(loaded_object object, const char *name) {
    void *address = own_symbol(object, name);
    return address && !is_filter(object) ? address : NULL;
}

/* The slot that a table of relocations fills for that symbol. */
static void *const *slot_in(loaded_object object, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag,
                            const char *name) {
    const ElfW(Rela) *relocations = table(object, table_tag);
    const ElfW(Dyn) *size = entry(object, size_tag);
    const ElfW(Sym) *symbols = table(object, DT_SYMTAB);
    const char *strings = table(object, DT_STRTAB);
    for (size_t i = 0;
         relocations && size && symbols && strings && i < size->d_un.d_val / sizeof *relocations; i++) {
        const size_t symbol = (size_t)(relocations[i].r_info >> (sizeof(void *) == 8 ? 32 : 8));
        if (symbol != 0 && strcmp(strings + symbols[symbol].st_name, name) == 0)
            return (void *const *)(object.base + relocations[i].r_offset);
    }
    return NULL;
}

void *brisk_object_binding(loaded_object object, const char *name) {
    const ElfW(Dyn) *kind = entry(object, DT_PLTREL);
    void *const *slot =
        kind && kind->d_un.d_val == DT_RELA ? slot_in(object, DT_JMPREL, DT_PLTRELSZ, name) : NULL;
    slot = slot ? slot : slot_in(object, DT_RELA, DT_RELASZ, name);
    loaded_object other;
    uintptr_t start, end; /* a slot that is not bound yet leads into the object itself, or to the loader */
    return slot && brisk_object_at(*slot, &other, &start, &end) && other.dynamic != object.dynamic &&
                   brisk_object_symbol(other, name) == *slot
               ? *slot
               : NULL;
}

typedef struct {
    void (*use)(uint64_t generation, void *context);
    void *context;
} holder;

static int use_once(struct dl_phdr_info *info, size_t size, void *context) {
    const holder *h = context;
    (void)size;
    h->use(1 + info->dlpi_adds + info->dlpi_subs, h->context);
    return 1;
}

void brisk_hold_objects(void (*use)(uint64_t generation, void *context), void *context) {
    dl_iterate_phdr(use_once, &(holder){use, context});
}

static void keep_generation(uint64_t generation, void *kept) { *(uint64_t *)kept = generation; }

uint64_t brisk_objects_generation(void) {
    uint64_t generation = 1;
    brisk_hold_objects(keep_generation, &generation);
    return generation;
}

typedef struct {
    const char *name;
    void *function;
} function_search;

static int defines_function(struct dl_phdr_info *info, size_t size, void *context) {
    function_search *search = context;
    (void)size;
    search->function = brisk_object_symbol(object_of(info), search->name);
    return search->function != NULL;
}

static bool is_relocated(void *address) {
#ifdef DLFO_STRUCT_HAS_EH_DBASE /* glibc 2.35 on, which lists an object here only once it is relocated */
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0;
#else
    Dl_info info;
    return dladdr(address, &info) != 0; /* waits for any dlopen to finish */
#endif
}

void *brisk_find_function(const char *name, bool *is_pending) {
    function_search search = {name, NULL};
    if (!dl_iterate_phdr(defines_function, &search) || is_relocated(search.function))
        return search.function;
    *is_pending = true;
    return NULL;
}

typedef struct {
    uintptr_t address, start, end;
    loaded_object object;
} address_search;

static int holds_address(struct dl_phdr_info *info, size_t size, void *context) {
    address_search *search = context;
    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz) {
            *search = (address_search){search->address, start, start + segment->p_memsz, object_of(info)};
            return 1;
        }
    }
    return 0;
}

bool brisk_object_at(const void *address, loaded_object *object, uintptr_t *start, uintptr_t *end) {
    address_search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(holds_address, &search))
        return false;
    *object = search.object;
    *start = search.start;
    *end = search.end;
    return true;
}

static int take_first(struct dl_phdr_info *info, size_t size, void *object) {
    (void)size;
    *(loaded_object *)object = object_of(info);
    return 1;
}

loaded_object brisk_main_program(void) {
    loaded_object object = {0};
    dl_iterate_phdr(take_first, &object);
    return object;
}

typedef struct {
    const char *name;
    loaded_object object;
} name_search;

static int has_name(struct dl_phdr_info *info, size_t size, void *context) {
    name_search *search = context;
    (void)size;
    search->object = object_of(info);
    const ElfW(Dyn) *soname = entry(search->object, DT_SONAME);
    const char *slash = strrchr(info->dlpi_name, '/');
    return strcmp(info->dlpi_name, search->name) == 0 || (slash && strcmp(slash + 1, search->name) == 0) ||
           (soname &&
            strcmp((const char *)table(search->object, DT_STRTAB) + soname->d_un.d_val, search->name) == 0);
}

bool brisk_visit_scope(loaded_object root, bool (*visit)(loaded_object, void *), void *context) {
    loaded_object scope[MAX_SCOPE];
    int count = 1;
    scope[0] = root;
    if (visit(root, context))
        return true;
    for (int next = 0; next < count; next++) {
        const char *strings = table(scope[next], DT_STRTAB);
        for (const ElfW(Dyn) *d = scope[next].dynamic; d && d->d_tag != DT_NULL && count < MAX_SCOPE; d++) {
            if (d->d_tag != DT_NEEDED && d->d_tag != DT_AUXILIARY && d->d_tag != DT_FILTER)
                continue;
            name_search search = {.name = strings + d->d_un.d_val};
            bool is_new = dl_iterate_phdr(has_name, &search);
            for (int i = 0; is_new && i < count; i++)
                is_new = scope[i].dynamic != search.object.dynamic;
            if (!is_new)
                continue;
            if (visit(search.object, context))
                return true;
            scope[count++] = search.object;
        }
    }
    return false;
}

typedef struct {
    object_test *matches;
    int to_skip;
    char *path;
} match_search;

static int copy_if_matches(struct dl_phdr_info *info, size_t size, void *context) {
    match_search *search = context;
    const size_t length = strlen(info->dlpi_name);
    (void)size;
    if (length >= PATH_MAX || !search->matches(object_of(info), info->dlpi_name) || search->to_skip-- > 0)
        return 0;
    memcpy(search->path, info->dlpi_name, length + 1);
    return 1;
}

bool brisk_find_object(object_test *matches, int index, char path[PATH_MAX]) {
    match_search search = {matches, index, NULL};
    search.path = path;
    return dl_iterate_phdr(copy_if_matches, &search);
}
