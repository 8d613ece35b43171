/* integer.h - what translated PTX calls for integer arithmetic. */
#ifndef CUEMU_PTX_INTEGER_H
#define CUEMU_PTX_INTEGER_H

#include "base.h"

CUEMU_FORMULA(int32_t, cuemu_ptx_saturate_s32, (int64_t a),
              (int32_t)(a<INT32_MIN ? INT32_MIN : a> INT32_MAX ? INT32_MAX : a))
CUEMU_FORMULA(int64_t, cuemu_ptx_low24_s32, (int32_t a), (int32_t)CUEMU_SIGNED24(a))
CUEMU_FORMULA(int64_t, cuemu_ptx_low24_u32, (uint32_t a), a & 0xffffff)

#endif
