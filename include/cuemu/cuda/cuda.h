/* cuda.h - the driver API. Most programs include it and use only the runtime.
 *
 * Device queries, plain memory and tensor maps are here. The rest is refused by name.
 */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include "cuda_runtime_api.h"

#include <stdlib.h>
#include <string.h>

#define CUDA_VERSION CUDART_VERSION
#define CUDAAPI
#define CUDA_CB

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUuuid_st CUuuid;

/* These have the numbers of the runtime's errors. */
typedef enum cudaError_enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_DEINITIALIZED = 4,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_INVALID_DEVICE = 101,
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_INVALID_HANDLE = 400,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_ILLEGAL_ADDRESS = 700,
    CUDA_ERROR_LAUNCH_TIMEOUT = 702,
    CUDA_ERROR_ASSERT = 710,
    CUDA_ERROR_ILLEGAL_INSTRUCTION = 715,
    CUDA_ERROR_MISALIGNED_ADDRESS = 716,
    CUDA_ERROR_LAUNCH_FAILED = 719,
    CUDA_ERROR_NOT_SUPPORTED = 801,
    CUDA_ERROR_UNKNOWN = 999
} CUresult;

typedef enum CUdevice_attribute_enum {
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = cudaDevAttrMaxThreadsPerBlock,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = cudaDevAttrMaxBlockDimX,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = cudaDevAttrMaxBlockDimY,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = cudaDevAttrMaxBlockDimZ,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = cudaDevAttrMaxGridDimX,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = cudaDevAttrMaxGridDimY,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = cudaDevAttrMaxGridDimZ,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = cudaDevAttrMaxSharedMemoryPerBlock,
    CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = cudaDevAttrTotalConstantMemory,
    CU_DEVICE_ATTRIBUTE_WARP_SIZE = cudaDevAttrWarpSize,
    CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = cudaDevAttrMaxRegistersPerBlock,
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE = cudaDevAttrClockRate,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = cudaDevAttrMultiProcessorCount,
    CU_DEVICE_ATTRIBUTE_INTEGRATED = cudaDevAttrIntegrated,
    CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = cudaDevAttrCanMapHostMemory,
    CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = cudaDevAttrComputeMode,
    CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = cudaDevAttrMemoryClockRate,
    CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = cudaDevAttrGlobalMemoryBusWidth,
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = cudaDevAttrL2CacheSize,
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = cudaDevAttrMaxThreadsPerMultiProcessor,
    CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = cudaDevAttrUnifiedAddressing,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = cudaDevAttrComputeCapabilityMajor,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = cudaDevAttrComputeCapabilityMinor,
    CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = cudaDevAttrManagedMemory,
    CU_DEVICE_ATTRIBUTE_MAX = cudaDevAttrMax
} CUdevice_attribute;

#include <cuemu/runtime/tensor_maps.h>

#define CUEMU_DRIVER CUEMU_INLINE CUresult

CUEMU_DRIVER cuInit(unsigned flags)
{
    int count;
    return flags == 0 ? (CUresult)cudaGetDeviceCount(&count) : CUDA_ERROR_INVALID_VALUE;
}

CUEMU_DRIVER cuDriverGetVersion(int *version)
{
    return (CUresult)cudaDriverGetVersion(version);
}

CUEMU_DRIVER cuDeviceGetCount(int *count)
{
    return (CUresult)cudaGetDeviceCount(count);
}

CUEMU_DRIVER cuDeviceGet(CUdevice *device, int ordinal)
{
    return ordinal == 0 ? (CUresult)cudaGetDevice(device) : CUDA_ERROR_INVALID_DEVICE;
}

CUEMU_DRIVER cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    return (CUresult)cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device);
}

