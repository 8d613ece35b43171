/* module.h - the device code that this process has loaded.
 *
 * A module is the units of one executable or shared object. Registering it numbers its sites and
 * gives its variables their device addresses. Finding the units in a file is symbols/'s job.
 * All of this is thread-safe, but a module must not be removed while a launch uses it.
 */
#ifndef CUEMU_MODULE_MODULE_H
#define CUEMU_MODULE_MODULE_H

#include "base/error.h"
#include "base/place.h"

#include <cuemu/abi.h>
#include <stdbool.h>

struct module;

struct kernel {
    const struct cuemu_kernel *info;
    const struct cuemu_unit *unit;
    const struct module *module;
    uint64_t static_shared_bytes;
    uint64_t dynamic_shared_offset; /* see shared_layout.h */
    uint64_t parameter_bytes;
};

/* What stands in for the plugin's work when a library was built without it. Its units are made up
 * by the loader: kernels, and variables whose image is their real storage. Such code uses real
 * addresses, so its buffers must be allocated with `real_address`. */
struct plain_support {
    void (*invoke)(void *context, const struct kernel *kernel, void *const *args);
    /* The user's place for an address in the code, and the calls that were inlined on the way
     * there, innermost first. Returns how many it stored. */
    size_t (*locate)(void *context, uintptr_t pc, struct place *places, size_t room);
    void *context;
    unsigned char *shared; /* all its __shared__ variables, which each block has for itself */
    size_t shared_bytes;
};

struct module {
    struct cuemu_unit **units;
    size_t unit_count;
    struct kernel *kernels;
    size_t kernel_count;
    uint32_t traits;
    bool is_plain;
    struct plain_support plain;
    struct module_state *state;
};

/* The units must outlive the module. `inside` is any address in their executable or shared object.
 * `plain` is NULL for code that the plugin compiled. Units that are registered already give the
 * same module again, and each registration needs its own removal. */
struct module *module_register(struct cuemu_unit *const *units, size_t unit_count,
                               const void *inside, const struct plain_support *plain,
                               struct error *error);
void module_remove(struct module *module);

struct place module_site_place(const struct cuemu_site *site);
struct place module_variable_place(const struct cuemu_variable *variable);
struct place module_kernel_place(const struct kernel *kernel);

/* Whether there is one for the whole device, and not one for each block or thread. */
static inline bool module_variable_is_global(const struct cuemu_variable *variable)
{
    const enum cuemu_storage storage = variable->storage;
    return storage == CUEMU_STORAGE_DEVICE || storage == CUEMU_STORAGE_CONSTANT ||
           storage == CUEMU_STORAGE_READ_ONLY || storage == CUEMU_STORAGE_MANAGED;
}

/* Its device address in a launch of the kernel, and in the first block of a cluster. */
uint64_t module_variable_address(const struct kernel *kernel,
                                 const struct cuemu_variable *variable);

/* The site with this id, or NULL. */
const struct cuemu_site *module_site(uint32_t id);

/* Every site's id is below this. */
uint32_t module_site_limit(void);

/* A site for an address in uninstrumented code. It lasts as long as the module. */
const struct cuemu_site *module_site_at(const struct module *module, uintptr_t pc);

/* Whether the range lies in the module's code or constant data. */
bool module_is_read_only(const struct module *module, uint64_t address, uint64_t size);
bool module_is_callee(const struct module *module, void (*function)(void));

#endif
