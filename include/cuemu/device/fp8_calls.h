/* fp8_calls.h - the conversions that cuda_fp8.h leaves to the emulator's library, on the terms of
 * math_calls.h.
 */
#ifndef CUEMU_DEVICE_FP8_CALLS_H
#define CUEMU_DEVICE_FP8_CALLS_H

#include "math_calls.h"

#ifdef __cplusplus
extern "C" {
#endif

/* To nearest. If it saturates, what is too large becomes the largest finite value. Only from
 * a double does a NaN keep its sign and payload. */
CUEMU_EXPORT unsigned cuemu_rt_float_to_fp8(int format, float value, int saturates);
CUEMU_EXPORT unsigned cuemu_rt_double_to_fp8(int format, double value, int saturates);

/* To a power of two, whose exponent plus 127 is the result. The sign is dropped. A float has a call
 * of its own, since --ftz would flush the least of these powers on its way to a double. */
CUEMU_EXPORT unsigned cuemu_rt_float_to_e8m0(float value, int rounds_up, int saturates);
CUEMU_EXPORT unsigned cuemu_rt_double_to_e8m0(double value, int rounds_up, int saturates);

#ifdef __cplusplus
}
#endif

#endif
