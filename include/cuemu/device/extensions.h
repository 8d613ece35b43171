/* extensions.h - the two macros that cuemu adds to CUDA. They mean the same under every compiler,
 * nvcc included, so this header depends on no other.
 */
#ifndef CUEMU_DEVICE_EXTENSIONS_H
#define CUEMU_DEVICE_EXTENSIONS_H

/* Declares, inside a function, `name` as the launch's dynamic shared memory. */
#if defined(__CUEMU_PLUGIN__) || defined(__CUDACC__)
#define CUEMU_DYNAMIC_SHARED(type, name) extern __shared__ type name[]
#else
#define CUEMU_DYNAMIC_SHARED(type, name)                                                           \
    __typeof__(type) *const name = (__typeof__(type) *)(void *)cuemu_rt_running.dynamic_shared
#endif

#ifdef __cplusplus
#define CUEMU_EXTERN_C extern "C"
#else
#define CUEMU_EXTERN_C extern
#endif

/* Gives a kernel default arguments, which flags override: CUEMU_DEFAULTS(clear, "bins=88"); */
#define CUEMU_DEFAULTS(kernel, text)                                                               \
    CUEMU_EXTERN_C __attribute__((visibility("default"))) const char cuemu_defaults_##kernel[];    \
    __attribute__((used)) const char cuemu_defaults_##kernel[] = text

#endif
