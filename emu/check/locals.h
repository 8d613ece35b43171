/* locals.h - finding a local of the running thread from its device address. */
#ifndef CUEMU_CHECK_LOCALS_H
#define CUEMU_CHECK_LOCALS_H

#include "core/state.h"
#include "memory/address.h"

/* Where these bytes are, if all lie in a live local of the running thread; else NULL. */
static inline __attribute__((always_inline)) void *locals_reach(uint64_t address, uint64_t size)
{
    if (!address_is_local(address))
        return NULL;
    const struct local local = address_decode_local(address, here.stack_top, here.thread->number);
    const bool is_inside = local.variable && local.offset >= 0 &&
                           (uint64_t)local.offset + size <= local.variable->size &&
                           local.real > (uintptr_t)__builtin_frame_address(0) &&
                           local.real + local.variable->size <= here.stack_top;
    return is_inside ? address_pointer(local.real + (uint64_t)local.offset) : NULL;
}

#endif
