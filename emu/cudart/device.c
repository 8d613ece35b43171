/* device.c - choosing, asking about, configuring, waiting for and resetting the one device. */
#include "runtime/state/printf_buffer.h"
#include "runtime/state/properties.h"
#include "runtime/state/settings.h"
#include "runtime/texture/array.h"
#include "runtime/work/capture.h"
#include "runtime/work/reset.h"
#include "runtime/work/stream.h"

#include <cuemu/cuda/cuPrintf.cuh>
#include <stdio.h>
#include <string.h>

static cudaError_t check_devices(const int *devices, int count)
{
    cudaError_t status = VALID(count == 0 || (count > 0 && devices));
    for (int i = 0; i < count && status == cudaSuccess; i++)
        status = call_check_device(devices[i]);
    return status;
}

static cudaError_t synchronize(void)
{
    return capture_check_none() ?: queue_synchronize();
}

static cudaError_t priority_range(int *least, int *greatest)
{
    if (least)
        *least = STREAM_LEAST_PRIORITY;
    if (greatest)
        *greatest = STREAM_GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return API_QUERY(GIVE(count, 1));
}

cudaError_t cudaGetDevice(int *device)
{
    return API_QUERY(GIVE(device, 0));
}

cudaError_t cudaSetDevice(int device)
{
    return API_QUERY(call_check_device(device));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is CUDA's */
cudaError_t cudaSetValidDevices(int *devices, int count)
{
    return API_QUERY(check_devices(devices, count));
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    return API(call_check_device(device)
                   ?: flags & cudaInitDeviceFlagsAreValid ? settings_set_flags(device_flags)
                                                          : cudaSuccess);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *properties)
{
    return API_QUERY(NEED(properties) ?: GIVE(device, 0));
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return API_QUERY(settings_set_flags(flags));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    return API_QUERY(GIVE(flags, settings_get()->flags | cudaDeviceMapHost));
}

cudaError_t cudaDeviceSynchronize(void)
{
    return API(synchronize());
}

cudaError_t cudaThreadSynchronize(void)
{
    return API(synchronize());
}

cudaError_t cudaDeviceReset(void)
{
    return API(reset_device());
}

cudaError_t cudaThreadExit(void)
{
    return API(reset_device());
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    return API(settings_check_limit(limit) ?: capture_check_unsafe()
        ?: settings_set_limit(limit, value));
}

cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value)
{
    return API(settings_check_limit(limit) ?: capture_check_unsafe()
        ?: settings_set_limit(limit, value));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    return API(settings_check_limit(limit) ?: GIVE(value, settings_get()->limits[limit]));
}

cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit)
{
    return API(settings_check_limit(limit) ?: GIVE(value, settings_get()->limits[limit]));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config)
{
    return API(settings_set_cache(config));
}

cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config)
{
    return API(settings_set_cache(config));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config)
{
    return API(GIVE(config, settings_get()->cache));
}

cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *config)
{
    return API(GIVE(config, settings_get()->cache));
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    return API(settings_set_banks(config));
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config)
{
    return API(GIVE(config, settings_get()->banks));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    return API(priority_range(least, greatest));
}

/* A device is not its own peer, and there is no other. */
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    return API_QUERY(call_check_device(device) ?: call_check_device(peer) ?: GIVE(can, 0));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is CUDA's */
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device,
                                      int peer)
{
    (void)attribute, (void)device, (void)peer;
    return API_QUERY(NEED(value) ?: cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    return API(VALID(flags == 0) ?: call_check_device(peer) ?: cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return API(call_check_device(peer) ?: cudaErrorPeerAccessNotEnabled);
}

/* There is no cache to reset, and these are all that a GPU does when no profiler is attached. */
cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return API(cudaSuccess);
}

cudaError_t cudaProfilerStart(void)
{
    return API(cudaSuccess);
}

cudaError_t cudaProfilerStop(void)
{
    return API(cudaSuccess);
}

static cudaError_t bus_id(char *id, int room)
{
    return VALID(room > 0 && snprintf(id, (size_t)room, "0000:00:00.0") < room);
}

/* An id is hexadecimal numbers, and the device's are all 0. */
static cudaError_t find_bus_id(int *device, const char *id)
{
    if (!strchr(id, ':') || id[strspn(id, "0123456789abcdefABCDEF:.")])
        return cudaErrorInvalidValue;
    return id[strspn(id, "0:.")] ? cudaErrorInvalidDevice : GIVE(device, 0);
}

/* The versions are known without a device. */
static cudaError_t give_version(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    return API_QUERY(call_check_device(device) ?: GIVE(properties, properties_get()));
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    return API_QUERY(call_check_device(device) ?: properties_attribute(value, attribute));
}

cudaError_t cudaDeviceGetPCIBusId(char *id, int room, int device)
{
    return API_QUERY(call_check_device(device) ?: NEED(id) ?: bus_id(id, room));
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *id)
{
    return API_QUERY(NEED(id) ?: find_bus_id(device, id));
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
                                                 const struct cudaChannelFormatDesc *format,
                                                 int device)
{
    struct image image;
    return API_QUERY(call_check_device(device) ?: texture_array_set_format(&image, format)
        ?: GIVE(width, LONGEST_LINEAR_TEXTURE));
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return version ? give_version(version) : API_QUERY(NEED(version));
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return version ? give_version(version) : API_QUERY(NEED(version));
}

cudaError_t cudaPrintfInit(size_t bytes)
{
    return API(printf_buffer_start_ring(bytes));
}

cudaError_t cudaPrintfDisplay(void *file, int show_thread)
{
    return API(queue_synchronize() ?: printf_buffer_show_ring(file ? file : stdout, show_thread));
}

void cudaPrintfEnd(void)
{
    (void)API_QUERY(printf_buffer_end_ring());
}
