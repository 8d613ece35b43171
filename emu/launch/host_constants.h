/* host_constants.h - arguments that point to the host's const tables and string literals.
 *
 * Kernels may read their module's read-only data, and in a program the host's lies among it. What
 * tells them apart is where a pointer came from. Nothing gives the object's size, so a read is
 * known to be of the host's if the kernel makes it through its parameter, or if it is of the very
 * byte that an argument points to.
 */
#ifndef CUEMU_LAUNCH_HOST_CONSTANTS_H
#define CUEMU_LAUNCH_HOST_CONSTANTS_H

#include "check/state.h"

/* Looks through the arguments of a launch that has not begun. */
struct host_constants host_constants_find(const struct launch *launch);

#endif
