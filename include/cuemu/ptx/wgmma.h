/* wgmma.h - what translated PTX calls for a warpgroup's instructions. */
#ifndef CUEMU_PTX_WGMMA_H
#define CUEMU_PTX_WGMMA_H

#include "../device/warpgroup_calls.h"
#include "base.h"

CUEMU_INLINE void cuemu_ptx_allow_wgmma(void)
{
#ifndef __CUDA_ARCH_FEAT_SM90_ALL
    CUEMU_PTX_REFUSE("wgmma needs the target sm_90a: build with -arch=sm_90a");
#endif
}

CUEMU_INLINE void cuemu_ptx_allow_setmaxnreg(void)
{
#ifndef __CUDA_ARCH_FAMILY_SPECIFIC__
    CUEMU_PTX_REFUSE("setmaxnreg needs the target sm_90a: build with -arch=sm_90a");
#endif
}

#endif
