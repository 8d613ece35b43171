/* copy.h - what translated PTX calls for asynchronous copies and proxy fences. */
#ifndef CUEMU_PTX_COPY_H
#define CUEMU_PTX_COPY_H

#include "../device/async_calls.h"
#include "base.h"

CUEMU_INLINE void cuemu_ptx_wait_for_all_copies(void)
{
    cuemu_rt_commit_copies(cuemu_rt_here(), CUEMU_GROUP_COPY);
    cuemu_rt_wait_for_copies(cuemu_rt_here(), CUEMU_GROUP_COPY, 0);
}

/* The warp makes one copy together. */
CUEMU_INLINE void cuemu_ptx_publish_map(void *to, const void *from, uint32_t size)
{
    __syncwarp(0xffffffff);
    if (cuemu_rt_running.lane == 0)
        cuemu_rt_memmove(cuemu_rt_here(), to, from, size);
    __syncwarp(0xffffffff);
}

#endif
