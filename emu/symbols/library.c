/* library.c - inspecting files and loading them. */
#include "symbols/library.h"

#include "base/alloc.h"
#include "symbols/prototype.h"
#include "symbols/uninstrumented_unit.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct library_state {
    struct elf_file file;
    struct loaded object;
    struct uninstrumented_unit *uninstrumented;
    FILE *copy; /* what was loaded in the file's stead */
    char *loaded_path;
};

static bool refuse_version(const char *path, uint32_t version, struct error *error)
{
    return FAIL(error,
                "%s was built for another version of cuemu (its ABI is %u, this one's is %d); "
                "rebuild it with this one",
                path, version, CUEMU_ABI_VERSION);
}

/* Both kinds of unit start with their version, in every version. */
static bool check_versions(const struct elf_file *file, const char *name, bool indirect,
                           const char *path, struct error *error)
{
    GElf_Shdr section;
    if (!elf_file_section(file, name, &section))
        return true;
    uint32_t version = 0;
    const size_t step = indirect ? sizeof(void *) : sizeof version;
    for (uint64_t offset = 0; offset < section.sh_size; offset += step) {
        uint64_t address = section.sh_addr + offset;
        const void *bytes = NULL;
        if (!indirect || elf_file_pointer_at(file, address, &address))
            bytes = address ? elf_file_bytes_at(file, address, sizeof version) : NULL;
        if (!bytes)
            return FAIL(error, "%s is damaged; build it again", path);
        memcpy(&version, bytes, sizeof version);
        if (version != CUEMU_ABI_VERSION)
            return refuse_version(path, version, error);
    }
    return true;
}

static bool read_facts(const struct elf_file *file, const char *path, struct file_facts *facts,
                       struct error *error)
{
    *facts = (struct file_facts){
        .is_program = elf_file_is_program(file),
        .has_units = elf_file_section(file, CUEMU_UNIT_SECTION, NULL),
        .needs_cuemu = elf_file_dynamic_has(file, DT_NEEDED, "libcuemu.so"),
    };
    facts->is_plain = !facts->has_units && elf_file_section(file, PLAIN_KERNEL_SECTION, NULL);
    for (struct elf_symbols next = {0}; !facts->has_main && elf_file_next_symbol(file, &next);)
        facts->has_main = strcmp(next.name, "main") == 0;
    return check_versions(file, CUEMU_UNIT_SECTION, true, path, error) &&
           check_versions(file, CUEMU_HOST_UNIT_SECTION, true, path, error) &&
           check_versions(file, PLAIN_ABI_SECTION, false, path, error);
}

bool library_inspect(const char *path, struct file_facts *facts, struct error *error)
{
    struct elf_file file;
    if (!elf_file_open(&file, path, false, error))
        return false;
    const bool good = read_facts(&file, path, facts, error);
    elf_file_close(&file);
    return good;
}

void *library_file_section(const char *path, const char *name, size_t *size)
{
    struct elf_file file;
    GElf_Shdr section;
    unsigned char *copy = NULL;
    *size = 0;
    if (!elf_file_open(&file, path, false, NULL))
        return NULL;
    if (elf_file_section(&file, name, &section) && section.sh_type != SHT_NOBITS &&
        (copy = calloc(section.sh_size + 1, 1))) {
        memcpy(copy, file.bytes + section.sh_offset, section.sh_size);
        *size = section.sh_size;
    }
    elf_file_close(&file);
    return copy;
}

static const void *library_section(const struct library *library, const char *name, size_t *size)
{
    GElf_Shdr section;
    const bool is_loaded =
        elf_file_section(&library->state->file, name, &section) && section.sh_flags & SHF_ALLOC;
    *size = is_loaded ? section.sh_size : 0;
    return is_loaded ? loaded_pointer(&library->state->object, section.sh_addr) : NULL;
}

static struct library *library_new(const char *path)
{
    struct library *const library = alloc_zeroed(1, sizeof *library);
    library->path = intern(path);
    library->state = alloc_zeroed(1, sizeof *library->state);
    return library;
}

