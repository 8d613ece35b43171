/* refused.h - runtime functions that cuemu lacks. A call of one fails to compile, by name. */
#ifndef CUEMU_RUNTIME_REFUSED_H
#define CUEMU_RUNTIME_REFUSED_H

#include <cuemu/runtime/types.h>

#ifdef __cplusplus
#define CUEMU_ANY_ARGUMENTS ...
#else
#define CUEMU_ANY_ARGUMENTS
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif

#define CUEMU_REFUSE(result, name, feature)                                                        \
    result name(CUEMU_ANY_ARGUMENTS) __attribute__((error("cuemu does not support " feature)))
#define CUEMU_LACKS(name, feature) CUEMU_REFUSE(cudaError_t, name, feature)

typedef struct cudaIpcMemHandle_st {
    char reserved[64];
} cudaIpcMemHandle_t;
typedef struct cudaIpcEventHandle_st {
    char reserved[64];
} cudaIpcEventHandle_t;
typedef struct cudaGraphicsResource *cudaGraphicsResource_t;
#define cudaIpcMemLazyEnablePeerAccess 1

CUEMU_LACKS(cudaIpcGetMemHandle, "sharing memory between processes");
CUEMU_LACKS(cudaIpcOpenMemHandle, "sharing memory between processes");
CUEMU_LACKS(cudaIpcCloseMemHandle, "sharing memory between processes");
CUEMU_LACKS(cudaIpcGetEventHandle, "sharing events between processes");
CUEMU_LACKS(cudaIpcOpenEventHandle, "sharing events between processes");
CUEMU_LACKS(cudaMemPoolExportPointer, "sharing memory between processes");
CUEMU_LACKS(cudaMemPoolImportPointer, "sharing memory between processes");
CUEMU_LACKS(cudaMemPoolExportToShareableHandle, "sharing memory between processes");
CUEMU_LACKS(cudaMemPoolImportFromShareableHandle, "sharing memory between processes");
CUEMU_LACKS(cudaMemPoolSetAccess, "sharing memory pools between devices");
CUEMU_LACKS(cudaMemRangeGetAttribute, "querying advice on managed memory");
CUEMU_LACKS(cudaMemcpy3DPeer, "3-D copies between devices");
CUEMU_LACKS(cudaMemcpyBatchAsync, "batched copies");
CUEMU_LACKS(cudaMallocMipmappedArray, "mipmapped arrays");
CUEMU_LACKS(cudaGetMipmappedArrayLevel, "mipmapped arrays");
CUEMU_LACKS(cudaFreeMipmappedArray, "mipmapped arrays");
CUEMU_LACKS(cudaBindSurfaceToArray, "surface references; use a surface object");
CUEMU_LACKS(cudaGraphicsMapResources, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsUnmapResources, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsUnregisterResource, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsResourceGetMappedPointer, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsSubResourceGetMappedArray, "graphics interoperation");
CUEMU_LACKS(cudaImportExternalMemory, "external memory");
CUEMU_LACKS(cudaImportExternalSemaphore, "external semaphores");
CUEMU_LACKS(cudaLaunchCooperativeKernelMultiDevice, "launches on several devices");
CUEMU_LACKS(cudaOccupancyMaxActiveClusters, "thread block clusters");
CUEMU_LACKS(cudaOccupancyMaxPotentialClusterSize, "thread block clusters");
CUEMU_LACKS(cudaGraphAddNode, "generic and conditional graph nodes");
CUEMU_LACKS(cudaGraphConditionalHandleCreate, "conditional graph nodes");
CUEMU_LACKS(cudaGraphAddMemAllocNode, "graph memory nodes");
CUEMU_LACKS(cudaGraphAddMemFreeNode, "graph memory nodes");
CUEMU_LACKS(cudaGraphDestroyNode, "removing graph nodes");
CUEMU_LACKS(cudaGraphRemoveDependencies, "removing graph edges");
CUEMU_LACKS(cudaGraphDebugDotPrint, "drawing graphs");
CUEMU_LACKS(cudaStreamBeginCaptureToGraph, "capturing into an existing graph");
CUEMU_LACKS(cudaStreamUpdateCaptureDependencies, "editing a capture in progress");
CUEMU_LACKS(cudaUserObjectCreate, "graph user objects");
CUEMU_LACKS(cudaLibraryLoadData, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryLoadFromFile, "loading PTX or cubin files");
CUEMU_LACKS(cudaGetDriverEntryPoint, "looking up driver functions");
CUEMU_LACKS(cudaConfigureCall, "cudaConfigureCall and cudaLaunch; use cudaLaunchKernel");

#ifndef __cplusplus
#pragma GCC diagnostic pop
#endif

#endif
