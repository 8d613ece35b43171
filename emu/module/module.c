#include "module/module.h"

#include "base/alloc.h"
#include "base/map.h"
#include "base/round.h"
#include "memory/address.h"
#include "module/shared_layout.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SITE_LIMIT = 1 << 20, PLAIN_CALL_DEPTH = 16 };

struct span {
    uint64_t low, high;
};

struct module_state {
    struct module *next;
    unsigned references;
    struct span *read_only;
    size_t read_only_count;
    struct map callees;
    struct map plain_sites; /* pc -> site */
    struct map directories; /* the hash of a file's name -> its unit */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules;
static const struct cuemu_site *sites[SITE_LIMIT];
static uint32_t site_limit = 1;

static bool number_sites(struct cuemu_unit *unit)
{
    if (unit->site_count > SITE_LIMIT - site_limit)
        return false;
    for (uint32_t i = 0; i < unit->site_count; i++) {
        unit->sites[i].id = site_limit;
        sites[site_limit++] = &unit->sites[i];
    }
    return true;
}

struct search {
    uint64_t inside;
    struct module_state *state;
};

static int collect_read_only(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct search *const search = context;
    bool found = false;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *const header = &info->dlpi_phdr[i];
        found |= header->p_type == PT_LOAD &&
                 search->inside - info->dlpi_addr - header->p_vaddr < header->p_memsz;
    }
    for (size_t i = 0; found && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *const header = &info->dlpi_phdr[i];
        const uint64_t low = info->dlpi_addr + header->p_vaddr;
        if (header->p_type == PT_GNU_RELRO ||
            (header->p_type == PT_LOAD && !(header->p_flags & PF_W)))
            *APPEND(search->state->read_only, search->state->read_only_count) =
                (struct span){.low = low, .high = low + header->p_memsz};
    }
    return found;
}

static bool is_shared(const struct cuemu_variable *variable)
{
    return variable->storage == CUEMU_STORAGE_SHARED ||
           variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED;
}

static bool place_variable(const struct module *module, struct cuemu_variable *variable,
                           struct map *public, struct error *error)
{
    if (module->is_plain) {
        variable->address = (uintptr_t)variable->image;
        return true;
    }
    const bool is_public = variable->flags & (CUEMU_VARIABLE_PUBLIC | CUEMU_VARIABLE_EXTERN) &&
                           variable->storage != CUEMU_STORAGE_DYNAMIC_SHARED;
    const uint64_t key = is_public ? hash_string(0, variable->key) : 0;
    const struct cuemu_variable *const first = is_public ? map_get(public, key) : NULL;
    if (first) {
        variable->address = first->address;
        return true;
    }
    if (variable->flags & CUEMU_VARIABLE_EXTERN && !variable->image && !is_shared(variable))
        return FAIL(error, "device variable '%s' is declared at %s:%u, but no file defines it",
                    variable->name, variable->file, variable->line);
    if (!address_assign(variable))
        return FAIL(error, "too many device variables are loaded: there is no room for '%s'",
                    variable->name);
    if (is_public)
        map_put(public, key, variable);
    return true;
}

/* Definitions go first, so that declarations in any unit find them. */
static bool place_variables(const struct module *module, struct error *error)
{
    struct map public = {0};
    bool placed = true;
    for (uint32_t pass = 0; pass <= CUEMU_VARIABLE_EXTERN; pass += CUEMU_VARIABLE_EXTERN)
        for (size_t u = 0; u < module->unit_count; u++)
            for (uint32_t i = 0; placed && i < module->units[u]->variable_count; i++) {
                struct cuemu_variable *const variable = &module->units[u]->variables[i];
                if ((variable->flags & CUEMU_VARIABLE_EXTERN) == pass)
                    placed = place_variable(module, variable, &public, error);
            }
    map_free(&public, NULL);
    return placed;
}

static struct kernel measure_kernel(const struct module *module, const struct cuemu_unit *unit,
                                    const struct cuemu_kernel *info)
{
    struct kernel kernel = {.info = info, .unit = unit, .module = module};
    for (uint32_t i = 0; i < info->shared_count; i++)
        if (info->shared[i]->storage == CUEMU_STORAGE_SHARED)
            kernel.static_shared_bytes =
                round_up(kernel.static_shared_bytes, info->shared[i]->alignment) +
                info->shared[i]->size;
    for (uint32_t i = 0; i < info->parameter_count; i++)
        kernel.parameter_bytes = round_up(kernel.parameter_bytes, info->parameters[i].alignment) +
                                 info->parameters[i].size;
    return kernel;
}

static bool add_unit(struct module *module, struct cuemu_unit *unit, struct error *error)
{
    if (unit->abi_version != CUEMU_ABI_VERSION)
        return FAIL(error,
                    "this code was built for another cuemu (interface %u, not %d); "
                    "rebuild it with this one's `cuemu cc`",
                    unit->abi_version, CUEMU_ABI_VERSION);
    *APPEND(module->units, module->unit_count) = unit;
    if (!number_sites(unit))
        return FAIL(error, "the loaded device code has more than %d accesses, calls and lines",
                    SITE_LIMIT);
    module->traits |= unit->traits;
    for (uint32_t i = 0; i < unit->kernel_count; i++)
        *APPEND(module->kernels, module->kernel_count) =
            measure_kernel(module, unit, &unit->kernels[i]);
    for (uint32_t i = 0; i < unit->callee_count; i++)
        map_put(&module->state->callees, (uintptr_t)unit->callees[i], unit);
    for (uint32_t i = 0; i < unit->site_count; i++)
        if (i == 0 || unit->sites[i].file != unit->sites[i - 1].file)
            map_put(&module->state->directories, hash_string(0, unit->sites[i].file), unit);
    map_put(&module->state->directories, hash_string(0, unit->file), unit);
    return true;
}

