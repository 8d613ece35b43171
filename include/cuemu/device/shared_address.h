/* shared_address.h - converting between generic pointers and the addresses within a space. */
#ifndef CUEMU_DEVICE_SHARED_ADDRESS_H
#define CUEMU_DEVICE_SHARED_ADDRESS_H

#include "common.h"
#include "shared_address_calls.h"

/* Either may be in the block's own shared memory, or in that of another block of its cluster. */
CUEMU_FORMULA(uint32_t, cuemu_short_address, (const void *p), cuemu_rt_short_address((uintptr_t)p))
CUEMU_FORMULA(void *, cuemu_shared_pointer, (uint32_t address), cuemu_rt_shared_pointer(address))

CUEMU_FORMULA(size_t, __cvta_generic_to_shared, (const void *p), cuemu_short_address(p))
CUEMU_FORMULA(void *, __cvta_shared_to_generic, (size_t address),
              cuemu_shared_pointer((uint32_t)address))

/* Libraries declare this one themselves, with C linkage, so it cannot be static. */
#ifdef __cplusplus
extern "C" __attribute__((gnu_inline)) CUEMU_MEMBER uint32_t __nvvm_get_smem_pointer(void *p)
{
    return cuemu_short_address(p);
}
#else
CUEMU_FORMULA(uint32_t, __nvvm_get_smem_pointer, (void *p), cuemu_short_address(p))
#endif

/* An address in any other space is its generic one, and needs all 64 bits. */
#define CUEMU_SAME_ADDRESSES(space)                                                                \
    CUEMU_FORMULA(size_t, __cvta_generic_to_##space, (const void *p), (size_t)p)                   \
    CUEMU_FORMULA(void *, __cvta_##space##_to_generic, (size_t address), (void *)address)

CUEMU_SAME_ADDRESSES(global)
CUEMU_SAME_ADDRESSES(constant)
CUEMU_SAME_ADDRESSES(local)
CUEMU_SAME_ADDRESSES(grid_constant)

#endif