static bool register_units(struct library *library, struct error *error)
{
    struct library_state *const state = library->state;
    size_t size = 0;
    library->host_units =
        (struct cuemu_host_unit **)library_section(library, CUEMU_HOST_UNIT_SECTION, &size);
    library->host_unit_count = size / sizeof(void *);
    struct cuemu_unit *const *const units = library_section(library, CUEMU_UNIT_SECTION, &size);
    if (units) {
        library->module = module_register(units, size / sizeof(void *), units, NULL, error);
        return library->module;
    }
    state->uninstrumented =
        uninstrumented_unit_read(&state->object, &state->file, library->path, error);
    if (state->uninstrumented)
        library->module = module_register(state->uninstrumented->units, 1,
                                          library_section(library, PLAIN_KERNEL_SECTION, &size),
                                          &state->uninstrumented->support, error);
    return library->module;
}

static bool check_has_device_code(const struct library *library, struct file_facts *facts,
                                  struct error *error)
{
    const struct elf_file *const file = &library->state->file;
    if (!read_facts(file, library->path, facts, error))
        return false;
    if (facts->has_units || facts->is_plain)
        return true;
    if (elf_file_section(file, ".nv_fatbin", NULL))
        return FAIL(error, "%s was built by nvcc for a real GPU; build its source with cuemu cc",
                    library->path);
    return FAIL(error,
                "%s is not a kernel library: it has no __global__ function; build one with\n"
                "  cuemu cc kernel.c -o kernel.so",
                library->path);
}

/* The dynamic loader knows files by name, and would hand back the one from before a rebuild. A
 * private copy also stays whole when the file is overwritten, and has variables of its own. */
static bool make_copy(struct library *library, struct error *error)
{
    struct library_state *const state = library->state;
    elf_file_bind_locally(&state->file);
    const int descriptor = memfd_create("cuemu-kernels", MFD_CLOEXEC);
    state->copy = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!state->copy || fwrite(state->file.bytes, state->file.size, 1, state->copy) != 1 ||
        fflush(state->copy) != 0)
        return FAIL(error, "cannot load %s: %s", library->path, strerror(errno));
    state->loaded_path = alloc_format("/proc/self/fd/%d", descriptor);
    return true;
}

/* Kernel libraries leave the emulator's symbols undefined, and an interpreter loads it privately.
 */
