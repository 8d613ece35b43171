/* refused.h - runtime functions that cuemu lacks. A call of one fails to compile, by name. */
#ifndef CUEMU_RUNTIME_REFUSED_H
#define CUEMU_RUNTIME_REFUSED_H

#include <cuemu/runtime/types.h>

#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define CUEMU_ANY_ARGUMENTS ...
#else
#define CUEMU_ANY_ARGUMENTS
#endif

#ifndef __cplusplus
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
CUEMU_LACKS(cudaMemPoolGetAccess, "sharing memory pools between devices");
CUEMU_LACKS(cudaMemRangeGetAttribute, "querying advice on managed memory");
CUEMU_LACKS(cudaMemRangeGetAttributes, "querying advice on managed memory");
CUEMU_LACKS(cudaMemcpyBatchAsync, "batched copies");
CUEMU_LACKS(cudaMemcpy3DBatchAsync, "batched copies");
CUEMU_LACKS(cudaMallocMipmappedArray, "mipmapped arrays");
CUEMU_LACKS(cudaGetMipmappedArrayLevel, "mipmapped arrays");
CUEMU_LACKS(cudaFreeMipmappedArray, "mipmapped arrays");
CUEMU_LACKS(cudaMipmappedArrayGetMemoryRequirements, "mipmapped arrays");
CUEMU_LACKS(cudaMipmappedArrayGetSparseProperties, "mipmapped arrays");
CUEMU_LACKS(cudaBindSurfaceToArray, "surface references; use a surface object");
CUEMU_LACKS(cudaGraphicsMapResources, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsUnmapResources, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsUnregisterResource, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsResourceGetMappedPointer, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsSubResourceGetMappedArray, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsResourceGetMappedMipmappedArray, "graphics interoperation");
CUEMU_LACKS(cudaGraphicsResourceSetMapFlags, "graphics interoperation");
CUEMU_LACKS(cudaImportExternalMemory, "external memory");
CUEMU_LACKS(cudaDestroyExternalMemory, "external memory");
CUEMU_LACKS(cudaExternalMemoryGetMappedBuffer, "external memory");
CUEMU_LACKS(cudaExternalMemoryGetMappedMipmappedArray, "external memory");
CUEMU_LACKS(cudaDeviceFlushGPUDirectRDMAWrites, "external memory");
CUEMU_LACKS(cudaImportExternalSemaphore, "external semaphores");
CUEMU_LACKS(cudaDestroyExternalSemaphore, "external semaphores");
CUEMU_LACKS(cudaSignalExternalSemaphoresAsync, "external semaphores");
CUEMU_LACKS(cudaWaitExternalSemaphoresAsync, "external semaphores");
CUEMU_LACKS(cudaDeviceGetNvSciSyncAttributes, "external semaphores");
CUEMU_LACKS(cudaGraphAddExternalSemaphoresSignalNode, "external semaphores");
CUEMU_LACKS(cudaGraphAddExternalSemaphoresWaitNode, "external semaphores");
CUEMU_LACKS(cudaLaunchCooperativeKernelMultiDevice, "launches on several devices");
CUEMU_LACKS(cudaGraphAddNode, "generic and conditional graph nodes");
CUEMU_LACKS(cudaGraphNodeSetParams, "generic and conditional graph nodes");
CUEMU_LACKS(cudaGraphExecNodeSetParams, "generic and conditional graph nodes");
CUEMU_LACKS(cudaGraphConditionalHandleCreate, "conditional graph nodes");
CUEMU_LACKS(cudaGraphDebugDotPrint, "drawing graphs");
CUEMU_LACKS(cudaStreamBeginCaptureToGraph, "capturing into an existing graph");
CUEMU_LACKS(cudaStreamUpdateCaptureDependencies, "editing a capture in progress");
CUEMU_LACKS(cudaUserObjectCreate, "graph user objects");
CUEMU_LACKS(cudaGraphReleaseUserObject, "graph user objects");
CUEMU_LACKS(cudaGraphRetainUserObject, "graph user objects");
CUEMU_LACKS(cudaUserObjectRelease, "graph user objects");
CUEMU_LACKS(cudaUserObjectRetain, "graph user objects");
CUEMU_LACKS(cudaLibraryLoadData, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryLoadFromFile, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryEnumerateKernels, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryGetGlobal, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryGetKernel, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryGetKernelCount, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryGetManaged, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryGetUnifiedFunction, "loading PTX or cubin files");
CUEMU_LACKS(cudaLibraryUnload, "loading PTX or cubin files");
CUEMU_LACKS(cudaGetExportTable, "looking up driver functions");
CUEMU_LACKS(cudaArrayGetMemoryRequirements, "sparse and planar arrays");
CUEMU_LACKS(cudaArrayGetPlane, "sparse and planar arrays");
CUEMU_LACKS(cudaArrayGetSparseProperties, "sparse and planar arrays");
CUEMU_LACKS(cudaDeviceGetGraphMemAttribute, "querying graph memory");
CUEMU_LACKS(cudaDeviceSetGraphMemAttribute, "querying graph memory");
CUEMU_LACKS(cudaDeviceGraphMemTrim, "querying graph memory");
CUEMU_LACKS(cudaGraphMemAllocNodeGetParams, "querying graph memory");
CUEMU_LACKS(cudaGraphMemFreeNodeGetParams, "querying graph memory");
CUEMU_LACKS(cudaDeviceGetHostAtomicCapabilities, "querying atomic capabilities");
CUEMU_LACKS(cudaDeviceGetP2PAtomicCapabilities, "querying atomic capabilities");
CUEMU_LACKS(cudaDeviceRegisterAsyncNotification, "device notifications");
CUEMU_LACKS(cudaDeviceUnregisterAsyncNotification, "device notifications");
CUEMU_LACKS(cudaGetFuncBySymbol, "driver handles of kernels");
CUEMU_LACKS(cudaGetKernel, "driver handles of kernels");
CUEMU_LACKS(cudaKernelSetAttributeForDevice, "driver handles of kernels");
CUEMU_LACKS(cudaGetTextureObjectResourceViewDesc, "resource views");
CUEMU_LACKS(cudaLogsCurrent, "the driver's log");
CUEMU_LACKS(cudaLogsDumpToFile, "the driver's log");
CUEMU_LACKS(cudaLogsDumpToMemory, "the driver's log");
CUEMU_LACKS(cudaLogsRegisterCallback, "the driver's log");
CUEMU_LACKS(cudaLogsUnregisterCallback, "the driver's log");
CUEMU_LACKS(cudaMemDiscardAndPrefetchBatchAsync, "batched prefetching");
CUEMU_LACKS(cudaMemDiscardBatchAsync, "batched prefetching");
CUEMU_LACKS(cudaMemPrefetchBatchAsync, "batched prefetching");
CUEMU_LACKS(cudaMemGetDefaultMemPool, "pools chosen by location");
CUEMU_LACKS(cudaMemGetMemPool, "pools chosen by location");
CUEMU_LACKS(cudaMemSetMemPool, "pools chosen by location");
CUEMU_LACKS(cudaConfigureCall, "cudaConfigureCall and cudaLaunch; use cudaLaunchKernel");

#ifndef __cplusplus
#pragma GCC diagnostic pop
#endif

#endif