static void destroy(struct module *module)
{
    for (size_t u = 0; u < module->unit_count; u++) {
        struct cuemu_unit *const unit = module->units[u];
        for (uint32_t i = 0; i < unit->site_count; i++)
            sites[unit->sites[i].id] = NULL;
        for (uint32_t i = 0; i < unit->variable_count; i++) {
            address_release(&unit->variables[i]);
            unit->variables[i].address = 0;
        }
    }
    while (site_limit > 1 && !sites[site_limit - 1])
        site_limit--;
    map_free(&module->state->callees, NULL);
    map_free(&module->state->directories, NULL);
    map_free(&module->state->plain_sites, free);
    free(module->state->read_only);
    free(module->state);
    free(module->units);
    free(module->kernels);
    free(module);
}

static struct module *create(struct cuemu_unit *const *units, size_t unit_count, const void *inside,
                             const struct plain_support *plain, struct error *error)
{
    struct module *const module = alloc_zeroed(1, sizeof *module);
    module->state = alloc_zeroed(1, sizeof *module->state);
    module->is_plain = plain != NULL;
    if (plain)
        module->plain = *plain;
    bool good = true;
    for (size_t i = 0; good && i < unit_count; i++)
        good = add_unit(module, units[i], error);
    if (!good || !place_variables(module, error)) {
        destroy(module);
        return NULL;
    }
    if (!plain)
        shared_layout_assign(module);
    dl_iterate_phdr(collect_read_only,
                    &(struct search){.inside = (uintptr_t)inside, .state = module->state});
    module->state->next = modules;
    modules = module;
    return module;
}

struct module *module_register(struct cuemu_unit *const *units, size_t unit_count,
                               const void *inside, const struct plain_support *plain,
                               struct error *error)
{
    pthread_mutex_lock(&lock);
    struct module *module = modules;
    while (module && !(unit_count && module->unit_count && module->units[0] == units[0]))
        module = module->state->next;
    if (!module)
        module = create(units, unit_count, inside, plain, error);
    if (module)
        module->state->references++;
    pthread_mutex_unlock(&lock);
    return module;
}

void module_remove(struct module *module)
{
    if (!module)
        return;
    pthread_mutex_lock(&lock);
    if (--module->state->references == 0) {
        struct module **link = &modules;
        while (*link != module)
            link = &(*link)->state->next;
        *link = module->state->next;
        destroy(module);
    }
    pthread_mutex_unlock(&lock);
}

/* The directory in which a source file of this name was compiled, interned; or NULL. */
static const char *directory_of(const char *file)
{
    const uint64_t key = hash_string(0, file);
    const struct cuemu_unit *unit = NULL;
    pthread_mutex_lock(&lock);
    for (const struct module *module = modules; module && !unit; module = module->state->next)
        unit = map_get(&module->state->directories, key);
    const char *const directory = unit ? intern(unit->directory) : NULL;
    pthread_mutex_unlock(&lock);
    return directory;
}

struct place module_site_place(const struct cuemu_site *site)
{
    if (!site || !site->file)
        return (struct place){0};
    return (struct place){.file = intern(site->file),
                          .directory = directory_of(site->file),
                          .function = intern(site->function),
                          .line = site->line,
                          .first_column = site->first_column,
                          .last_column = site->last_column};
}

struct place module_variable_place(const struct cuemu_variable *variable)
{
    return module_site_place(&(struct cuemu_site){.file = variable->file, .line = variable->line});
}

struct place module_kernel_place(const struct kernel *kernel)
{
    const struct cuemu_kernel *const info = kernel->info;
    return module_site_place(
        &(struct cuemu_site){.file = info->file, .function = info->name, .line = info->line});
}

uint64_t module_variable_address(const struct kernel *kernel, const struct cuemu_variable *variable)
{
    const bool is_dynamic = variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED;
    return variable->address + (is_dynamic ? kernel->dynamic_shared_offset : 0);
}

const struct cuemu_site *module_site(uint32_t id)
{
    return id < SITE_LIMIT ? sites[id] : NULL;
}

uint32_t module_site_limit(void)
{
    return site_limit;
}

const struct cuemu_site *module_site_at(const struct module *module, uintptr_t pc)
{
    pthread_mutex_lock(&lock);
    struct cuemu_site *site = map_get(&module->state->plain_sites, pc);
    pthread_mutex_unlock(&lock);
    if (site)
        return site;
    struct place places[PLAIN_CALL_DEPTH] = {{0}};
    if (module->is_plain && module->plain.locate)
        module->plain.locate(module->plain.context, pc, places, PLAIN_CALL_DEPTH);
    site = alloc_zeroed(1, sizeof *site);
    site->file = places[0].file;
    site->function = places[0].function;
    site->line = places[0].line;
    site->first_column = site->last_column = (uint16_t)places[0].first_column;
    site->order = site->line << 8 | (site->first_column & 0xff);
    pthread_mutex_lock(&lock);
    struct cuemu_site *const rival = map_get(&module->state->plain_sites, pc);
    if (!rival)
        map_put(&module->state->plain_sites, pc, site);
    pthread_mutex_unlock(&lock);
    if (!rival)
        return site;
    free(site);
    return rival;
}

bool module_is_read_only(const struct module *module, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < module->state->read_only_count; i++) {
        const struct span span = module->state->read_only[i];
        if (address >= span.low && address < span.high && size <= span.high - address)
            return true;
    }
    return false;
}

bool module_is_callee(const struct module *module, void (*function)(void))
{
    return map_get(&module->state->callees, (uintptr_t)function) != NULL;
}
