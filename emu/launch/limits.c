#include "launch/limits.h"

#include "base/alloc.h"
#include "launch/cluster_shape.h"

#include <inttypes.h>

#define REJECT(...)                                                                                \
    finding_new(FINDING_LAUNCH_CONFIG, SEVERITY_ERROR, (struct place){0}, __VA_ARGS__)

static struct finding *with_hint(struct finding *finding, char *hint)
{
    finding->hint = hint;
    return finding;
}

static struct finding *check_shape(const char *what, struct xyz shape, struct xyz most,
                                   const struct capability *capability)
{
    if (!shape.x || !shape.y || !shape.z)
        return with_hint(REJECT("the %s " XYZ_FORMAT " is empty", what, XYZ_ARGUMENTS(shape)),
                         alloc_string("every dimension must be at least 1. If the size comes from "
                                      "a count that can be 0, skip the launch then."));
    const uint32_t sizes[] = {shape.x, shape.y, shape.z};
    const uint32_t limits[] = {most.x, most.y, most.z};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] > limits[i])
            return with_hint(
                REJECT("the %s's %c dimension is %u, and capability %s allows %u", what, "xyz"[i],
                       sizes[i], capability -> name, limits[i]),
                alloc_format("a %s's dimensions end at " XYZ_FORMAT
                             ". Move the work to another dimension, or loop inside the kernel.",
                             what, XYZ_ARGUMENTS(most)));
    return NULL;
}

static struct finding *check_threads(const struct launch_config *config,
                                     const struct capability *capability)
{
    const struct xyz block = config->block;
    const uint64_t threads = xyz_volume(block);
    if (threads > capability->block_threads) {
        const bool swapped = xyz_volume(config->grid) <= capability->block_threads &&
                             xyz_volume(config->grid) % WARP_SIZE == 0;
        return with_hint(
            REJECT("a block of " XYZ_FORMAT " has %" PRIu64 " threads, and capability %s allows %u",
                   XYZ_ARGUMENTS(block), threads, capability->name, capability->block_threads),
            alloc_format("use smaller blocks and more of them.%s",
                         swapped ? " Or are the grid and the block swapped?" : ""));
    }
    const uint32_t bound = config->kernel->info->max_threads;
    if (bound && threads > bound)
        return with_hint(REJECT("the block has %" PRIu64
                                " threads, and the kernel's __launch_bounds__ allows %u",
                                threads, bound),
                         alloc_string("use smaller blocks, or raise the bound."));
    return NULL;
}

static char *shared_hint(const struct launch_config *config, const struct capability *capability)
{
    const uint64_t statics = config->kernel->static_shared_bytes;
    if (statics > capability->shared_bytes)
        return alloc_format("static shared memory ends at %u bytes. More must be dynamic.",
                            capability->shared_bytes);
    if (config->shared_bytes > capability->shared_opt_in_bytes - statics)
        return alloc_format("no block can have more than %u bytes there. Use smaller tiles.",
                            capability->shared_opt_in_bytes);
    return alloc_format("opt in before the launch: cudaFuncSetAttribute(%s, "
                        "cudaFuncAttributeMaxDynamicSharedMemorySize, %" PRIu64 ").",
                        config->kernel->info->name, config->shared_bytes);
}

static struct finding *check_shared(const struct launch_config *config,
                                    const struct capability *capability)
{
    const uint64_t statics = config->kernel->static_shared_bytes;
    uint64_t limit = config->shared_opt_in_bytes ? statics + config->shared_opt_in_bytes
                                                 : capability->shared_bytes;
    if (limit > capability->shared_opt_in_bytes)
        limit = capability->shared_opt_in_bytes;
    if (statics > capability->shared_bytes)
        limit = capability->shared_bytes;
    if (statics <= limit && config->shared_bytes <= limit - statics)
        return NULL;
    return with_hint(REJECT("the block needs %" PRIu64 " bytes of dynamic and %" PRIu64
                            " of static shared memory, and its limit on capability %s is %" PRIu64,
                            config->shared_bytes, statics, capability->name, limit),
                     shared_hint(config, capability));
}

