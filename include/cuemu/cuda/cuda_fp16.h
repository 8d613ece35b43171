/* cuda_fp16.h - half and its pair, correctly rounded, for host and device code.
 *
 * All that the two 16-bit formats share is in device/narrow.h. C sees only the raw structs.
 */
#ifndef CUEMU_CUDA_FP16_H
#define CUEMU_CUDA_FP16_H

#define CUEMU_NAMED(before, after) before##half##after
#define CUEMU_TYPE_NAMED(after) __half##after
#define CUEMU_FORMAT CUEMU_NARROW_HALF
#define CUEMU_ATOMIC_ONE CUEMU_TYPE_F16
#define CUEMU_ATOMIC_PAIR CUEMU_TYPE_F16X2
#define CUEMU_INFINITY 0x7c00
#define CUEMU_UNITY 0x3c00
#define CUEMU_NEEDS_ARITHMETIC() CUEMU_DEVICE_REQUIRE(53, "half arithmetic")
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define CUEMU_WITH_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define CUEMU_WITH_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define CUEMU_WITH_PAIR_OPERATORS
#endif
#include "../device/narrow.h"

#ifdef __cplusplus
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#endif

#endif
