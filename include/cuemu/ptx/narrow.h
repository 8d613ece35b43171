/* narrow.h - what translated PTX calls for arithmetic on half and bfloat16. */
#ifndef CUEMU_PTX_NARROW_H
#define CUEMU_PTX_NARROW_H

#include "../device/instruction_calls.h"
#include "base.h"

/* These read the low half of the word. */
CUEMU_FORMULA(float, cuemu_ptx_widen_f16, (uint32_t a),
              cuemu_rt_narrow_to_float(CUEMU_NARROW_HALF, a))
CUEMU_FORMULA(float, cuemu_ptx_widen_f16_ftz, (uint32_t a), a & 0x7c00 ? cuemu_ptx_widen_f16(a) : 0)
CUEMU_FORMULA(float, cuemu_ptx_widen_bf16, (uint32_t a), __uint_as_float(a << 16))

#endif