static void make_emulator_visible(void)
{
    struct loaded own;
    if (!loaded_at((uintptr_t)make_emulator_visible, &own) || !strstr(own.path, "libcuemu"))
        return;
    void *const handle = dlopen(own.path, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    if (handle)
        dlclose(handle);
}

static bool explain_load_failure(const struct library *library, struct error *error)
{
    const char *cause = dlerror();
    const size_t length = strlen(library->state->loaded_path);
    if (!cause)
        cause = "the dynamic loader gives no reason";
    else if (strncmp(cause, library->state->loaded_path, length) == 0 && cause[length] == ':')
        cause += length + strlen(": ");
    return FAIL(error, "cannot load %s: %s%s", library->path, cause,
                strstr(cause, "undefined symbol")
                    ? "\nLink in the file that defines it. Dynamic shared memory in a build "
                      "without cuemu cc is declared as CUEMU_DYNAMIC_SHARED(float, name);"
                    : "");
}

static bool load(struct library *library, struct error *error)
{
    struct library_state *const state = library->state;
    /* A copy would not find the libraries that lie beside the file. */
    if (!state->copy && (elf_file_dynamic_has(&state->file, DT_RUNPATH, "ORIGIN") ||
                         elf_file_dynamic_has(&state->file, DT_RPATH, "ORIGIN")))
        state->loaded_path = realpath(library->path, NULL);
    if (!state->loaded_path && !make_copy(library, error))
        return false;
    make_emulator_visible();
    library->handle = dlopen(state->loaded_path, RTLD_NOW | RTLD_LOCAL);
    struct link_map *map = NULL;
    if (!library->handle || dlinfo(library->handle, RTLD_DI_LINKMAP, &map) != 0)
        return explain_load_failure(library, error);
    if (!loaded_at((uintptr_t)map->l_ld, &state->object) ||
        !loaded_matches(&state->object, &state->file))
        return FAIL(error, "%s has been rebuilt while its old build is in use; close that first",
                    library->path);
    return true;
}

struct library *library_open(const char *path, struct error *error)
{
    struct library *const library = library_new(path);
    struct file_facts facts;
    if (elf_file_open(&library->state->file, path, true, error) &&
        check_has_device_code(library, &facts, error) &&
        (!facts.is_program ||
         FAIL(error,
              "%s is a program, not a kernel library; to launch one kernel of it, build its "
              "source with `cuemu cc ... -o kernel.so`",
              path)) &&
        load(library, error) && register_units(library, error))
        return library;
    library_close(library);
    return NULL;
}

struct library *library_open_kernels(const char *path, struct error *error)
{
    struct file_facts facts;
    if (!library_inspect(path, &facts, error))
        return NULL;
    if (!facts.is_program)
        return library_open(path, error);
    struct library *const library = library_new(path);
    if (elf_file_open(&library->state->file, path, true, error) &&
        check_has_device_code(library, &facts, error) &&
        (elf_file_disarm_program(&library->state->file) ||
         FAIL(error,
              "%s was linked with -no-pie, so its kernels cannot be loaded without it; name "
              "its source file instead",
              path)) &&
        make_copy(library, error) && load(library, error) && register_units(library, error))
        return library;
    library_close(library);
    return NULL;
}

static struct library *adopt(const struct loaded *object, struct error *error)
{
    char *const real = realpath(loaded_file(object), NULL);
    struct library *const library = library_new(real ? real : object->path);
    free(real);
    library->state->object = *object;
    struct file_facts facts;
    if (loaded_open(object, &library->state->file, error) &&
        check_has_device_code(library, &facts, error) && register_units(library, error))
        return library;
    library_close(library);
    return NULL;
}

struct library *library_at(const void *address, struct error *error)
{
    struct loaded object;
    if (loaded_at((uintptr_t)address, &object))
        return adopt(&object, error);
    error_set(error, "%p is in no executable or shared object of this process", address);
    return NULL;
}

static bool has_device_code(const struct loaded *object)
{
    struct elf_file file;
    if (!elf_file_open(&file, loaded_file(object), false, NULL))
        return false;
    const bool found = elf_file_section(&file, CUEMU_UNIT_SECTION, NULL) ||
                       elf_file_section(&file, PLAIN_KERNEL_SECTION, NULL);
    elf_file_close(&file);
    return found;
}

bool library_open_linked(struct library ***libraries, size_t *count, struct error *error)
{
    size_t object_count = 0;
    struct loaded *const objects = loaded_list(&object_count);
    *libraries = NULL;
    *count = 0;
    bool good = true;
    for (size_t i = 0; good && i < object_count; i++) {
        if (!has_device_code(&objects[i]))
            continue;
        struct library *const library = adopt(&objects[i], error);
        if (library)
            *APPEND(*libraries, *count) = library;
        good = library;
    }
    free(objects);
    if (good)
        return true;
    while (*count)
        library_close((*libraries)[--*count]);
    free(*libraries);
    *libraries = NULL;
    return false;
}

/* While the copy stays loaded, its descriptor keeps another from getting the same name. */
static void release_copy(const struct library_state *state)
{
    void *const handle =
        state->loaded_path ? dlopen(state->loaded_path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle)
        dlclose(handle);
    else
        fclose(state->copy);
}

void library_close(struct library *library)
{
    if (!library)
        return;
    struct library_state *const state = library->state;
    if (library->module)
        prototype_forget(library->module);
    library_close(library->prototype);
    if (library->module)
        module_remove(library->module);
    uninstrumented_unit_free(state->uninstrumented);
    if (library->handle)
        dlclose(library->handle);
    if (state->copy)
        release_copy(state);
    elf_file_close(&state->file);
    free(state->loaded_path);
    free(state);
    free(library);
}
