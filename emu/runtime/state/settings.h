/* settings.h - the limits, flags and preferences that a program sets on the device. */
#ifndef CUEMU_RUNTIME_STATE_SETTINGS_H
#define CUEMU_RUNTIME_STATE_SETTINGS_H

#include "runtime/state/call.h"

/* Only the heap's limit binds: the rest are kept so that a program reads back what it set. */
struct settings {
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
    unsigned flags;
    enum cudaFuncCache cache;
    enum cudaSharedMemConfig banks;
};

const struct settings *settings_get(void);
void settings_reset(void);

/* Whether the device has such a limit. Ask before setting or reading one. */
cudaError_t settings_check_limit(enum cudaLimit limit);

cudaError_t settings_set_limit(enum cudaLimit limit, size_t value);
cudaError_t settings_set_flags(unsigned flags);
cudaError_t settings_set_cache(enum cudaFuncCache config);
cudaError_t settings_set_banks(enum cudaSharedMemConfig config);

#endif
