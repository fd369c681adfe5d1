#include "driver/provider/symbols.h"

#include <string.h>

static uintptr_t entry(loaded_object o, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *d = o.dynamic; d && d->d_tag != DT_NULL; d++)
        if (d->d_tag == tag)
            return d->d_un.d_val;
    return 0;
}

/* The loader has made these addresses absolute, except where the dynamic section is read-only. */
static const void *table(loaded_object o, ElfW(Sxword) tag) {
    const uintptr_t address = entry(o, tag);
    return (const void *)(address && address < o.base ? o.base + address : address);
}

const char *brisk_object_strings(loaded_object o) { return table(o, DT_STRTAB); }

loaded_object brisk_object_of(const struct dl_phdr_info *i) {
    loaded_object o = {i->dlpi_addr, 0, 0, NULL, i->dlpi_name, i->dlpi_phdr, i->dlpi_phdr + i->dlpi_phnum};
    for (const ElfW(Phdr) *s = o.segments; s < o.segments_end; s++)
        if (s->p_type == PT_DYNAMIC)
            o.dynamic = (const ElfW(Dyn) *)(o.base + s->p_vaddr);
        else if (s->p_type == PT_LOAD) /* these are in order */
            o.start = o.end ? o.start : o.base + s->p_vaddr, o.end = o.base + s->p_vaddr + s->p_memsz;
    return o;
}

/* GNU's hash table: | buckets | first hashed symbol | Bloom words | shift | Bloom filter | buckets | hashes |
   The low bit of a hash ends a bucket. The older table is rare, and serves only to count the symbols. */
static const ElfW(Sym) * definition(loaded_object o, const char *name) {
    const uint32_t *gnu = table(o, DT_GNU_HASH), *old = table(o, DT_HASH);
    const uint32_t *buckets = gnu ? (const uint32_t *)((const ElfW(Addr) *)(gnu + 4) + gnu[2]) : NULL;
    const ElfW(Sym) *symbols = table(o, DT_SYMTAB);
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    for (uint32_t i = gnu ? (gnu[0] ? buckets[hash % gnu[0]] : 0) : old && old[1] > 1; i != 0; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) <= STT_FUNC &&
            strcmp(brisk_object_strings(o) + symbols[i].st_name, name) == 0)
            return entry(o, DT_AUXILIARY) || entry(o, DT_FILTER) ? NULL : &symbols[i];
        if (gnu ? buckets[gnu[0] + i - gnu[1]] & 1 : i + 1 == old[1])
            break;
    }
    return NULL;
}

void *brisk_object_symbol(loaded_object o, const char *name) {
    const ElfW(Sym) *const symbol = definition(o, name);
    return symbol ? (void *)(o.base + symbol->st_value) : NULL;
}

size_t brisk_symbol_bytes(loaded_object o, const char *name) {
    const ElfW(Sym) *const symbol = definition(o, name);
    return symbol ? symbol->st_size : 0;
}

void *brisk_object_slot(loaded_object o, const char *name) {
    const ElfW(Sym) *symbols = table(o, DT_SYMTAB);
    const char *strings = brisk_object_strings(o);
    for (int is_lazy = entry(o, DT_PLTREL) == DT_RELA; is_lazy >= 0; is_lazy--) {
        const ElfW(Rela) *r = table(o, is_lazy ? DT_JMPREL : DT_RELA);
        for (size_t left = entry(o, is_lazy ? DT_PLTRELSZ : DT_RELASZ) / sizeof *r; left > 0; left--, r++)
            if (strcmp(strings + symbols[r->r_info >> (sizeof(void *) == 8 ? 32 : 8)].st_name, name) == 0)
                return (void *)(o.base + r->r_offset);
    }
    return NULL;
}

/* The bytes of x86-64 that come before a 32-bit distance. The linker's stub for a function jumps through its
   slot, a few bytes after its start. */
enum { CALL = 0xe8, JUMP = 0xe9, CALL_THROUGH = 0x15, JUMP_THROUGH = 0x25, STUB_BYTES = 6 };

/* Where the object's code has that byte, and then the distance to `target` or to a stub around it. */
static const uint8_t *reference(loaded_object o, int byte, const void *target) {
    for (const ElfW(Phdr) *s = o.segments; target && s < o.segments_end; s++)
        for (const uint8_t *at = (const uint8_t *)(o.base + s->p_vaddr), *const last = at + s->p_filesz - 4;
             s->p_flags & PF_X && at < last && (at = memchr(at, byte, (size_t)(last - at))); at++) {
            int32_t distance;
            memcpy(&distance, at + 1, sizeof distance);
            if ((uintptr_t)target - (uintptr_t)(at + 5) - distance <= STUB_BYTES)
                return at;
        }
    return NULL;
}

/* Other processors' code shows no such calls. */
void *brisk_object_jump(loaded_object o, const char *name) {
    void *slot = brisk_object_slot(o, name);
    const uint8_t *stub = reference(o, JUMP_THROUGH, slot);
    const bool is_called = stub ? reference(o, CALL, stub) : reference(o, CALL_THROUGH, slot);
    return is_called && !reference(o, JUMP, stub) ? NULL : slot;
}
