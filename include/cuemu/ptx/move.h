/* move.h - what translated PTX calls for moves, and weak loads and stores. */
#ifndef CUEMU_PTX_MOVE_H
#define CUEMU_PTX_MOVE_H

#include "base.h"

CUEMU_INLINE void *cuemu_ptx_global(void *address, size_t size, int use, const char *name)
{
    cuemu_rt_global_access(cuemu_rt_here(), (uintptr_t)address, size, use, name);
    return address;
}

CUEMU_FORMULA(uint64_t, cuemu_ptx_align, (void *address, uint64_t alignment),
              alignment ? ((uintptr_t)address + alignment - 1) & -alignment : (uintptr_t)address)

#endif
