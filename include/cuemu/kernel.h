/* kernel.h - the one header that a plain-C kernel file includes.
 *
 * It gives C the device side of CUDA, in CUDA's own spelling. The same file then builds with
 * `cuemu cc`, with `nvcc -x cu`, and with any gcc or clang, which gets fewer checks.
 */
#ifndef CUEMU_KERNEL_H
#define CUEMU_KERNEL_H

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__NVCC__) && !defined(__CUEMU__)
#include "device/extensions.h"
#define CUEMU_DYNAMIC_SHARED(type, name) extern __shared__ type name[]
#else
#include "device/all.h"
#endif

/* C's keywords that C++ spells differently, for when this C file is compiled as CUDA. */
#if defined(__cplusplus) && defined(__CUDACC__)
#ifndef restrict
#define restrict __restrict__
#endif
#ifndef _Static_assert
#define _Static_assert static_assert
#endif
#ifndef _Alignas
#define _Alignas alignas
#define _Alignof alignof
#endif
#endif

/* The plugin gives these libc names their device meaning. Without it, macros have to. */
#if !defined(__CUEMU_PLUGIN__) && !defined(__CUDACC__)
#undef printf
#define printf(...) cuemu_rt_printf(cuemu_rt_here(), __VA_ARGS__)
#define clock() ((clock_t)cuemu_rt_clock())

/* <assert.h> redefines assert whenever it is included, so what assert calls is replaced instead. */
#define __assert_fail cuemu_assert_fail
CUEMU_INLINE __attribute__((noreturn)) void
cuemu_assert_fail(const char *condition, const char *file, unsigned line, const char *function)
{
    (void)file, (void)line, (void)function;
    cuemu_rt_assert_failed(cuemu_rt_here(), condition);
}
#endif

#endif
