#include "symbols/loaded.h"

#include "base/alloc.h"

#include <string.h>
#include <unistd.h>

#define EXECUTABLE "/proc/self/exe"

struct search {
    uintptr_t address;
    struct loaded *objects;
    size_t count;
};

static struct loaded loaded_from_header(const struct dl_phdr_info *info)
{
    return (struct loaded){.path = *info->dlpi_name ? info->dlpi_name : EXECUTABLE,
                           .bias = info->dlpi_addr,
                           .segments = info->dlpi_phdr,
                           .segment_count = info->dlpi_phnum,
                           .unloads = info->dlpi_subs};
}

static int take_if_it_holds(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct search *const search = context;
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *const segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            *search->objects = loaded_from_header(info);
            return 1;
        }
    }
    return 0;
}

bool loaded_at(uintptr_t address, struct loaded *object)
{
    return dl_iterate_phdr(take_if_it_holds, &(struct search){address, object, 0});
}

static int take(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *const search = context;
    *APPEND(search->objects, search->count) = loaded_from_header(info);
    return 0;
}

struct loaded *loaded_list(size_t *count)
{
    struct search search = {0};
    dl_iterate_phdr(take, &search);
    *count = search.count;
    return search.objects;
}

void *loaded_pointer(const struct loaded *object, uint64_t address)
{
    return (void *)(object->bias + address);
}

/* The notes hold the build's id, which differs even where no size does. */
bool loaded_matches(const struct loaded *object, const struct elf_file *file)
{
    const ElfW(Ehdr) *const header = (const void *)file->bytes;
    if (header->e_phnum != object->segment_count ||
        memcmp(file->bytes + header->e_phoff, object->segments,
               object->segment_count * sizeof *object->segments) != 0)
        return false;
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *const segment = &object->segments[i];
        const void *const notes = segment->p_type == PT_NOTE
                                      ? elf_file_bytes_at(file, segment->p_vaddr, segment->p_filesz)
                                      : NULL;
        if (notes &&
            memcmp(notes, loaded_pointer(object, segment->p_vaddr), segment->p_filesz) != 0)
            return false;
    }
    return true;
}

/* The usual link, which Valgrind redirects, is gone once main has called pthread_exit. */
const char *loaded_file(const struct loaded *object)
{
    const bool is_gone = strcmp(object->path, EXECUTABLE) == 0 && access(EXECUTABLE, F_OK) != 0;
    return is_gone ? "/proc/thread-self/exe" : object->path;
}

bool loaded_open(const struct loaded *object, struct elf_file *file, struct error *error)
{
    if (!elf_file_open(file, loaded_file(object), false, error))
        return false;
    if (loaded_matches(object, file))
        return true;
    elf_file_close(file);
    return FAIL(error, "%s has changed since this process loaded it; start the process again",
                object->path);
}