uint64_t limits_constant_bytes(const struct cuemu_unit *unit)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < unit->variable_count; i++)
        if (unit->variables[i].storage == CUEMU_STORAGE_CONSTANT)
            total += unit->variables[i].size;
    return total;
}

static struct finding *check_kernel(const struct launch_config *config,
                                    const struct capability *capability)
{
    const struct kernel *const kernel = config->kernel;
    if (kernel->parameter_bytes > capability->parameter_bytes)
        return with_hint(
            REJECT("the kernel's parameters take %" PRIu64 " bytes, and capability %s allows %u",
                   kernel->parameter_bytes, capability->name, capability->parameter_bytes),
            alloc_string("pass large values by a pointer to device memory."));
    if (limits_constant_bytes(kernel->unit) > CONSTANT_BYTES)
        return with_hint(REJECT("the file's __constant__ variables take %" PRIu64
                                " bytes, and a GPU has %d",
                                limits_constant_bytes(kernel->unit), CONSTANT_BYTES),
                         alloc_string("make the largest of them __device__."));
    const struct feature *lacked = NULL;
    if (kernel->info->traits & CUEMU_TRAIT_DOUBLE)
        lacked = capability_lacks(capability, FEATURE_DOUBLE);
    if (!lacked && config->cooperative)
        lacked = capability_lacks(capability, FEATURE_COOPERATIVE);
    if (lacked)
        return with_hint(REJECT("capability %s has no %s", capability->name, lacked->name),
                         alloc_format("it needs capability %u.%u or later.", lacked->first / 10,
                                      lacked->first % 10));
    return NULL;
}

static unsigned occupancy_of(const struct launch_config *config,
                             const struct capability *capability)
{
    return capability_occupancy(capability, (unsigned)xyz_volume(config->block),
                                config->shared_bytes + config->kernel->static_shared_bytes);
}

unsigned limits_resident_blocks(const struct device_options *options,
                                const struct launch_config *config)
{
    if (cluster_shape_is_explicit(config))
        return cluster_shape_residents(options, config) *
               (unsigned)xyz_volume(cluster_shape_of(config));
    return device_multiprocessors(options) * occupancy_of(config, options->capability);
}

static struct finding *check_cooperation(const struct launch_config *config,
                                         const struct device_options *options)
{
    if (!config->cooperative)
        return NULL;
    const unsigned most = limits_resident_blocks(options, config);
    if (xyz_volume(config->grid) <= most)
        return NULL;
    return with_hint(REJECT("a cooperative launch has %" PRIu64
                            " blocks, and this device holds %u of them at once",
                            xyz_volume(config->grid), most),
                     alloc_format("size the grid by cudaOccupancyMaxActiveBlocksPerMultiprocessor, "
                                  "which is %u here, times the number of multiprocessors, which is "
                                  "%u. --multiprocessors sets another number.",
                                  occupancy_of(config, options->capability),
                                  device_multiprocessors(options)));
}

enum launch_status limits_check(struct device *device, const struct launch_config *config)
{
    const struct capability *const capability = device->options.capability;
    enum launch_status status = LAUNCH_REJECTED;
    struct finding *finding = check_shape("grid", config->grid, capability->grid, capability);
    if (!finding)
        finding = check_threads(config, capability);
    if (!finding)
        finding = check_shape("block", config->block, capability->block, capability);
    if (!finding)
        finding = check_shared(config, capability);
    if (!finding)
        finding = check_kernel(config, capability);
    if (!finding)
        finding = cluster_shape_check(config, capability);
    if (!finding) {
        finding = check_cooperation(config, &device->options);
        status = LAUNCH_TOO_LARGE_TO_COOPERATE;
    }
    if (!finding)
        return LAUNCH_OK;
    finding->place = config->place.file ? config->place : module_kernel_place(config->kernel);
    finding->kernel = intern(config->kernel->info->name);
    finding->launch = device->launch_count;
    finding->hardware = alloc_string(
        "a GPU runs nothing, and says so only to a program that asks for the last error.");
    finding_list_add(&device->findings, finding);
    return status;
}
