#include "runtime/state/properties.h"

#include "runtime/state/allocation.h"
#include "runtime/state/program.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, MIB = 1024 * KIB };

static bool is_visible;

/* The list ends at the first entry that names no device, and there is only device 0. */
static void read_visible_devices(void)
{
    static const char uuid[] = "GPU-6375656d-7500-0000-0000-000000000000"; /* "cuemu" */
    const char *const list = getenv("CUDA_VISIBLE_DEVICES") ?: "0";
    const size_t length = strcspn(list, ",");
    char *end = NULL;
    const bool is_index = strtol(list, &end, 10) == 0 && end != list;
    is_visible = is_index || (length > strlen("GPU-") && strncmp(list, uuid, length) == 0);
}

bool properties_device_is_visible(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_visible_devices);
    return is_visible;
}

static void set_limits(struct cudaDeviceProp *p, const struct capability *capability)
{
    const unsigned number = capability->number;
    p->sharedMemPerBlock = capability->shared_bytes;
    p->sharedMemPerBlockOptin = capability->shared_opt_in_bytes;
    p->sharedMemPerMultiprocessor = capability->multiprocessor_shared_bytes;
    p->reservedSharedMemPerBlock = number >= 80 ? KIB : 0;
    p->regsPerBlock = (number >= 30 ? 64 : number >= 20 ? 32 : number >= 12 ? 16 : 8) * KIB;
    p->regsPerMultiprocessor = p->regsPerBlock;
    p->maxThreadsPerBlock = (int)capability->block_threads;
    p->maxThreadsDim[0] = (int)capability->block.x;
    p->maxThreadsDim[1] = (int)capability->block.y;
    p->maxThreadsDim[2] = (int)capability->block.z;
    p->maxGridSize[0] = (int)capability->grid.x;
    p->maxGridSize[1] = (int)capability->grid.y;
    p->maxGridSize[2] = (int)capability->grid.z;
    p->maxThreadsPerMultiProcessor = (int)capability->multiprocessor_threads;
    p->maxBlocksPerMultiProcessor = (int)capability->multiprocessor_blocks;
}

static void set_features(struct cudaDeviceProp *p, unsigned number)
{
    p->deviceOverlap = p->asyncEngineCount = p->canMapHostMemory = p->hostRegisterSupported =
        number >= 11;
    p->unifiedAddressing = p->concurrentKernels = p->localL1CacheSupported = number >= 20;
    p->managedMemory = number >= 30;
    p->streamPrioritiesSupported = p->globalL1CacheSupported = p->memoryPoolsSupported =
        number >= 35;
    p->concurrentManagedAccess = p->cooperativeLaunch = p->computePreemptionSupported =
        number >= 60;
    p->canUseHostPointerForRegisteredMem = p->hostRegisterReadOnlySupported = number >= 60;
    p->clusterLaunch = number >= 90;
    p->l2CacheSize = number >= 20 ? 4 * MIB : 0;
    p->persistingL2CacheMaxSize = number >= 80 ? 3 * MIB : 0;
    p->accessPolicyMaxWindowSize = number >= 80 ? 128 * MIB : 0;
}

/* The limits of textures are those of capability 9.0 throughout. */
struct cudaDeviceProp properties_get(void)
{
    const struct capability *const capability = program_capability();
    struct cudaDeviceProp properties = {
        .uuid = {"cuemu"},
        .major = (int)capability->number / 10,
        .minor = (int)capability->number % 10,
        .multiProcessorCount = (int)device_multiprocessors(&program_device()->options),
        .warpSize = WARP_SIZE,
        .totalGlobalMem = MAX_DEVICE_BYTES,
        .totalConstMem = CONSTANT_BYTES,
        .memPitch = INT_MAX,
        .textureAlignment = TEXTURE_ALIGNMENT,
        .texturePitchAlignment = TEXTURE_PITCH_ALIGNMENT,
        .surfaceAlignment = TEXTURE_ALIGNMENT,
        .clockRate = CLOCK_KHZ,
        .memoryClockRate = CLOCK_KHZ,
        .memoryBusWidth = 64,
        .singleToDoublePrecisionPerfRatio = 2,
        .maxTexture1D = 131072,
        .maxTexture1DLinear = 1 << 28,
        .maxTexture1DLayered = {32768, 2048},
        .maxTexture2D = {131072, 65536},
        .maxTexture2DLinear = {131072, 65000, 2097120},
        .maxTexture2DGather = {32768, 32768},
        .maxTexture2DLayered = {32768, 32768, 2048},
        .maxTexture3D = {16384, 16384, 16384},
        .maxTextureCubemap = 32768,
        .maxTextureCubemapLayered = {32768, 2046},
        .maxTexture3DAlt = {8192, 8192, 32768},
        .maxSurface1DLayered = {32768, 2048},
        .maxSurface2DLayered = {32768, 32768, 2048},
        .maxSurfaceCubemap = 32768,
        .maxSurfaceCubemapLayered = {32768, 2046},
        .deviceNumaId = -1,
        .maxSurface1D = 32768,
        .maxSurface2D = {131072, 65536},
        .maxSurface3D = {16384, 16384, 16384},
    };
    snprintf(properties.name, sizeof properties.name, "cuemu sm_%u", capability->number);
    set_limits(&properties, capability);
    set_features(&properties, capability->number);
    return properties;
}

cudaError_t properties_attribute(int *value, enum cudaDeviceAttr attribute)
{
    const struct cudaDeviceProp properties = properties_get();
    switch (attribute) {
#define CUEMU_ATTRIBUTE(name, number, member)                                                      \
    case name:                                                                                     \
        return GIVE(value, (int)properties.member);
#include <cuemu/runtime/attributes.h>
#undef CUEMU_ATTRIBUTE
    default:
        return cudaErrorInvalidValue;
    }
}
