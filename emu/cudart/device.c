/* device.c - choosing, configuring, waiting for and resetting the one device. */
#include "base/alloc.h"
#include "runtime/state/allocation.h"
#include "runtime/state/handle.h"
#include "runtime/state/life.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/symbol_table.h"
#include "runtime/texture/binding.h"
#include "runtime/work/capture.h"
#include "runtime/work/stream.h"

enum {
    MIB = 1024 * 1024,
    DEFAULT_HEAP_BYTES = 8 * MIB,
    LARGEST_FETCH_BYTES = 128,
    STACK_ALIGNMENT = 16
};

/* Only the heap's limit binds: the rest are kept so that a program reads back what it set. */
#define DEFAULT_SETTINGS                                                                           \
    {                                                                                              \
        .limits = {1024, MIB, DEFAULT_HEAP_BYTES, 2, 2048, 64, 0},                                 \
        .banks = cudaSharedMemBankSizeFourByte                                                     \
    }

static struct settings {
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
    unsigned flags;
    enum cudaFuncCache cache;
    enum cudaSharedMemConfig banks;
} settings = DEFAULT_SETTINGS;

static cudaError_t check_limit(enum cudaLimit limit)
{
    if (limit == cudaLimitDevRuntimeSyncDepth && life_capability()->number >= 90)
        return cudaErrorUnsupportedLimit;
    return VALID((unsigned)limit < COUNT_OF(settings.limits));
}

static cudaError_t refuse_late(const char *function)
{
    return call_misuse(cudaErrorInvalidValue, "set the limit before the first such launch",
                       "comes after a kernel has used %s", function);
}

static cudaError_t check_value(enum cudaLimit limit, size_t value)
{
    if (limit == cudaLimitMallocHeapSize && allocation_heap_was_used())
        return refuse_late("malloc");
    if (limit == cudaLimitPrintfFifoSize && output_was_used())
        return refuse_late("printf");
    if (limit == cudaLimitMaxL2FetchGranularity)
        return VALID(value <= LARGEST_FETCH_BYTES);
    return VALID(limit != cudaLimitStackSize || value <= life_capability()->local_bytes);
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value)
{
    if (limit == cudaLimitStackSize)
        value = (value + STACK_ALIGNMENT - 1) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    if (limit == cudaLimitMallocHeapSize)
        life_device()->heap_limit_bytes = value;
    settings.limits[limit] = value;
    return cudaSuccess;
}

static cudaError_t set_flags(unsigned flags)
{
    const unsigned schedule = flags & cudaDeviceScheduleMask;
    if (flags > cudaDeviceMask || (schedule & (schedule - 1)))
        return cudaErrorInvalidValue;
    settings.flags = flags;
    return cudaSuccess;
}

static cudaError_t set_cache(enum cudaFuncCache config)
{
    return VALID((unsigned)config <= cudaFuncCachePreferEqual) ?: GIVE(&settings.cache, config);
}

/* Only capability 3 has banks of another width. */
static cudaError_t set_banks(enum cudaSharedMemConfig config)
{
    if (life_capability()->number / 10 == 3 && (unsigned)config <= cudaSharedMemBankSizeEightByte)
        settings.banks = config ? config : cudaSharedMemBankSizeFourByte;
    return VALID((unsigned)config <= cudaSharedMemBankSizeEightByte);
}

static cudaError_t check_devices(const int *devices, int count)
{
    cudaError_t status = VALID(count == 0 || (count > 0 && devices));
    for (int i = 0; i < count && status == cudaSuccess; i++)
        status = call_check_device(devices[i]);
    return status;
}

static cudaError_t synchronize(void)
{
    return capture_check_none() ?: call_synchronize();
}

static cudaError_t reset(void)
{
    call_synchronize();
    allocation_report_leaks(call_name());
    capture_abandon_all();
    reference_forget_all();
    handle_destroy_all();
    allocation_release_all();
    memory_reset_variables(life_device()->memory);
    registry_reset();
    output_reset();
    call_forget_fault();
    settings = (struct settings)DEFAULT_SETTINGS;
    return set_limit(cudaLimitMallocHeapSize, DEFAULT_HEAP_BYTES);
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
                   ?: flags & cudaInitDeviceFlagsAreValid ? set_flags(device_flags)
                                                          : cudaSuccess);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *properties)
{
    return API_QUERY(NEED(properties) ?: GIVE(device, 0));
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return API_QUERY(set_flags(flags));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    return API_QUERY(GIVE(flags, settings.flags | cudaDeviceMapHost));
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
    return API(reset());
}

cudaError_t cudaThreadExit(void)
{
    return API(reset());
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    return API(check_limit(limit) ?: capture_check_unsafe() ?: check_value(limit, value)
        ?: set_limit(limit, value));
}

cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value)
{
    return API(check_limit(limit) ?: capture_check_unsafe() ?: check_value(limit, value)
        ?: set_limit(limit, value));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    return API(check_limit(limit) ?: GIVE(value, settings.limits[limit]));
}

cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit)
{
    return API(check_limit(limit) ?: GIVE(value, settings.limits[limit]));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config)
{
    return API(set_cache(config));
}

cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config)
{
    return API(set_cache(config));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config)
{
    return API(GIVE(config, settings.cache));
}

cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *config)
{
    return API(GIVE(config, settings.cache));
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    return API(set_banks(config));
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config)
{
    return API(GIVE(config, settings.banks));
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
