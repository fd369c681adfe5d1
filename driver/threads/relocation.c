#include "driver/threads/relocation.h"

#include <stddef.h>

/* The loader goes through the relocations in order, those of calls last. A word that it has not reached holds
   0, or the offset of code that lies before the word. One that it has reached holds an address, which is far
   greater, unless its symbol is weak or thread-local. */
bool brisk_is_relocated(uintptr_t base, const ElfW(Dyn) * dynamic) {
    uintptr_t value[DT_JMPREL + 1] = {0};
    for (const ElfW(Dyn) *d = dynamic; d->d_tag != DT_NULL; d++)
        if (d->d_tag <= DT_JMPREL)
            value[d->d_tag] = d->d_un.d_ptr;
    /* A dynamic section that is read-only keeps offsets where others get addresses. */
    const uintptr_t origin = value[DT_SYMTAB] < base ? base : 0;
    const bool has_calls = value[DT_PLTREL] == DT_RELA;
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)(origin + value[DT_SYMTAB]);
    const ElfW(Rela) *table = (const ElfW(Rela) *)(origin + value[has_calls ? DT_JMPREL : DT_RELA]);
    for (size_t i = value[has_calls ? DT_PLTRELSZ : DT_RELASZ] / sizeof *table; i-- > 0;) {
        const unsigned char kind = symbols[table[i].r_info >> (sizeof base == 8 ? 32 : 8)].st_info;
        if (ELF64_ST_BIND(kind) != STB_WEAK && ELF64_ST_TYPE(kind) != STT_TLS)
            return *(const volatile uintptr_t *)(base + table[i].r_offset) > table[i].r_offset;
    }
    return true;
}
