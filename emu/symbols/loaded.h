/* loaded.h - the executable and shared objects of this process, and the files they came from. */
#ifndef CUEMU_SYMBOLS_LOADED_H
#define CUEMU_SYMBOLS_LOADED_H

#include "symbols/elf_file.h"

#include <link.h>

struct loaded {
    const char *path; /* valid while it stays loaded */
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    unsigned long long unloads; /* how many objects the process has ever unloaded */
};

bool loaded_at(uintptr_t address, struct loaded *object);

/* A path by which the object's file can be opened now. */
const char *loaded_file(const struct loaded *object);

/* All of them in load order, the executable first. The caller frees the array. */
struct loaded *loaded_list(size_t *count);

/* Whether the file is what was loaded, and has not been rebuilt since. */
bool loaded_matches(const struct loaded *object, const struct elf_file *file);

/* Maps the object's file. Fails if that no longer matches. */
bool loaded_open(const struct loaded *object, struct elf_file *file, struct error *error);

/* An address from the file, as a pointer into memory. */
void *loaded_pointer(const struct loaded *object, uint64_t address);

#endif
