/* cluster.h - what translated PTX calls for clusters: their registers, barriers and addresses. */
#ifndef CUEMU_PTX_CLUSTER_H
#define CUEMU_PTX_CLUSTER_H

#include "base.h"

CUEMU_INLINE uint64_t cuemu_ptx_generic_of(uint64_t shared)
{
    return (uintptr_t)cuemu_shared_pointer((uint32_t)shared);
}

#endif