CUEMU_DRIVER cuDeviceGetName(char *name, int room, CUdevice device)
{
    struct cudaDeviceProp properties;
    cudaError_t status = cudaGetDeviceProperties(&properties, device);
    if (status != cudaSuccess)
        return (CUresult)status;
    if (!name || room <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    name[0] = '\0';
    strncat(name, properties.name, (size_t)room - 1);
    return CUDA_SUCCESS;
}

CUEMU_DRIVER cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    return device == 0 ? (CUresult)cudaMemGetInfo(NULL, bytes) : CUDA_ERROR_INVALID_DEVICE;
}

CUEMU_DRIVER cuMemGetInfo(size_t *available, size_t *total)
{
    return (CUresult)cudaMemGetInfo(available, total);
}

CUEMU_DRIVER cuCtxSynchronize(void)
{
    return (CUresult)cudaDeviceSynchronize();
}

CUEMU_DRIVER cuGetErrorString(CUresult error, const char **string)
{
    *string = cudaGetErrorString((cudaError_t)error);
    return CUDA_SUCCESS;
}

CUEMU_DRIVER cuMemAlloc(CUdeviceptr *pointer, size_t size)
{
    void *made = NULL;
    cudaError_t status = size == 0 ? cudaErrorInvalidValue : cudaMalloc(&made, size);
    *pointer = (uintptr_t)made;
    return (CUresult)status;
}

CUEMU_DRIVER cuMemFree(CUdeviceptr pointer)
{
    return (CUresult)cudaFree((void *)(uintptr_t)pointer);
}

CUEMU_DRIVER cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size)
{
    return (CUresult)cudaMemcpy((void *)(uintptr_t)to, from, size, cudaMemcpyHostToDevice);
}

CUEMU_DRIVER cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size)
{
    return (CUresult)cudaMemcpy(to, (void *)(uintptr_t)from, size, cudaMemcpyDeviceToHost);
}

CUEMU_DRIVER cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return (CUresult)cudaMemcpy((void *)(uintptr_t)to, (void *)(uintptr_t)from, size,
                                cudaMemcpyDeviceToDevice);
}

CUEMU_DRIVER cuMemsetD8(CUdeviceptr to, unsigned char value, size_t size)
{
    return (CUresult)cudaMemset((void *)(uintptr_t)to, value, size);
}

#undef CUEMU_DRIVER

#ifndef __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
#endif

CUEMU_REFUSE(CUresult, cuGetErrorName, "the driver API's error names");
CUEMU_REFUSE(CUresult, cuCtxCreate, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuCtxDestroy, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuCtxGetCurrent, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuCtxSetCurrent, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuCtxPushCurrent, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuCtxPopCurrent, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuDevicePrimaryCtxRetain, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuDevicePrimaryCtxRelease, "the driver API's contexts");
CUEMU_REFUSE(CUresult, cuModuleLoad, "loading PTX or cubin files");
CUEMU_REFUSE(CUresult, cuModuleLoadData, "loading PTX or cubin files");
CUEMU_REFUSE(CUresult, cuModuleLoadDataEx, "loading PTX or cubin files");
CUEMU_REFUSE(CUresult, cuModuleUnload, "loading PTX or cubin files");
CUEMU_REFUSE(CUresult, cuModuleGetFunction, "loading PTX or cubin files");
CUEMU_REFUSE(CUresult, cuModuleGetGlobal, "loading PTX or cubin files");
CUEMU_REFUSE(CUresult, cuLinkCreate, "loading PTX or cubin files");
CUEMU_REFUSE(CUresult, cuLaunchKernel, "launches through the driver API");
CUEMU_REFUSE(CUresult, cuStreamCreate, "the driver API's streams and events");
CUEMU_REFUSE(CUresult, cuEventCreate, "the driver API's streams and events");
CUEMU_REFUSE(CUresult, cuMemCreate, "virtual memory management");
CUEMU_REFUSE(CUresult, cuMemAddressReserve, "virtual memory management");
CUEMU_REFUSE(CUresult, cuMemMap, "virtual memory management");

#ifndef __cplusplus
#pragma GCC diagnostic pop
#endif

#endif
