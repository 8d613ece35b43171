/* cluster_shape.h - the clusters that a launch and its kernel ask for, and their limits. */
#ifndef CUEMU_LAUNCH_CLUSTER_SHAPE_H
#define CUEMU_LAUNCH_CLUSTER_SHAPE_H

#include "launch/launch.h"

/* What __cluster_dims__ fixes, or all 0. */
struct xyz cluster_shape_of_kernel(const struct kernel *kernel);

/* Whether either asks for clusters, and their shape: (1, 1, 1) if neither does. */
bool cluster_shape_is_explicit(const struct launch_config *config);
struct xyz cluster_shape_of(const struct launch_config *config);

/* A finding with only its message and hint, or NULL if a GPU would accept the shape. */
struct finding *cluster_shape_check(const struct launch_config *config,
                                    const struct capability *capability);

/* How many of the launch's clusters the device holds at once. */
unsigned cluster_shape_residents(const struct device_options *options,
                                 const struct launch_config *config);

#endif
