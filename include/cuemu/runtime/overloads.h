/* overloads.h - the C++ forms of the runtime's functions, which take typed pointers, kernels and
 * variables. Each is inlined, so that a finding has the line of the user's call. */
#ifndef CUEMU_RUNTIME_OVERLOADS_H
#define CUEMU_RUNTIME_OVERLOADS_H

#define CUEMU_OVERLOAD static inline __attribute__((always_inline, artificial)) cudaError_t

extern "C++" {

/* ---- Memory ---- */

template <class T> CUEMU_OVERLOAD cudaMalloc(T **pointer, size_t size)
{
    return cudaMalloc((void **)(void *)pointer, size);
}

template <class T>
CUEMU_OVERLOAD cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{
    return cudaMallocPitch((void **)(void *)pointer, pitch, width, height);
}

template <class T>
CUEMU_OVERLOAD cudaMallocManaged(T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal)
{
    return cudaMallocManaged((void **)(void *)pointer, size, flags);
}

template <class T> CUEMU_OVERLOAD cudaHostAlloc(T **pointer, size_t size, unsigned flags)
{
    return cudaHostAlloc((void **)(void *)pointer, size, flags);
}

template <class T> CUEMU_OVERLOAD cudaMallocHost(T **pointer, size_t size)
{
    return cudaMallocHost((void **)(void *)pointer, size);
}

template <class T> CUEMU_OVERLOAD cudaMallocHost(T **pointer, size_t size, unsigned flags)
{
    return cudaHostAlloc((void **)(void *)pointer, size, flags);
}

template <class T>
CUEMU_OVERLOAD cudaHostGetDevicePointer(T **device_pointer, void *pointer, unsigned flags)
{
    return cudaHostGetDevicePointer((void **)(void *)device_pointer, pointer, flags);
}

template <class T> CUEMU_OVERLOAD cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream)
{
    return cudaMallocAsync((void **)(void *)pointer, size, stream);
}

template <class T>
CUEMU_OVERLOAD cudaMallocAsync(T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream)
{
    return cudaMallocFromPoolAsync((void **)(void *)pointer, size, pool, stream);
}

template <class T>
CUEMU_OVERLOAD cudaMallocFromPoolAsync(T **pointer, size_t size, cudaMemPool_t pool,
                                       cudaStream_t stream)
{
    return cudaMallocFromPoolAsync((void **)(void *)pointer, size, pool, stream);
}

CUEMU_OVERLOAD cudaMemPrefetchAsync(const void *pointer, size_t size, cudaMemLocation location,
                                    unsigned flags, cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync_v2(pointer, size, location, flags, stream);
}

CUEMU_OVERLOAD cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice,
                             cudaMemLocation location)
{
    return cudaMemAdvise_v2(pointer, size, advice, location);
}

/* ---- Symbols. A string literal binds here too, and its address is then read as a name. ---- */

#define CUEMU_SYMBOL(symbol) ((const void *)__builtin_addressof(symbol))

template <class T>
CUEMU_OVERLOAD cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                  cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return cudaMemcpyToSymbol(CUEMU_SYMBOL(symbol), from, size, offset, kind);
}

template <class T>
CUEMU_OVERLOAD
cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size, size_t offset = 0,
                        cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
{
    return cudaMemcpyToSymbolAsync(CUEMU_SYMBOL(symbol), from, size, offset, kind, stream);
}

template <class T>
CUEMU_OVERLOAD cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return cudaMemcpyFromSymbol(to, CUEMU_SYMBOL(symbol), size, offset, kind);
}

template <class T>
CUEMU_OVERLOAD cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size, size_t offset = 0,
                                         cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                         cudaStream_t stream = 0)
{
    return cudaMemcpyFromSymbolAsync(to, CUEMU_SYMBOL(symbol), size, offset, kind, stream);
}

template <class T> CUEMU_OVERLOAD cudaGetSymbolAddress(void **pointer, const T &symbol)
{
    return cudaGetSymbolAddress(pointer, CUEMU_SYMBOL(symbol));
}

template <class T> CUEMU_OVERLOAD cudaGetSymbolSize(size_t *size, const T &symbol)
{
    return cudaGetSymbolSize(size, CUEMU_SYMBOL(symbol));
}

template <class T>
CUEMU_OVERLOAD cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                              const cudaGraphNode_t *after, size_t count,
                                              const T &symbol, const void *from, size_t size,
                                              size_t offset, cudaMemcpyKind kind)
{
    return cudaGraphAddMemcpyNodeToSymbol(node, graph, after, count, CUEMU_SYMBOL(symbol), from,
                                          size, offset, kind);
}

template <class T>
CUEMU_OVERLOAD cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                const cudaGraphNode_t *after, size_t count,
                                                void *to, const T &symbol, size_t size,
                                                size_t offset, cudaMemcpyKind kind)
{
    return cudaGraphAddMemcpyNodeFromSymbol(node, graph, after, count, to, CUEMU_SYMBOL(symbol),
                                            size, offset, kind);
}

