/* function.c - a kernel's attributes and occupancy.
 *
 * Registers are not modelled, so only threads and shared memory limit how many blocks are resident.
 */
#include "runtime/state/life.h"
#include "runtime/state/symbol_table.h"

enum { NOMINAL_REGISTERS = 32 };

static unsigned most_threads(const struct function *function)
{
    const unsigned bound = function->kernel->info->max_threads;
    return bound && bound < life_capability()->block_threads ? bound
                                                             : life_capability()->block_threads;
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
    return left_after_static(function, life_capability()->shared_bytes);
}

static size_t constant_bytes(const struct cuemu_unit *unit)
{
    size_t bytes = 0;
    for (size_t i = 0; i < unit->variable_count; i++)
        if (unit->variables[i].storage == CUEMU_STORAGE_CONSTANT)
            bytes += unit->variables[i].size;
    return bytes;
}

static cudaError_t get_attributes(struct cudaFuncAttributes *attributes, const void *stub)
{
    const struct function *const function = registry_function(stub);
    if (!function)
        return registry_error(stub);
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = function->kernel->static_shared_bytes,
        .constSizeBytes = constant_bytes(function->kernel->unit),
        .maxThreadsPerBlock = (int)most_threads(function),
        .numRegs = NOMINAL_REGISTERS,
        .ptxVersion = (int)function->kernel->unit->arch / 10,
        .binaryVersion = (int)life_capability()->number,
        .maxDynamicSharedSizeBytes = (int)most_dynamic_shared(function),
        .preferredShmemCarveout = function->carveout,
    };
    return cudaSuccess;
}

static cudaError_t set_attribute(const void *stub, enum cudaFuncAttribute attribute, int value)
{
    struct function *const function = registry_function(stub);
    if (!function)
        return registry_error(stub);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
        (uint64_t)value <= left_after_static(function, life_capability()->shared_opt_in_bytes))
        function->dynamic_shared_limit = value;
    else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
             value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared)
        function->carveout = value;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

static cudaError_t check_function(const void *stub)
{
    return registry_function(stub) ? cudaSuccess : registry_error(stub);
}

static int resident_blocks(const struct function *function, int block_size, uint64_t shared_bytes)
{
    /* As on a GPU, __launch_bounds__ is not considered. */
    if ((unsigned)block_size > life_capability()->block_threads ||
        shared_bytes > most_dynamic_shared(function))
        return 0;
    return (int)capability_occupancy(life_capability(), (unsigned)block_size,
                                     function->kernel->static_shared_bytes + shared_bytes);
}

static cudaError_t occupancy(int *blocks, const void *stub, int block_size, size_t shared_bytes)
{
    return check_function(stub) ?: VALID(block_size > 0)
        ?: GIVE(blocks, resident_blocks(registry_function(stub), block_size, shared_bytes));
}

static cudaError_t room_for_shared(size_t *shared_bytes, const struct function *function,
                                   int blocks, int block_size)
{
    if (blocks <= 0 || block_size <= 0 || resident_blocks(function, block_size, 0) < blocks)
        return cudaErrorInvalidValue;
    /* As on a GPU, this leaves no room for what the system reserves in each block. */
    const uint64_t share = left_after_static(
        function, life_capability()->multiprocessor_shared_bytes / (unsigned)blocks);
    return GIVE(shared_bytes,
                share < most_dynamic_shared(function) ? share : most_dynamic_shared(function));
}

static cudaError_t describe_parameter(const struct cuemu_kernel *kernel, size_t index,
                                      size_t *offset, size_t *size)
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

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function)
{
    return API(NEED(attributes) ?: get_attributes(attributes, function));
}

cudaError_t cudaFuncGetName(const char **name, const void *function)
{
    return API(check_function(function)
                   ?: GIVE(name, registry_function(function)->kernel->info->symbol));
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size)
{
    return API(
        check_function(function)
            ?: describe_parameter(registry_function(function)->kernel->info, index, offset, size));
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value)
{
    return API(set_attribute(function, attribute, value));
}

/* This and the next are preferences, which a GPU too is free to ignore. */
cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache config)
{
    return API(check_function(function) ?: VALID((unsigned)config <= cudaFuncCachePreferEqual));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig config)
{
    return API(check_function(function)
                   ?: VALID((unsigned)config <= cudaSharedMemBankSizeEightByte));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int block_size, size_t shared_bytes)
{
    return API(occupancy(blocks, function, block_size, shared_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *function, int block_size, size_t shared_bytes, unsigned flags)
{
    return API(VALID(flags <= cudaOccupancyDisableCachingOverride)
                   ?: occupancy(blocks, function, block_size, shared_bytes));
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *function,
                                                      int blocks, int block_size)
{
    return API(
        check_function(function)
            ?: room_for_shared(shared_bytes, registry_function(function), blocks, block_size));
}
