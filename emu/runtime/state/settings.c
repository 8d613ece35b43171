#include "runtime/state/settings.h"

#include "base/alloc.h"
#include "base/round.h"
#include "runtime/state/allocation.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/program.h"

enum {
    MIB = 1024 * 1024,
    DEFAULT_HEAP_BYTES = 8 * MIB,
    LARGEST_FETCH_BYTES = 128,
    STACK_ALIGNMENT = 16
};

#define DEFAULT_SETTINGS                                                                           \
    {                                                                                              \
        .limits = {[cudaLimitStackSize] = 1024,                                                    \
                   [cudaLimitPrintfFifoSize] = MIB,                                                \
                   [cudaLimitMallocHeapSize] = DEFAULT_HEAP_BYTES,                                 \
                   [cudaLimitDevRuntimeSyncDepth] = 2,                                             \
                   [cudaLimitDevRuntimePendingLaunchCount] = 2048,                                 \
                   [cudaLimitMaxL2FetchGranularity] = 64},                                         \
        .banks = cudaSharedMemBankSizeFourByte                                                     \
    }

static struct settings settings = DEFAULT_SETTINGS;

const struct settings *settings_get(void)
{
    return &settings;
}

void settings_reset(void)
{
    settings = (struct settings)DEFAULT_SETTINGS;
    program_device()->heap_limit_bytes = DEFAULT_HEAP_BYTES;
}

cudaError_t settings_check_limit(enum cudaLimit limit)
{
    if (limit == cudaLimitDevRuntimeSyncDepth && program_capability()->number >= 90)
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
    if (limit == cudaLimitPrintfFifoSize && printf_buffer_was_used())
        return refuse_late("printf");
    if (limit == cudaLimitMaxL2FetchGranularity)
        return VALID(value <= LARGEST_FETCH_BYTES);
    return VALID(limit != cudaLimitStackSize || value <= program_capability()->local_bytes);
}

cudaError_t settings_set_limit(enum cudaLimit limit, size_t value)
{
    const cudaError_t status = check_value(limit, value);
    if (status != cudaSuccess)
        return status;
    if (limit == cudaLimitStackSize)
        value = round_up(value, STACK_ALIGNMENT);
    if (limit == cudaLimitMallocHeapSize)
        program_device()->heap_limit_bytes = value;
    settings.limits[limit] = value;
    return cudaSuccess;
}

cudaError_t settings_set_flags(unsigned flags)
{
    const unsigned schedule = flags & cudaDeviceScheduleMask;
    if (flags > cudaDeviceMask || (schedule & (schedule - 1)))
        return cudaErrorInvalidValue;
    settings.flags = flags;
    return cudaSuccess;
}

cudaError_t settings_set_cache(enum cudaFuncCache config)
{
    if ((unsigned)config > cudaFuncCachePreferEqual)
        return cudaErrorInvalidValue;
    settings.cache = config;
    return cudaSuccess;
}

/* Only capability 3 has banks of another width. */
cudaError_t settings_set_banks(enum cudaSharedMemConfig config)
{
    if (program_capability()->number / 10 == 3 &&
        (unsigned)config <= cudaSharedMemBankSizeEightByte)
        settings.banks = config ? config : cudaSharedMemBankSizeFourByte;
    return VALID((unsigned)config <= cudaSharedMemBankSizeEightByte);
}
