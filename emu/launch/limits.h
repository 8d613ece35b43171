/* limits.h - whether a capability accepts a launch. */
#ifndef CUEMU_LAUNCH_LIMITS_H
#define CUEMU_LAUNCH_LIMITS_H

#include "launch/launch.h"

/* Reports the first limit that the launch breaks to the device. LAUNCH_OK if it breaks none. */
enum launch_status limits_check(struct device *device, const struct launch_config *config);

/* The constant memory that the unit's variables take. */
uint64_t limits_constant_bytes(const struct cuemu_unit *unit);

/* How many of the launch's blocks the device holds at once. */
unsigned limits_resident_blocks(const struct device_options *options,
                                const struct launch_config *config);

#endif
