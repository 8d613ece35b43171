/* control.h - what translated PTX calls for branches, calls and ends. */
#ifndef CUEMU_PTX_CONTROL_H
#define CUEMU_PTX_CONTROL_H

#include "base.h"

/* The functions that a GPU's driver supplies. */
CUEMU_FORMULA(uint32_t, cuemu_ptx_call_vprintf, (uint64_t format, uint64_t packed),
              (uint32_t)cuemu_rt_vprintf(cuemu_rt_here(), format, packed))
CUEMU_FORMULA(uint64_t, cuemu_ptx_call_malloc, (uint64_t size), (uintptr_t)malloc(size))

CUEMU_INLINE void cuemu_ptx_call_free(uint64_t address)
{
    free((void *)address);
}

CUEMU_INLINE void cuemu_ptx_call_assertfail(uint64_t condition, uint64_t file, uint32_t line,
                                            uint64_t function, uint64_t character_size)
{
    (void)file, (void)line, (void)function, (void)character_size;
    cuemu_rt_assert_failed_at(cuemu_rt_here(), condition);
}

/* For .reqntid. */
#define CUEMU_PTX_REQUIRE_BLOCK(x_size, y_size, z_size)                                            \
    if (blockDim.x != (x_size) || blockDim.y != (y_size) || blockDim.z != (z_size)) {              \
        cuemu_rt_misuse(cuemu_rt_here(), "launch-config",                                          \
                        "the block is not the one that the kernel's .reqntid demands",             \
                        "launch it with blocks of " #x_size " x " #y_size " x " #z_size            \
                        " threads.");                                                              \
        return;                                                                                    \
    }

#endif
