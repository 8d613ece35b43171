/* narrow.h - what translated PTX calls for arithmetic on half and bfloat16. */
#ifndef CUEMU_PTX_NARROW_H
#define CUEMU_PTX_NARROW_H

#include "../device/instruction_calls.h"
#include "base.h"

/* add, sub or mul without a rounding. The plugin knows it by its name, as real.h explains. */
CUEMU_FORMULA(unsigned, cuemu_ptx_fusable_narrow,
              (int type, int operation, int modifiers, unsigned a, unsigned b),
              cuemu_rt_narrow_instruction(CUEMU_DEVICE_SITE, type, operation, modifiers, a, b, 0))

/* These read the low half of the word. */
CUEMU_FORMULA(float, cuemu_ptx_widen_f16, (uint32_t a),
              cuemu_rt_narrow_to_float(CUEMU_NARROW_HALF, a))
CUEMU_FORMULA(float, cuemu_ptx_widen_f16_ftz, (uint32_t a), a & 0x7c00 ? cuemu_ptx_widen_f16(a) : 0)
CUEMU_FORMULA(float, cuemu_ptx_widen_bf16, (uint32_t a), __uint_as_float(a << 16))

#endif
