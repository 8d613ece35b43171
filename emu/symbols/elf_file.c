#include "symbols/elf_file.h"

#include "base/file.h"
#include "base/map.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The linker's name for the header of the file that this code is in. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static bool map_file(struct elf_file *file, const char *path, struct error *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *const bytes =
        descriptor < 0 ? MAP_FAILED
                       : mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        error_set(error, "cannot read %s: %s", path, strerror(errno));
    else
        file->bytes = bytes;
    if (descriptor >= 0)
        close(descriptor);
    return file->bytes;
}

static bool get_bytes(struct elf_file *file, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "%s is %s, not a kernel library", path,
                    S_ISDIR(status.st_mode) ? "a folder" : "a special file");
    if (status.st_size == 0)
        return FAIL(error, "%s is empty, not a kernel library; build it again", path);
    file->size = (size_t)status.st_size;
    file->identity = hash_number(hash_number(status.st_dev, status.st_ino),
                                 hash_number(status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
    if (!file->is_copy)
        return map_file(file, path, error);
    file->bytes = (unsigned char *)file_read(path, &file->size, error);
    return file->bytes;
}

static bool is_inside(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

static bool is_whole(const struct elf_file *file, const ElfW(Ehdr) * header)
{
    if (!is_inside(file, header->e_phoff, (uint64_t)header->e_phnum * sizeof(ElfW(Phdr))) ||
        !is_inside(file, header->e_shoff, (uint64_t)header->e_shnum * sizeof(ElfW(Shdr))) ||
        (header->e_phoff | header->e_shoff) % sizeof(uint64_t) != 0 ||
        (header->e_phnum && header->e_phentsize != sizeof(ElfW(Phdr))))
        return false;
    const ElfW(Phdr) *const segments = (const void *)(file->bytes + header->e_phoff);
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (!is_inside(file, segments[i].p_offset, segments[i].p_filesz))
            return false;
    const ElfW(Shdr) *const sections = (const void *)(file->bytes + header->e_shoff);
    for (unsigned i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type != SHT_NOBITS &&
            !is_inside(file, sections[i].sh_offset, sections[i].sh_size))
            return false;
    return true;
}

static bool check_header(const struct elf_file *file, const char *path, struct error *error)
{
    const ElfW(Ehdr) *const header = (const void *)file->bytes;
    if (file->size < SELFMAG || memcmp(file->bytes, ELFMAG, SELFMAG) != 0)
        return FAIL(error,
                    "%s is not a kernel library (it is no ELF file); build one with\n"
                    "  cuemu cc kernel.c -o kernel.so",
                    path);
    const bool has_header = file->size >= sizeof *header;
    if (has_header && (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
                       header->e_ident[EI_DATA] != __ehdr_start.e_ident[EI_DATA] ||
                       header->e_machine != __ehdr_start.e_machine))
        return FAIL(error, "%s was built for %s; build its source on this machine with cuemu cc",
                    path, header->e_machine == EM_CUDA ? "a real GPU" : "another processor");
    if (!has_header || !is_whole(file, header))
        return FAIL(error, "%s is truncated or damaged; build it again", path);
    if (header->e_type == ET_REL)
        return FAIL(error, "%s is an object file; link it first: cuemu cc %s -o kernel.so", path,
                    path);
    if (header->e_type != ET_DYN && header->e_type != ET_EXEC)
        return FAIL(error, "%s is neither a kernel library nor a program", path);
    return true;
}

bool elf_file_open(struct elf_file *file, const char *path, bool copy, struct error *error)
{
    *file = (struct elf_file){.is_copy = copy};
    elf_version(EV_CURRENT);
    if (get_bytes(file, path, error) && check_header(file, path, error)) {
        file->elf = elf_memory((char *)file->bytes, file->size);
        if (!file->elf)
            error_set(error, "%s is damaged (%s); build it again", path, elf_errmsg(-1));
    }
    if (!file->elf) {
        elf_file_close(file);
        return false;
    }
    const void *build_id = NULL;
    const ssize_t length = dwelf_elf_gnu_build_id(file->elf, &build_id);
    if (length > 0)
        file->identity = file->size; /* stripping keeps the build's id */
    for (ssize_t i = 0; i < length; i++)
        file->identity = hash_number(file->identity, ((const unsigned char *)build_id)[i]);
    return true;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->is_copy)
        free(file->bytes);
    else if (file->bytes)
        munmap(file->bytes, file->size);
    *file = (struct elf_file){0};
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names = 0;
    GElf_Shdr unwanted;
    header = header ? header : &unwanted;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *const found =
            gelf_getshdr(section, header) ? elf_strptr(file->elf, names, header->sh_name) : NULL;
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

/* The next section of this type after `section`, which may be NULL. */
static Elf_Scn *next_of_type(const struct elf_file *file, Elf_Scn *section, unsigned type,
                             GElf_Shdr *header)
{
    while ((section = elf_nextscn(file->elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    return section;
}

const void *elf_file_bytes_at(const struct elf_file *file, uint64_t address, size_t size)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        const uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset < segment.p_filesz &&
            size <= segment.p_filesz - offset)
            return file->bytes + segment.p_offset + offset;
    }
    return NULL;
}

bool elf_file_pointer_at(const struct elf_file *file, uint64_t address, uint64_t *pointer)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_of_type(file, section, SHT_RELA, &header));) {
        Elf_Data *const data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            if (relocation.r_offset != address)
                continue;
            GElf_Sym symbol = {0};
            gelf_getsym(elf_getdata(elf_getscn(file->elf, header.sh_link), NULL),
                        (int)GELF_R_SYM(relocation.r_info), &symbol);
            *pointer = symbol.st_value + (uint64_t)relocation.r_addend;
            return true;
        }
    }
    const void *const bytes = elf_file_bytes_at(file, address, sizeof *pointer);
    if (bytes)
        memcpy(pointer, bytes, sizeof *pointer);
    return bytes;
}

