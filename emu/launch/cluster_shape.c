#include "launch/cluster_shape.h"

#include "base/alloc.h"
#include "base/round.h"

#include <inttypes.h>

/* Measured on an H200: fewer than without clusters. */
enum { MOST_BLOCKS_PER_MULTIPROCESSOR = 8 };

#define REJECT(...)                                                                                \
    finding_new(FINDING_LAUNCH_CONFIG, SEVERITY_ERROR, (struct place){0}, __VA_ARGS__)

static bool is_given(struct xyz shape)
{
    return shape.x || shape.y || shape.z;
}

struct xyz cluster_shape_of_kernel(const struct kernel *kernel)
{
    const uint32_t *const dims = kernel->info->cluster;
    return dims[0] == CUEMU_CLUSTER_AT_LAUNCH ? (struct xyz){0}
                                              : (struct xyz){dims[0], dims[1], dims[2]};
}

static struct xyz required_shape(const struct launch_config *config)
{
    return is_given(config->required_cluster) ? config->required_cluster
                                              : cluster_shape_of_kernel(config->kernel);
}

bool cluster_shape_is_explicit(const struct launch_config *config)
{
    return is_given(config->cluster) || is_given(required_shape(config));
}

struct xyz cluster_shape_of(const struct launch_config *config)
{
    if (!cluster_shape_is_explicit(config))
        return (struct xyz){1, 1, 1};
    return is_given(config->cluster) ? config->cluster : required_shape(config);
}

static struct finding *check_request(const struct launch_config *config)
{
    const struct xyz shape = cluster_shape_of(config), required = required_shape(config);
    struct finding *finding = NULL;
    if (!cluster_shape_is_explicit(config) && config->kernel->info->cluster[0]) {
        finding = REJECT("the kernel must be launched in clusters, and no size is given");
        finding->hint = alloc_format(
            "give one in __cluster_dims__, or %s.",
            config->place.file
                ? "launch it by cudaLaunchKernelEx with cudaLaunchAttributeClusterDimension"
                : "launch it with --cluster X,Y,Z");
    } else if (is_given(required) &&
               (shape.x != required.x || shape.y != required.y || shape.z != required.z)) {
        finding =
            REJECT("the launch has clusters of " XYZ_FORMAT ", and the kernel requires " XYZ_FORMAT,
                   XYZ_ARGUMENTS(shape), XYZ_ARGUMENTS(required));
        finding->hint =
            alloc_string("give the size in only one of the two places, or the same in both.");
    }
    return finding;
}

static struct finding *check_grid(struct xyz grid, struct xyz shape)
{
    if (!shape.x || !shape.y || !shape.z) {
        struct finding *const finding =
            REJECT("the cluster " XYZ_FORMAT " is empty", XYZ_ARGUMENTS(shape));
        finding->hint = alloc_string("set all three dimensions, to 1 if they are not needed.");
        return finding;
    }
    if (!is_given(xyz_remainder(grid, shape)))
        return NULL;
    struct finding *const finding =
        REJECT("the grid " XYZ_FORMAT " is not a whole number of clusters of " XYZ_FORMAT,
               XYZ_ARGUMENTS(grid), XYZ_ARGUMENTS(shape));
    finding->hint = alloc_format(
        "the grid counts blocks. Round it up to (%" PRIu64 ",%" PRIu64 ",%" PRIu64
        "), and let the spare blocks skip the work but not the barriers.",
        round_up(grid.x, shape.x), round_up(grid.y, shape.y), round_up(grid.z, shape.z));
    return finding;
}

static struct finding *check_size(const struct launch_config *config, uint64_t blocks)
{
    const uint32_t bound = config->kernel->info->max_cluster_blocks;
    struct finding *finding = NULL;
    if (bound && blocks > bound) {
        finding =
            REJECT("a cluster has %" PRIu64 " blocks, and the kernel's __launch_bounds__ allows %u",
                   blocks, bound);
        finding->hint = alloc_string("use smaller clusters, or raise the third bound.");
    } else if (blocks > MAX_CLUSTER_BLOCKS) {
        finding = REJECT("a cluster has %" PRIu64 " blocks, and no GPU allows more than %d", blocks,
                         MAX_CLUSTER_BLOCKS);
        finding->hint =
            alloc_string("use smaller clusters. Their size counts blocks, not threads.");
    } else if (blocks > PORTABLE_CLUSTER_BLOCKS && !config->allows_large_clusters) {
        finding = REJECT("a cluster has %" PRIu64 " blocks, and only %d are portable", blocks,
                         PORTABLE_CLUSTER_BLOCKS);
        finding->hint = alloc_format("opt in before the launch: cudaFuncSetAttribute(%s, "
                                     "cudaFuncAttributeNonPortableClusterSizeAllowed, 1).",
                                     config->kernel->info->name);
    }
    return finding;
}

struct finding *cluster_shape_check(const struct launch_config *config,
                                    const struct capability *capability)
{
    const struct feature *const lacked = capability_lacks(capability, FEATURE_CLUSTERS);
    if (lacked && cluster_shape_is_explicit(config)) {
        struct finding *const finding =
            REJECT("capability %s has no %s", capability->name, lacked->name);
        finding->hint = alloc_format("they need capability %u.%u or later.", lacked->first / 10,
                                     lacked->first % 10);
        return finding;
    }
    const struct xyz shape = cluster_shape_of(config);
    return check_request(config) ?: check_grid(config->grid, shape) ?: check_size(config, xyz_volume(shape));
}

unsigned cluster_shape_residents(const struct device_options *options,
                                 const struct launch_config *config)
{
    const unsigned occupancy =
        capability_occupancy(options->capability, (unsigned)xyz_volume(config->block),
                             config->shared_bytes + config->kernel->static_shared_bytes);
    const unsigned each =
        occupancy < MOST_BLOCKS_PER_MULTIPROCESSOR ? occupancy : MOST_BLOCKS_PER_MULTIPROCESSOR;
    const unsigned clusters =
        device_multiprocessors(options) * each / (unsigned)xyz_volume(cluster_shape_of(config));
    /* --multiprocessors may ask for fewer than one cluster needs. */
    return each && !clusters ? 1 : clusters;
}
