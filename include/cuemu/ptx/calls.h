/* calls.h - the emulator's functions that only translated PTX calls. */
#ifndef CUEMU_PTX_CALLS_H
#define CUEMU_PTX_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The running thread's value of a register that outlives its asm statement. It starts as 0. */
CUEMU_EXPORT uint64_t cuemu_rt_kept(uint32_t key);
CUEMU_EXPORT void cuemu_rt_keep(uint32_t key, uint64_t value);

CUEMU_EXPORT uint64_t cuemu_rt_launch_number(void);
CUEMU_EXPORT unsigned cuemu_rt_multiprocessor_warps(void);
CUEMU_EXPORT unsigned cuemu_rt_shared_size(int is_rounded); /* static and dynamic */

/* These take device addresses. The arguments are packed, each aligned to its size. */
CUEMU_EXPORT int cuemu_rt_vprintf(const struct cuemu_site *site, uint64_t format, uint64_t packed);
CUEMU_EXPORT __attribute__((noreturn)) void cuemu_rt_assert_failed_at(const struct cuemu_site *site,
                                                                      uint64_t condition);

#ifdef __cplusplus
}
#endif

#endif
