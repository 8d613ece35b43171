#include "launch/host_constants.h"

#include "launch/host.h"
#include "launch/state.h"
#include "memory/address.h"

#include <string.h>

/* The byte may well lie between two objects. */
__attribute__((no_sanitize("address"))) static char byte_at(uint64_t address)
{
    return *(const char *)address_pointer(address);
}

/* Compiled code reaches all of its object with 32-bit offsets. */
static bool may_lie_in(const struct module *module, uint64_t pointer)
{
    return module->unit_count && pointer - (uintptr_t)module->units[0] + INT32_MAX < UINT32_MAX;
}

void host_constants_note_export(struct device *device, const struct module *module,
                                const void *bytes, size_t size)
{
    uint64_t pointer = 0;
    for (size_t at = 0; at + sizeof pointer <= size; at += sizeof pointer) {
        memcpy(&pointer, (const char *)bytes + at, sizeof pointer);
        if (may_lie_in(module, pointer) && module_is_read_only(module, pointer, 1))
            map_put(&whole_device(device)->exported_constants, pointer, device);
    }
}

/* The host may have moved the pointer along its string. */
static bool was_exported(const struct launch *launch, uint64_t pointer)
{
    const struct map *const exported = &whole_device(launch->device)->exported_constants;
    while (exported->count && !map_get(exported, pointer) &&
           module_is_read_only(launch->plan.module, pointer - 1, 1) && byte_at(pointer - 1))
        pointer--;
    return map_get(exported, pointer) != NULL;
}

struct host_constants host_constants_find(const struct launch *launch)
{
    struct host_constants found = {0};
    if (launch->plan.module->is_plain)
        return found;
    const struct cuemu_kernel *const kernel = launch->plan.config.kernel->info;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        uint64_t pointer = 0;
        if (kernel->parameters[i].size != sizeof pointer)
            continue;
        memcpy(&pointer, launch->plan.config.args[i], sizeof pointer);
        /* The host gets a pointer to device code's own data only through the device's memory. */
        if (!module_is_read_only(launch->plan.module, pointer, 1) ||
            was_exported(launch, pointer) || memory_holds_pointer(launch->device->memory, pointer))
            continue;
        if (found.count < MOST_HOST_CONSTANTS)
            found.addresses[found.count++] = pointer;
        else
            device_unchecked(launch->device, FINDING_INVALID_POINTER,
                             "a launch was given many pointers to the host's constants, and reads "
                             "through the last of them may be missed");
    }
    return found;
}
