/* host_constants.h - arguments that point to the host's const tables and string literals.
 *
 * Kernels may read their module's read-only data, and in a program the host's lies among it. What
 * tells them apart is where a pointer came from. Nothing gives the object's size, so a read is
 * known to be of the host's if the kernel makes it through its parameter, or if it is of the very
 * byte that an argument points to.
 */
#ifndef CUEMU_LAUNCH_HOST_CONSTANTS_H
#define CUEMU_LAUNCH_HOST_CONSTANTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_HOST_CONSTANTS = 8 };

struct cuemu_site;
struct device;
struct launch;
struct module;

struct host_constants {
    uint64_t addresses[MOST_HOST_CONSTANTS];
    unsigned count;
};

/* These bytes pass from the device to the host. Pointers among them to the module's read-only data
 * are the device's own from now on. */
void host_constants_note_export(struct device *device, const struct module *module,
                                const void *bytes, size_t size);

/* Looks through the arguments of a launch that has not begun. */
struct host_constants host_constants_find(const struct launch *launch);

bool host_constants_include(const struct host_constants *constants, const struct cuemu_site *site,
                            uint64_t address);

#endif
