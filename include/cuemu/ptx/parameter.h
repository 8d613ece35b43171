/* parameter.h - the types of a translated kernel's parameters. They keep PTX's names, by which a
 * launcher knows that a .u64 may be a pointer and a .u32 an int. */
#ifndef CUEMU_PTX_PARAMETER_H
#define CUEMU_PTX_PARAMETER_H

#include "base.h"

#define CUEMU_PTX_PARAMETER(name, type)                                                            \
    typedef type cuemu_ptx_parameter_##name __attribute__((cuemu_ptx_name("." #name)))

CUEMU_PTX_PARAMETER(b8, uint8_t);
CUEMU_PTX_PARAMETER(b16, uint16_t);
CUEMU_PTX_PARAMETER(b32, uint32_t);
CUEMU_PTX_PARAMETER(b64, uint64_t);
CUEMU_PTX_PARAMETER(u8, uint8_t);
CUEMU_PTX_PARAMETER(u16, uint16_t);
CUEMU_PTX_PARAMETER(u32, uint32_t);
CUEMU_PTX_PARAMETER(u64, uint64_t);
CUEMU_PTX_PARAMETER(s8, int8_t);
CUEMU_PTX_PARAMETER(s16, int16_t);
CUEMU_PTX_PARAMETER(s32, int32_t);
CUEMU_PTX_PARAMETER(s64, int64_t);
CUEMU_PTX_PARAMETER(f16, uint16_t);
CUEMU_PTX_PARAMETER(f32, float);
CUEMU_PTX_PARAMETER(f64, double);

#endif