template <class T>
CUEMU_OVERLOAD cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T &symbol,
                                                    const void *from, size_t size, size_t offset,
                                                    cudaMemcpyKind kind)
{
    return cudaGraphMemcpyNodeSetParamsToSymbol(node, CUEMU_SYMBOL(symbol), from, size, offset,
                                                kind);
}

template <class T>
CUEMU_OVERLOAD cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *to,
                                                      const T &symbol, size_t size, size_t offset,
                                                      cudaMemcpyKind kind)
{
    return cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, CUEMU_SYMBOL(symbol), size, offset,
                                                  kind);
}

template <class T>
CUEMU_OVERLOAD cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                        cudaGraphNode_t node, const T &symbol,
                                                        const void *from, size_t size,
                                                        size_t offset, cudaMemcpyKind kind)
{
    return cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, CUEMU_SYMBOL(symbol), from,
                                                    size, offset, kind);
}

template <class T>
CUEMU_OVERLOAD cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                          cudaGraphNode_t node, void *to,
                                                          const T &symbol, size_t size,
                                                          size_t offset, cudaMemcpyKind kind)
{
    return cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, CUEMU_SYMBOL(symbol),
                                                      size, offset, kind);
}

/* ---- Kernels ---- */

template <class T> CUEMU_OVERLOAD cudaFuncGetName(const char **name, T *function)
{
    return cudaFuncGetName(name, (const void *)function);
}

template <class T>
CUEMU_OVERLOAD cudaLaunchKernel(T *function, dim3 grid, dim3 block, void **args,
                                size_t shared_bytes = 0, cudaStream_t stream = 0)
{
    return cudaLaunchKernel((const void *)function, grid, block, args, shared_bytes, stream);
}

template <class T>
CUEMU_OVERLOAD cudaLaunchCooperativeKernel(T *function, dim3 grid, dim3 block, void **args,
                                           size_t shared_bytes = 0, cudaStream_t stream = 0)
{
    return cudaLaunchCooperativeKernel((const void *)function, grid, block, args, shared_bytes,
                                       stream);
}

template <class... Parameters>
CUEMU_OVERLOAD cuemu_launch_converted(const cudaLaunchConfig_t *config, const void *function,
                                      Parameters... values)
{
    void *args[] = {(void *)__builtin_addressof(values)..., nullptr};
    return cudaLaunchKernelExC(config, function, args);
}

template <class... Parameters, class... Arguments>
CUEMU_OVERLOAD cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*function)(Parameters...),
                                  Arguments &&...values)
{
    return cuemu_launch_converted<Parameters...>(config, (const void *)function,
                                                 static_cast<Arguments &&>(values)...);
}

template <class T> CUEMU_OVERLOAD cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *function)
{
    return cudaFuncGetAttributes(attributes, (const void *)function);
}

template <class T>
CUEMU_OVERLOAD cudaFuncSetAttribute(T *function, cudaFuncAttribute attribute, int value)
{
    return cudaFuncSetAttribute((const void *)function, attribute, value);
}

template <class T> CUEMU_OVERLOAD cudaFuncSetCacheConfig(T *function, cudaFuncCache config)
{
    return cudaFuncSetCacheConfig((const void *)function, config);
}

template <class T>
CUEMU_OVERLOAD cudaFuncSetSharedMemConfig(T *function, cudaSharedMemConfig config)
{
    return cudaFuncSetSharedMemConfig((const void *)function, config);
}

/* ---- Occupancy ---- */

template <class T>
CUEMU_OVERLOAD cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T function,
                                                             int block_size, size_t shared_bytes)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)function, block_size,
                                                         shared_bytes);
}

template <class T>
CUEMU_OVERLOAD
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T function, int block_size,
                                                       size_t shared_bytes, unsigned flags)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)function,
                                                                  block_size, shared_bytes, flags);
}

template <class T>
CUEMU_OVERLOAD cudaOccupancyMaxPotentialClusterSize(int *size, T *function,
                                                    const cudaLaunchConfig_t *config)
{
    return cudaOccupancyMaxPotentialClusterSize(size, (const void *)function, config);
}

template <class T>
CUEMU_OVERLOAD cudaOccupancyMaxActiveClusters(int *count, T *function,
                                              const cudaLaunchConfig_t *config)
{
    return cudaOccupancyMaxActiveClusters(count, (const void *)function, config);
}

template <class T>
CUEMU_OVERLOAD cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, T function,
                                                         int blocks, int block_size)
{
    return cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void *)function, blocks,
                                                     block_size);
}

/* The largest block size that keeps the most threads resident, and the grid that fills the device
 * with such blocks. */
