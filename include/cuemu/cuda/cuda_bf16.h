/* cuda_bf16.h - bfloat16 and its pair, correctly rounded, for host and device code.
 *
 * All that the two 16-bit formats share is in device/narrow.h. C sees only the raw structs.
 */
#ifndef CUEMU_CUDA_BF16_H
#define CUEMU_CUDA_BF16_H

#include "cuda_fp16.h"

#define CUEMU_NAMED(before, after) before##bfloat16##after
#define CUEMU_TYPE_NAMED(after) __nv_bfloat16##after
#define CUEMU_FORMAT CUEMU_NARROW_BFLOAT16
#define CUEMU_ATOMIC_ONE CUEMU_TYPE_BF16
#define CUEMU_ATOMIC_PAIR CUEMU_TYPE_BF16X2
#define CUEMU_INFINITY 0x7f80
#define CUEMU_UNITY 0x3f80
#define CUEMU_NEEDS_ARITHMETIC() ((void)0) /* CUDA does it in float on cards that lack it */
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define CUEMU_WITH_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define CUEMU_WITH_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define CUEMU_WITH_PAIR_OPERATORS
#endif
#include "../device/narrow.h"

#ifdef __cplusplus
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#endif

#endif
