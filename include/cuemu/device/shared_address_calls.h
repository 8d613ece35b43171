/* shared_address_calls.h - the 32-bit addresses that PTX has for shared memory.
 *
 *     more tag: 4 bits | block's rank in its cluster: 4 | tag: 5 | clear: 1 | offset: 18
 *
 * The offset and the rank are a GPU's, so alignment tests and swizzles work, and a generic address
 * ends in the same offset. The tag says which static variable is meant, which keeps its bounds
 * exact. Dynamic shared memory has tag 0. Converting never fails: what is no shared address becomes
 * one that is reported when it is used.
 */
#ifndef CUEMU_DEVICE_SHARED_ADDRESS_CALLS_H
#define CUEMU_DEVICE_SHARED_ADDRESS_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Within one thread, each depends on its argument alone. */
CUEMU_EXPORT __attribute__((const)) uint32_t cuemu_rt_short_address(uint64_t generic);
CUEMU_EXPORT __attribute__((const)) void *cuemu_rt_shared_pointer(uint32_t address);

#ifdef __cplusplus
}
#endif

#endif
