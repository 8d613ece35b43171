/* plan.h - deciding how a launch is to be run and checked. */
#ifndef CUEMU_LAUNCH_PLAN_H
#define CUEMU_LAUNCH_PLAN_H

#include "core/device.h"
#include "core/plan.h"

/* For a launch within the capability's limits, that runs so many of its blocks. */
struct launch_plan plan_make(const struct device *device, const struct launch_config *config,
                             uint64_t block_count);
void plan_free(const struct launch_plan *plan);

#endif
