/* special.h - what translated PTX calls for special registers. */
#ifndef CUEMU_PTX_SPECIAL_H
#define CUEMU_PTX_SPECIAL_H

#include "base.h"

CUEMU_FORMULA(uint32_t, cuemu_ptx_thread, (void),
              threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))

#endif
