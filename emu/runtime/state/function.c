#include "runtime/state/function.h"

#include "launch/cluster_shape.h"
#include "runtime/state/program.h"
#include "runtime/state/symbol_table.h"

enum { NOMINAL_REGISTERS = 32 };

static unsigned most_threads(const struct function *function)
{
    const unsigned bound = function->kernel->info->max_threads;
    return bound && bound < program_capability()->block_threads
               ? bound
               : program_capability()->block_threads;
}

static uint64_t left_after_static(const struct function *function, uint64_t limit)
{
    const uint64_t used = function->kernel->static_shared_bytes;
    return limit > used ? limit - used : 0;
}

static uint64_t most_dynamic_shared(const struct function *function)
{
    if (function->dynamic_shared_limit >= 0)
        return (uint64_t)function->dynamic_shared_limit;
    return left_after_static(function, program_capability()->shared_bytes);
}

static size_t constant_bytes(const struct cuemu_unit *unit)
{
    size_t bytes = 0;
    for (size_t i = 0; i < unit->variable_count; i++)
        if (unit->variables[i].storage == CUEMU_STORAGE_CONSTANT)
            bytes += unit->variables[i].size;
    return bytes;
}

cudaError_t function_get_attributes(struct cudaFuncAttributes *attributes, const void *stub)
{
    const struct function *const function = symbol_table_function(stub);
    if (!function)
        return symbol_table_function_error(stub);
    const struct xyz fixed = cluster_shape_of_kernel(function->kernel);
    const struct xyz cluster = fixed.x ? fixed : function->required_cluster;
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = function->kernel->static_shared_bytes,
        .constSizeBytes = constant_bytes(function->kernel->unit),
        .maxThreadsPerBlock = (int)most_threads(function),
        .numRegs = NOMINAL_REGISTERS,
        .ptxVersion = (int)function->kernel->unit->arch / 10,
        .binaryVersion = (int)program_capability()->number,
        .maxDynamicSharedSizeBytes = (int)most_dynamic_shared(function),
        .preferredShmemCarveout = function->carveout,
        .clusterDimMustBeSet = function->kernel->info->cluster[0] != 0,
        .requiredClusterWidth = (int)cluster.x,
        .requiredClusterHeight = (int)cluster.y,
        .requiredClusterDepth = (int)cluster.z,
        .clusterSchedulingPolicyPreference = function->cluster_policy,
        .nonPortableClusterSizeAllowed = function->allows_large_clusters,
    };
    return cudaSuccess;
}

/* What __cluster_dims__ has fixed may only be said again. */
static cudaError_t require(uint32_t *dimension, uint32_t fixed, int value)
{
    if (value < 0 || (fixed && fixed != (uint32_t)value))
        return cudaErrorInvalidValue;
    *dimension = fixed ? 0 : (uint32_t)value;
    return cudaSuccess;
}

static cudaError_t set_cluster_attribute(struct function *function,
                                         enum cudaFuncAttribute attribute, int value)
{
    const struct xyz fixed = cluster_shape_of_kernel(function->kernel);
    switch (attribute) {
    case cudaFuncAttributeRequiredClusterWidth:
        return require(&function->required_cluster.x, fixed.x, value);
    case cudaFuncAttributeRequiredClusterHeight:
        return require(&function->required_cluster.y, fixed.y, value);
    case cudaFuncAttributeRequiredClusterDepth:
        return require(&function->required_cluster.z, fixed.z, value);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
        function->allows_large_clusters = value;
        return cudaSuccess;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
        if ((unsigned)value > cudaClusterSchedulingPolicyLoadBalancing)
            return cudaErrorInvalidValue;
        function->cluster_policy = value;
        return cudaSuccess;
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t function_set_attribute(const void *stub, enum cudaFuncAttribute attribute, int value)
{
    struct function *const function = symbol_table_function(stub);
    if (!function)
        return symbol_table_function_error(stub);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
        (uint64_t)value <= left_after_static(function, program_capability()->shared_opt_in_bytes))
        function->dynamic_shared_limit = value;
    else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
             value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared)
        function->carveout = value;
    else
        return set_cluster_attribute(function, attribute, value);
    return cudaSuccess;
}

cudaError_t function_check(const void *stub)
{
    return symbol_table_function(stub) ? cudaSuccess : symbol_table_function_error(stub);
}

static int resident_blocks(const struct function *function, int block_size, uint64_t shared_bytes)
{
    /* As on a GPU, __launch_bounds__ is not considered. */
    if ((unsigned)block_size > program_capability()->block_threads ||
        shared_bytes > most_dynamic_shared(function))
        return 0;
    return (int)capability_occupancy(program_capability(), (unsigned)block_size,
                                     function->kernel->static_shared_bytes + shared_bytes);
}

cudaError_t function_occupancy(int *blocks, const void *stub, int block_size, size_t shared_bytes)
{
    return function_check(stub) ?: VALID(block_size > 0)
        ?: GIVE(blocks, resident_blocks(symbol_table_function(stub), block_size, shared_bytes));
}

cudaError_t function_room_for_shared(size_t *shared_bytes, const struct function *function,
                                     int blocks, int block_size)
{
    if (blocks <= 0 || block_size <= 0 || resident_blocks(function, block_size, 0) < blocks)
        return cudaErrorInvalidValue;
    /* As on a GPU, this leaves no room for what the system reserves in each block. */
    const uint64_t share = left_after_static(
        function, program_capability()->multiprocessor_shared_bytes / (unsigned)blocks);
    return GIVE(shared_bytes,
                share < most_dynamic_shared(function) ? share : most_dynamic_shared(function));
}

cudaError_t function_get_parameter(const struct cuemu_kernel *kernel, size_t index, size_t *offset,
                                   size_t *size)
{
    if (index >= kernel->parameter_count)
        return cudaErrorInvalidValue;
    size_t start = 0, end = 0;
    for (size_t i = 0; i <= index; i++) {
        const size_t alignment = kernel->parameters[i].alignment;
        start = (end + alignment - 1) / alignment * alignment;
        end = start + kernel->parameters[i].size;
    }
    if (size)
        *size = end - start;
    return GIVE(offset, start);
}