bool elf_file_dynamic_has(const struct elf_file *file, int64_t tag, const char *part)
{
    GElf_Shdr header;
    Elf_Data *const data = elf_getdata(next_of_type(file, NULL, SHT_DYNAMIC, &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *const string =
            entry.d_tag == tag ? elf_strptr(file->elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (string && strstr(string, part))
            return true;
    }
    return false;
}

bool elf_file_is_program(const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Data *const data = elf_getdata(next_of_type(file, NULL, SHT_DYNAMIC, &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
            return true;
    return ((const ElfW(Ehdr) *)(const void *)file->bytes)->e_type == ET_EXEC;
}

bool elf_file_next_symbol(const struct elf_file *file, struct elf_symbols *symbols)
{
    if (!symbols->data) {
        GElf_Shdr header;
        Elf_Scn *section = next_of_type(file, NULL, SHT_SYMTAB, &header);
        if (!section && !(section = next_of_type(file, NULL, SHT_DYNSYM, &header)))
            return false;
        symbols->data = elf_getdata(section, NULL);
        symbols->strings = header.sh_link;
    }
    while (gelf_getsym(symbols->data, symbols->next++, &symbols->symbol)) {
        symbols->name = elf_strptr(file->elf, symbols->strings, symbols->symbol.st_name);
        if (symbols->name && *symbols->name && symbols->symbol.st_shndx != SHN_UNDEF)
            return true;
    }
    return false;
}

void elf_file_bind_locally(struct elf_file *file)
{
    GElf_Shdr header;
    if (!next_of_type(file, NULL, SHT_DYNSYM, &header) || header.sh_offset % sizeof(uint64_t))
        return;
    ElfW(Sym) *const symbols = (void *)(file->bytes + header.sh_offset);
    for (size_t i = 0; i < header.sh_size / sizeof *symbols; i++) {
        ElfW(Sym) *const symbol = &symbols[i];
        if (symbol->st_shndx == SHN_UNDEF || GELF_ST_VISIBILITY(symbol->st_other) != STV_DEFAULT)
            continue;
        symbol->st_other |= STV_PROTECTED;
        /* A unique symbol would be shared with an earlier build, and keep both loaded. */
        if (GELF_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE)
            symbol->st_info = GELF_ST_INFO(STB_GLOBAL, GELF_ST_TYPE(symbol->st_info));
    }
}

bool elf_file_disarm_program(struct elf_file *file)
{
    GElf_Shdr header;
    if (!next_of_type(file, NULL, SHT_DYNAMIC, &header) || header.sh_offset % sizeof(uint64_t))
        return false;
    ElfW(Dyn) *const entries = (void *)(file->bytes + header.sh_offset);
    for (size_t i = 0; i < header.sh_size / sizeof *entries; i++) {
        const int64_t tag = entries[i].d_tag;
        const char *const needed =
            tag == DT_NEEDED ? elf_strptr(file->elf, header.sh_link, entries[i].d_un.d_val) : NULL;
        /* This process has an emulator already. The loader passes over the new tag. */
        if (needed && strstr(needed, "libcuemu.so"))
            entries[i].d_tag = DT_DEBUG;
        if (tag == DT_FLAGS_1)
            entries[i].d_un.d_val &= ~(uint64_t)DF_1_PIE;
        if (tag == DT_PREINIT_ARRAYSZ || tag == DT_INIT_ARRAYSZ || tag == DT_FINI_ARRAYSZ)
            entries[i].d_un.d_val = 0;
    }
    return ((const ElfW(Ehdr) *)(const void *)file->bytes)->e_type == ET_DYN;
}
