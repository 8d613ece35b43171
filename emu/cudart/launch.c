/* launch.c - launching kernels, and their attributes and occupancy. */
#include "runtime/state/function.h"
#include "runtime/state/program.h"
#include "runtime/work/kernel_launch.h"

#include <stdlib.h>

static struct launch_request request_of(const cudaLaunchConfig_t *config)
{
    return (struct launch_request){.grid = config->gridDim,
                                   .block = config->blockDim,
                                   .shared_bytes = config->dynamicSmemBytes,
                                   .stream = config->stream,
                                   .attributes = config->attrs,
                                   .attribute_count = config->attrs ? config->numAttrs : 0};
}

static cudaError_t launch_configured(const cudaLaunchConfig_t *config, const void *stub,
                                     void **args)
{
    const struct launch_request request = request_of(config);
    return kernel_launch_submit(stub, args, &request);
}

static cudaError_t measure_clusters(struct cluster_room *room, const void *stub,
                                    const cudaLaunchConfig_t *config)
{
    const struct launch_request request = request_of(config);
    return kernel_launch_cluster_room(room, stub, &request);
}

void cuemu_rt_push_launch(const char *file, int line, dim3 grid, dim3 block, size_t shared_bytes,
                          cudaStream_t stream)
{
    kernel_launch_push(&(struct launch_request){.grid = grid,
                                                .block = block,
                                                .shared_bytes = shared_bytes,
                                                .stream = stream,
                                                .file = file,
                                                .line = line,
                                                .caller = __builtin_return_address(0)});
}

static cudaError_t launch_pushed(const void *stub, void **args,
                                 const struct launch_request *request)
{
    if (!request)
        return call_misuse(cudaErrorMissingConfiguration,
                           "write kernel<<<grid, block>>>(arguments)", "has no configuration");
    return kernel_launch_submit(stub, args, request);
}

void cuemu_rt_launch_stub(const void *stub, void **args)
{
    /* The stub is no frame of the user's: the launch is where it was pushed. */
    struct launch_request *const request = kernel_launch_pop();
    const void *const caller = request ? request->caller : __builtin_return_address(0);
    call_leave(call_enter("a launch", caller) ?: launch_pushed(stub, args, request), true);
    free(request);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
                             size_t shared_bytes, cudaStream_t stream)
{
    return API(kernel_launch_submit(
        function, args,
        &(struct launch_request){
            .grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream}));
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **args,
                                        size_t shared_bytes, cudaStream_t stream)
{
    return API(kernel_launch_submit(function, args,
                                    &(struct launch_request){.grid = grid,
                                                             .block = block,
                                                             .shared_bytes = shared_bytes,
                                                             .stream = stream,
                                                             .cooperative = true}));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function, void **args)
{
    return API(NEED(config) ?: launch_configured(config, function, args));
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function)
{
    return API(NEED(attributes) ?: function_get_attributes(attributes, function));
}

cudaError_t cudaFuncGetName(const char **name, const void *function)
{
    return API(function_check(function)
                   ?: GIVE(name, symbol_table_function(function)->kernel->info->symbol));
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size)
{
    return API(function_check(function)
                   ?: function_get_parameter(symbol_table_function(function)->kernel->info, index,
                                             offset, size));
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value)
{
    return API(function_set_attribute(function, attribute, value));
}

/* This and the next are preferences, which a GPU too is free to ignore. */
cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache config)
{
    return API(function_check(function) ?: VALID((unsigned)config <= cudaFuncCachePreferEqual));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig config)
{
    return API(function_check(function)
                   ?: VALID((unsigned)config <= cudaSharedMemBankSizeEightByte));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int block_size, size_t shared_bytes)
{
    return API(function_occupancy(blocks, function, block_size, shared_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *function, int block_size, size_t shared_bytes, unsigned flags)
{
    return API(VALID(flags <= cudaOccupancyDisableCachingOverride)
                   ?: function_occupancy(blocks, function, block_size, shared_bytes));
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *function,
                                                      int blocks, int block_size)
{
    return API(function_check(function)
                   ?: function_room_for_shared(shared_bytes, symbol_table_function(function),
                                               blocks, block_size));
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *function,
                                                 const cudaLaunchConfig_t *config)
{
    struct cluster_room room;
    return API(NEED(config) ?: measure_clusters(&room, function, config) ?: GIVE(size, room.size));
}

cudaError_t cudaOccupancyMaxActiveClusters(int *count, const void *function,
                                           const cudaLaunchConfig_t *config)
{
    struct cluster_room room;
    return API(NEED(config) ?: measure_clusters(&room, function, config) ?: GIVE(count, room.count));
}
