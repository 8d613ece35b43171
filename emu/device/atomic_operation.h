/* atomic_operation.h - what each atomic makes of the value in memory. */
#ifndef CUEMU_DEVICE_ATOMIC_OPERATION_H
#define CUEMU_DEVICE_ATOMIC_OPERATION_H

#include <cuemu/abi.h>
#include <stdbool.h>

struct operation {
    enum cuemu_atomic atomic;
    enum cuemu_type type;
    enum cuemu_scope scope;
    enum cuemu_order order;
    unsigned size;
    bool is_shared;
};

/* Takes a CUEMU_ATOMIC_FORM apart. */
struct operation atomic_operation_of(unsigned form);

static inline uint64_t atomic_mask(const struct operation *operation)
{
    return UINT64_MAX >> (64 - 8 * operation->size);
}

/* The operands must be within the mask, as the result is. */
uint64_t atomic_apply(const struct operation *operation, uint64_t old, uint64_t value,
                      uint64_t expected);

uint64_t atomic_read(const void *host, unsigned size);

/* False if the operation has system scope, and a host thread has changed the value meanwhile. */
bool atomic_replace(void *host, const struct operation *operation, uint64_t old, uint64_t value);

/* All of an atomic that is no compare-and-swap. */
void atomic_update_global(void *host, unsigned form, uint64_t value);
void atomic_update_shared(void *host, unsigned form, uint64_t value);

#endif
