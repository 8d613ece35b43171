/* elf_file.h - an ELF file that is known to be whole and for this processor. */
#ifndef CUEMU_SYMBOLS_ELF_FILE_H
#define CUEMU_SYMBOLS_ELF_FILE_H

#include "base/error.h"

#include <gelf.h>

#define PLAIN_KERNEL_SECTION "cuemu_kernels"
#define PLAIN_SHARED_SECTION "cuemu_shared"
#define PLAIN_ABI_SECTION "cuemu_plain_abi"

struct elf_file {
    Elf *elf;
    unsigned char *bytes; /* a private mapping, or a copy */
    size_t size;
    bool is_copy;
    uint64_t identity; /* equal for two files only if they are the same build */
};

/* Only a copy may be changed, and only a copy is safe from the file being overwritten. */
bool elf_file_open(struct elf_file *file, const char *path, bool copy, struct error *error);
void elf_file_close(struct elf_file *file);

/* NULL if there is none. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* The file's bytes for a range of addresses, or NULL. */
const void *elf_file_bytes_at(const struct elf_file *file, uint64_t address, size_t size);

/* What the pointer at this address will hold when the file is loaded at address 0. */
bool elf_file_pointer_at(const struct elf_file *file, uint64_t address, uint64_t *pointer);

/* Whether a string of the dynamic section with this tag (DT_NEEDED, DT_RUNPATH) has the part. */
bool elf_file_dynamic_has(const struct elf_file *file, int64_t tag, const char *part);
bool elf_file_is_program(const struct elf_file *file);

/* Steps through the symbol table, or the dynamic one if the file is stripped. Start from {0}. */
struct elf_symbols {
    GElf_Sym symbol;
    const char *name;
    Elf_Data *data;
    size_t strings;
    int next;
};

bool elf_file_next_symbol(const struct elf_file *file, struct elf_symbols *symbols);

/* Makes the library's references to its own symbols bind to them. Otherwise a device function
 * named `step`, or a variable named `y1`, would silently be the C library's. */
void elf_file_bind_locally(struct elf_file *file);

/* Makes a position-independent program a library that runs none of its own code when it is loaded.
 * False for a program with fixed addresses. */
bool elf_file_disarm_program(struct elf_file *file);

#endif