template <class Sizer, class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid_size, int *block_size, T function,
                                               Sizer shared_bytes_for, int limit = 0)
{
    if (!grid_size || !block_size || limit < 0)
        return cudaErrorInvalidValue;
    cudaFuncAttributes attributes;
    int multiprocessors = 0;
    cudaError_t status = cudaFuncGetAttributes(&attributes, (const void *)function);
    if (status != cudaSuccess)
        return status;
    status = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    if (limit == 0 || limit > attributes.maxThreadsPerBlock)
        limit = attributes.maxThreadsPerBlock;
    int best_blocks = 0, best_size = 0;
    for (int size = limit; size > 0 && status == cudaSuccess; size = (size - 1) / 32 * 32) {
        int blocks = 0;
        status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)function,
                                                               size, shared_bytes_for(size));
        if (blocks * size > best_blocks * best_size) {
            best_blocks = blocks;
            best_size = size;
        }
    }
    *grid_size = best_blocks * multiprocessors;
    *block_size = best_size;
    return status;
}

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
                                                             T function, size_t shared_bytes = 0,
                                                             int limit = 0)
{
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        grid_size, block_size, function, [shared_bytes](int) { return shared_bytes; }, limit);
}

/* The only flag is about caching, which changes no occupancy here. */
template <class T>
CUEMU_OVERLOAD cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                           T function, size_t shared_bytes = 0,
                                                           int limit = 0, unsigned flags = 0)
{
    if (flags > cudaOccupancyDisableCachingOverride)
        return cudaErrorInvalidValue;
    return cudaOccupancyMaxPotentialBlockSize(grid_size, block_size, function, shared_bytes, limit);
}

template <class Sizer, class T>
CUEMU_OVERLOAD
cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid_size, int *block_size, T function,
                                                        Sizer shared_bytes_for, int limit = 0,
                                                        unsigned flags = 0)
{
    if (flags > cudaOccupancyDisableCachingOverride)
        return cudaErrorInvalidValue;
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid_size, block_size, function,
                                                          shared_bytes_for, limit);
}

/* ---- Events and graphs, with the parameter lists of other CUDA versions ---- */

CUEMU_OVERLOAD cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return cudaEventCreateWithFlags(event, flags);
}

CUEMU_OVERLOAD cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                    cudaGraphNode_t *error_node, char *log, size_t log_size)
{
    if (error_node)
        *error_node = nullptr;
    if (log && log_size > 0)
        log[0] = '\0';
    return cudaGraphInstantiate(executable, graph, 0);
}

CUEMU_OVERLOAD cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                   cudaGraphNode_t *error_node, cudaGraphExecUpdateResult *result)
{
    cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, nullptr, nullptr};
    cudaError_t status = cudaGraphExecUpdate(executable, graph, &info);
    if (error_node)
        *error_node = info.errorNode;
    if (result)
        *result = info.result;
    return status;
}

CUEMU_OVERLOAD cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count)
{
    return cudaGraphAddDependencies_v2(graph, from, to, edges, count);
}

CUEMU_OVERLOAD cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                           const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

CUEMU_OVERLOAD cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                           const cudaGraphNode_t *to,
                                           const cudaGraphEdgeData *edges, size_t count)
{
    return cudaGraphRemoveDependencies_v2(graph, from, to, edges, count);
}

CUEMU_OVERLOAD cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                 size_t *count)
{
    return cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}

CUEMU_OVERLOAD cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                 cudaGraphEdgeData *edges, size_t *count)
{
    return cudaGraphGetEdges_v2(graph, from, to, edges, count);
}

CUEMU_OVERLOAD cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                            size_t *count)
{
    return cudaGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

CUEMU_OVERLOAD cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                            cudaGraphEdgeData *edges, size_t *count)
{
    return cudaGraphNodeGetDependencies_v2(node, nodes, edges, count);
}

CUEMU_OVERLOAD cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                              size_t *count)
{
    return cudaGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

CUEMU_OVERLOAD cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                              cudaGraphEdgeData *edges, size_t *count)
{
    return cudaGraphNodeGetDependentNodes_v2(node, nodes, edges, count);
}

CUEMU_OVERLOAD cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                        unsigned long long *id, cudaGraph_t *graph,
                                        const cudaGraphNode_t **tail = nullptr,
                                        size_t *count = nullptr)
{
    return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, tail, nullptr, count);
}

CUEMU_OVERLOAD cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                           unsigned long long *id, cudaGraph_t *graph,
                                           const cudaGraphNode_t **tail = nullptr,
                                           size_t *count = nullptr)
{
    return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, tail, nullptr, count);
}

CUEMU_OVERLOAD cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                        unsigned long long *id, cudaGraph_t *graph,
                                        const cudaGraphNode_t **tail,
                                        const cudaGraphEdgeData **edges, size_t *count)
{
    return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, tail, edges, count);
}
}

#endif
