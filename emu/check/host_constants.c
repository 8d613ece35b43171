#include "check/host_constants.h"

#include "core/state.h"

#include <string.h>

struct host_constants host_constants_find(const struct launch *launch)
{
    struct host_constants found = {0};
    if (launch->module->is_plain)
        return found;
    const struct cuemu_kernel *const kernel = launch->config.kernel->info;
    for (uint32_t i = 0; i < kernel->parameter_count && found.count < MOST_HOST_CONSTANTS; i++) {
        uint64_t pointer = 0;
        if (kernel->parameters[i].size != sizeof pointer)
            continue;
        memcpy(&pointer, launch->config.args[i], sizeof pointer);
        /* The host gets a pointer to device code's own data only by copying it from the device. */
        if (module_is_read_only(launch->module, pointer, 1) &&
            !memory_holds_pointer(launch->device->memory, pointer))
            found.addresses[found.count++] = pointer;
    }
    return found;
}

bool host_constants_include(const struct host_constants *constants, uint64_t address)
{
    for (unsigned i = 0; i < constants->count; i++)
        if (constants->addresses[i] == address)
            return true;
    return false;
}
