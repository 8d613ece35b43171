/* qualifiers.h - CUDA's function and variable qualifiers.
 *
 * With the compiler plugin, on either side of a .cu file, each is an attribute that the plugin
 * registers. Without it, kernels and shared variables go to sections that the loader looks for.
 */
#ifndef CUEMU_DEVICE_QUALIFIERS_H
#define CUEMU_DEVICE_QUALIFIERS_H

#include "../abi.h"

#ifndef __cplusplus
#include <stdalign.h>
#endif

#if defined(__CUEMU_PLUGIN__) || defined(__CUDACC__)

#define __global__ __attribute__((cuemu_global, used, noipa))
#define __device__ __attribute__((cuemu_device))
#define __host__ __attribute__((cuemu_host))
#define __constant__ __attribute__((cuemu_constant))
#define __managed__ __attribute__((cuemu_managed))
#define __grid_constant__ __attribute__((cuemu_grid_constant))
#define __launch_bounds__(...) __attribute__((cuemu_launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((cuemu_cluster_dims(__VA_ARGS__)))
#define __forceinline__ __inline__

/* A shared variable is thread-local to the compiler, so that its address is never a constant. C
 * has no spelling for that which is legal both with and without extern: the attribute sees to it.
 */
#ifdef __cplusplus
#define __shared__ __attribute__((cuemu_shared)) thread_local
#else
#define __shared__ __attribute__((cuemu_shared))
#endif

#define CUEMU_DYNAMIC_SHARED(type, name) extern __shared__ type name[]

#else

#define __global__ __attribute__((used, noinline, section("cuemu_kernels")))
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...) _Pragma("GCC error \"clusters need a build by cuemu cc\"")
#define __shared__ static __attribute__((section("cuemu_shared")))

/* With no unit to carry the version, this lets the loader refuse a build for another cuemu. */
static const uint32_t cuemu_plain_version __attribute__((used, section("cuemu_plain_abi"))) =
    CUEMU_ABI_VERSION;

/* C emits no body for a function that is only inline, so each call has to be inlined. */
#ifdef __cplusplus
#define __forceinline__ __inline__
#else
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be in parentheses */
#define CUEMU_DYNAMIC_SHARED(type, name) type *const name = (type *)cuemu_rt_running.dynamic_shared

#endif

/* Empty, because the C++ library writes __attribute__((__noinline__)). */
#define __noinline__
#define __inline_hint__
#define __maxnreg__(count)
#define __local_maxnreg__(count)
#define __nv_pure__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))

#define __block_size__(...) _Pragma("GCC error \"cuemu does not support __block_size__\"")

/* For the functions of cuemu's own headers, whose code counts as part of the caller's line. */
#define CUEMU_MEMBER __inline__ __attribute__((always_inline, artificial))
#define CUEMU_INLINE static CUEMU_MEMBER

#endif
