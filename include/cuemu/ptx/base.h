/* base.h - what all translated PTX needs. This folder is no interface for users.
 *
 * Each other header here serves the table of its name in emu/ptx/rows, and is included only if one
 * of that table's rows is used.
 */
#ifndef CUEMU_PTX_BASE_H
#define CUEMU_PTX_BASE_H

#include "../device/all.h"
#include "calls.h"
#include "marks.h"

#ifdef __cplusplus
typedef bool cuemu_ptx_pred;
#else
typedef _Bool cuemu_ptx_pred;
#endif

/* The name that users know a translated function or variable by. */
#define CUEMU_PTX_NAME(...) __attribute__((cuemu_ptx_name(__VA_ARGS__)))

CUEMU_FORMULA(void *, cuemu_ptx_in_frame, (void *frame, uint32_t address),
              (char *)frame + (int32_t)(address - (uint32_t)(uintptr_t)frame))

CUEMU_BIT_CAST(uint32_t, u32, cuemu_ptx_bits_of_f32, float, f32)
CUEMU_BIT_CAST(uint64_t, all, cuemu_ptx_bits_of_f64, double, f64)
CUEMU_BIT_CAST(float, f32, cuemu_ptx_f32_of_bits, uint32_t, u32)
CUEMU_BIT_CAST(double, f64, cuemu_ptx_f64_of_bits, uint64_t, all)

#endif
